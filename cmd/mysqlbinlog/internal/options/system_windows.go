package options

import (
	"os"
	"path/filepath"
)

// hasPermissionBits says that a file's mode tells who may write it.
const hasPermissionBits = false

func openTerminal() (in, out *os.File, err error) {
	if in, err = os.OpenFile("CONIN$", os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	if out, err = os.OpenFile("CONOUT$", os.O_WRONLY, 0); err != nil {
		_ = in.Close()
		return nil, nil, err
	}
	return in, out, nil
}

func systemOptionFiles() []string {
	windows := os.Getenv("WINDIR")
	return []string{filepath.Join(windows, "my.ini"), filepath.Join(windows, "my.cnf"), `C:\my.ini`, `C:\my.cnf`}
}

func defaultLoginFile() string { return filepath.Join(os.Getenv("APPDATA"), "MySQL", ".mylogin.cnf") }
