package harness

import (
	"os"
	"syscall"
)

func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// PeakMemory is the most memory, in bytes, that an ended process or any one of
// its children held. Linux counts from the peak of the process that started it,
// so only a small caller gets a useful figure.
func PeakMemory(state *os.ProcessState) int64 {
	return 1024 * int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // narrower on 32-bit systems
}
