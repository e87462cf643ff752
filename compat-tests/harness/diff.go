package harness

import (
	"bytes"
	"fmt"
	"strings"
)

// Diff describes the first difference in each of status, stderr and stdout.
// It is empty when the results are equal.
func Diff(want, got Result) string {
	var report strings.Builder
	if want.Status != got.Status {
		fmt.Fprintf(&report, "status: want %d, got %d\n", want.Status, got.Status)
	}
	report.WriteString(DiffBytes("stderr", want.Stderr, got.Stderr))
	report.WriteString(DiffBytes("stdout", want.Stdout, got.Stdout))
	return report.String()
}

// DiffBytes describes the first difference between two texts, with the line
// before it. It is empty when they are equal.
func DiffBytes(name string, want, got []byte) string {
	if bytes.Equal(want, got) {
		return ""
	}
	at := 0
	for at < len(want) && at < len(got) && want[at] == got[at] {
		at++
	}
	const context = 100
	lineStart := bytes.LastIndexByte(want[:at], '\n') + 1
	previous := bytes.LastIndexByte(want[:max(lineStart-1, 0)], '\n') + 1
	from := max(lineStart, at-context)
	excerpt := func(text []byte) string {
		if from == len(text) {
			return "the end"
		}
		line := text[from:min(len(text), at+context)]
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			line = line[:end+1]
		}
		return fmt.Sprintf("%q", line)
	}
	return fmt.Sprintf("%s differs at byte %d, line %d (want %d bytes, got %d)\n  after %.120q\n  want  %s\n  got   %s\n",
		name, at, bytes.Count(want[:at], []byte("\n"))+1, len(want), len(got),
		want[previous:lineStart], excerpt(want), excerpt(got))
}

// Same runs both commands and fails the test unless their results are equal.
// It returns the reference's result.
func Same(t T, reference, ours Command) Result {
	t.Helper()
	want := reference.Run(t)
	if diff := Diff(want, ours.Run(t)); diff != "" {
		t.Errorf("%s\n%s", ours, diff)
	}
	return want
}
