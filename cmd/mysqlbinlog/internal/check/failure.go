package check

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// place is a position in a log.
type place struct {
	log    string
	offset uint64
}

func (p place) String() string { return fmt.Sprintf("%s at position %d", logName(p.log), p.offset) }

// Failure is a check that failed.
type Failure struct {
	at    place
	cause string
}

// Fail returns a failure at a position of a log.
func Fail(log string, offset uint64, cause string) error {
	return &Failure{place{log, offset}, cause}
}

func (p place) failf(format string, args ...any) error {
	return &Failure{p, fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.at.String() + ": " + f.cause + "." }

func logName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return printable(name)
}

// printable keeps a name from a log from steering the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

// abridged shortens a list of GTIDs, which can have any length.
func abridged(list string) string {
	const most = 500
	if len(list) <= most {
		return list
	}
	return list[:strings.LastIndexAny(list[:most], ",:")+1] + "..."
}
