// Package report writes errors and warnings in the reference's forms.
package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
)

// Reporter writes each message in one piece, so any goroutine may use it.
type Reporter struct {
	Stderr io.Writer
	// Program prefixes system errors, and Errno formats their number and text.
	Program, Errno string
	// Bell rings before such messages.
	Bell bool
}

// SystemError is a failed call to the operating system.
type SystemError struct {
	// What is the start of the message, such as "Error reading file 'x'".
	What string
	Err  error
}

func (e *SystemError) Error() string { return e.What + ": " + e.Err.Error() }

func (e *SystemError) Unwrap() error { return e.Err }

// Error prints err, on a line for each of the errors that errors.Join made it from.
func (r *Reporter) Error(err error) {
	switch e := err.(type) { //nolint:errorlint // Only the outermost error decides the form.
	case nil:
	case interface{ Unwrap() []error }:
		for _, part := range e.Unwrap() {
			r.Error(part)
		}
	case *SystemError:
		errno, found := errors.AsType[syscall.Errno](e.Err)
		if !found {
			r.line("ERROR: " + e.Error())
			return
		}
		text := errno.Error()
		r.Complain(fmt.Sprintf("%s ("+r.Errno+")", e.What, int(errno), strings.ToUpper(text[:1])+text[1:]))
	default:
		r.line("ERROR: " + err.Error())
	}
}

// Warn prints a warning.
func (r *Reporter) Warn(message string) { r.line("WARNING: " + message) }

// Complain prints a message under the program's name.
func (r *Reporter) Complain(message string) {
	if r.Bell {
		r.line("\a" + r.Program + ": " + message)
	} else {
		r.line(r.Program + ": " + message)
	}
}

func (r *Reporter) line(text string) {
	_, _ = io.WriteString(r.Stderr, text+"\n") // There is nowhere to report a failure to.
}
