//go:build !unix

package harness

import "syscall"

// No signal suspends a process here, so sending this one fails the test.
const (
	freezeSignal = syscall.Signal(-1)
	thawSignal   = syscall.Signal(-1)
)
