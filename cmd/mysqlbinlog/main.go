// Command mysqlbinlog prints MySQL and MariaDB binary logs exactly as their
// own mysqlbinlog does, and in other formats through plugins.
package main

import (
	"os"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/app"
)

// version is set by the Makefile.
var version = "devel"

func main() {
	serveBundled(os.Args)
	os.Exit(app.Main(os.Args, app.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Version: version, Formats: bundled()}))
}
