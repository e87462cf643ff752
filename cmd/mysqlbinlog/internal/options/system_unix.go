//go:build !windows

package options

import (
	"os"
	"path/filepath"
)

// hasPermissionBits says that a file's mode tells who may write it.
const hasPermissionBits = true

func openTerminal() (in, out *os.File, err error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	return tty, tty, err
}

func systemOptionFiles() []string { return []string{"/etc/my.cnf", "/etc/mysql/my.cnf"} }

func defaultLoginFile() string {
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, ".mylogin.cnf")
	}
	return ""
}
