package harness

import (
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	base := Result{Stdout: []byte("one\ntwo\n"), Stderr: []byte("warning\n")}
	if diff := Diff(base, base); diff != "" {
		t.Errorf("equal results differ: %s", diff)
	}
	for want, other := range map[string]Result{
		"status: want 0, got 1":            {Stdout: base.Stdout, Stderr: base.Stderr, Status: 1},
		"stderr differs at byte 0, line 1": {Stdout: base.Stdout},
		"stdout differs at byte 5, line 2": {Stdout: []byte("one\ntoo\n"), Stderr: base.Stderr},
		"stdout differs at byte 7, line 2": {Stdout: []byte("one\ntwo"), Stderr: base.Stderr},
		"stdout differs at byte 8, line 3": {Stdout: []byte("one\ntwo\n\n"), Stderr: base.Stderr},
	} {
		if diff := Diff(base, other); !strings.HasPrefix(diff, want) {
			t.Errorf("got %q, want it to start with %q", diff, want)
		}
	}
}
