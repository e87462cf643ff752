package harness

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Patience bounds every wait. It only turns a hang into a failure, so it is
// far longer than anything takes on a loaded machine.
const Patience = 4 * time.Minute

// Command is one run of a program in a clean environment: PATH, TZ=UTC and a
// HOME that does not exist. argv[0] is the program's base name.
type Command struct {
	Path string
	Args []string
	// Env holds KEY=VALUE pairs that add to or replace the clean environment.
	Env []string
	Dir string
	// Stdin arrives through a pipe.
	Stdin []byte
	// Stdout, when set, takes the output in place of Result.Stdout.
	Stdout io.Writer
}

// Result is what a command gave. Death by a signal is status 128 plus the signal.
type Result struct {
	Stdout, Stderr []byte
	Status         int
}

// Crashed reports whether the program died of a signal.
func (r Result) Crashed() bool { return r.Status > 128 }

// Ours is our binary with --no-defaults and args.
func Ours(t T, args ...string) Command {
	t.Helper()
	return Command{Path: Binary(t), Args: []string{"--no-defaults"}}.With(args...)
}

// Reference is a release's mysqlbinlog with --no-defaults and args.
func Reference(t T, v Version, args ...string) Command {
	t.Helper()
	return Command{Path: Tool(t, v, "mysqlbinlog"), Args: []string{"--no-defaults"}}.With(args...)
}

// With returns c with more arguments.
func (c Command) With(args ...string) Command {
	c.Args = slices.Concat(c.Args, args)
	return c
}

// WithEnv returns c with more KEY=VALUE variables.
func (c Command) WithEnv(env ...string) Command {
	c.Env = slices.Concat(c.Env, env)
	return c
}

// WithStdin returns c reading input.
func (c Command) WithStdin(input []byte) Command {
	c.Stdin = input
	return c
}

// In returns c running in dir.
func (c Command) In(dir string) Command {
	c.Dir = dir
	return c
}

// String is the command as a shell would take it.
func (c Command) String() string {
	var words []string
	if c.Dir != "" {
		words = append(words, "cd", shellQuote(c.Dir), "&&")
	}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		words = append(words, name+"="+shellQuote(value))
	}
	words = append(words, shellQuote(c.Path))
	for _, arg := range c.Args {
		words = append(words, shellQuote(arg))
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\n'\"\\$`<>|&;()*?[]{}#!~") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Cmd is the unstarted process, for tests that signal it or read as it writes.
// It is killed when ctx ends.
func (c Command) Cmd(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Args[0] = filepath.Base(c.Path)
	cmd.Dir = c.Dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "TZ=UTC", "HOME=/nonexistent"}, c.Env...)
	cmd.Stdout = c.Stdout
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	return cmd
}

// Run runs the command to its end, whatever its status.
func (c Command) Run(t T) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := c.Cmd(ctx)
	cmd.Stderr = &stderr
	if c.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.WaitDelay = Patience
	err := cmd.Run()
	if ctx.Err() != nil {
		t.Fatalf("%s hung; stderr:\n%s", c, stderr.Bytes())
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("%s: %v", c, err)
	}
	return Result{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Status: Status(cmd.ProcessState)}
}

// Output runs a command that must succeed and returns its stdout.
func (c Command) Output(t T) []byte {
	t.Helper()
	result := c.Run(t)
	if result.Status != 0 {
		t.Fatalf("%s: status %d\n%.2000s", c, result.Status, result.Stderr)
	}
	return result.Stdout
}

// Status is an ended process's status as a shell reports it.
func Status(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}

// Eventually waits until done reports true, and fails after Patience.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
