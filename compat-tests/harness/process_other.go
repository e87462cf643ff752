//go:build !linux

package harness

import (
	"os"
	"syscall"
)

func dieWithParent() *syscall.SysProcAttr { return nil }

// PeakMemory is measured only on Linux, and is 0 here.
func PeakMemory(*os.ProcessState) int64 { return 0 }
