package host

import (
	"os"
	"syscall"
)

// Plugins use loopback TCP here, and learn of the host's end from their broken stream.

func processAttributes() *syscall.SysProcAttr { return nil }

func killGroup(leader *os.Process) {
	_ = leader.Kill() // it may have ended
}

func startWatchdog(*os.Process, string) (reap func()) { return func() {} }

func guard(*process) (release func()) { return func() {} }

func socketParent() string { return os.TempDir() }
