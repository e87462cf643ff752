package options

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

const passwordPrompt = "Enter password: "

func (p *parser) onPassword(text string) error {
	if p.current.index != 0 && !p.tool.MariaDBGrammar {
		p.report("[Warning]", "", "Using a password on the command line interface can be insecure.")
	}
	// The argument's own bytes are about to be overwritten.
	password := strings.Clone(text)
	if p.switched == switchedOff {
		password = ""
	} else if p.current.index != 0 && p.switched == "" {
		hideArgument(p.args[p.current.index], len(text))
	}
	p.password = &password
	return nil
}

// promptForPassword asks on the terminal or, without one, reads a line of standard input.
func (p *parser) promptForPassword() error {
	var typed []byte
	if in, out, err := openTerminal(); err == nil {
		typed = readHidden(in, out)
	} else {
		p.printf(passwordPrompt)
		typed = readLine(p.env.Stdin)
	}
	password := string(typed)
	p.password = &password
	return nil
}

// readHidden reads a line without echo and closes the terminal. A failure gives an empty password.
func readHidden(in, out *os.File) []byte {
	defer func() { _, _ = in.Close(), out.Close() }()
	fd := int(in.Fd())
	if state, err := term.GetState(fd); err == nil {
		// Ctrl-C must not leave the terminal without echo.
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		defer func() {
			signal.Stop(signals)
			close(signals)
		}()
		go func() {
			if number, ok := (<-signals).(syscall.Signal); ok {
				_ = term.Restore(fd, state)
				os.Exit(128 + int(number))
			}
		}()
	}
	_, _ = io.WriteString(out, passwordPrompt)
	typed, _ := term.ReadPassword(fd)
	_, _ = io.WriteString(out, "\n")
	return typed
}

// readLine reads byte by byte, to leave what follows for a log on standard input.
func readLine(in io.Reader) []byte {
	var line []byte
	for b := make([]byte, 1); in != nil && len(line) < maxOptionBytes; {
		if _, err := io.ReadFull(in, b); err != nil || b[0] == '\n' {
			break
		}
		line = append(line, b[0])
	}
	return line
}
