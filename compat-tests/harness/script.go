package harness

import (
	"fmt"
	"os"
	"slices"
)

// Script runs the body of a command that uses the harness outside go test,
// then cleans up and exits. A skip is a failure.
func Script(body func(T)) {
	s := &script{}
	body(s)
	s.exit()
}

type script struct {
	cleanups []func()
	status   int
}

func (s *script) Helper()          {}
func (s *script) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (s *script) Errorf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	s.status = 1
}

func (s *script) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	s.exit()
}

func (s *script) Skipf(format string, args ...any) { s.Fatalf(format, args...) }

func (s *script) exit() {
	cleanups := s.cleanups
	s.cleanups = nil
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	stopShared()
	os.Exit(s.status)
}
