//go:build unix && !linux

package host

import "syscall"

// If the host is killed here, the plugin learns it from its broken stream.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
