package app

import (
	"os"

	"golang.org/x/term"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/options"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/progress"
)

// startProgress sets up the bar if a person is watching stderr and the data goes elsewhere.
func (r *run) startProgress() {
	stderr, isFile := r.env.Stderr.(*os.File)
	if !isFile || !term.IsTerminal(int(stderr.Fd())) || os.Getenv("TERM") == "dumb" || r.cfg.Remote.StopNever {
		return
	}
	if stdout, isFile := r.env.Stdout.(*os.File); r.cfg.ResultFile == "" && isFile && term.IsTerminal(int(stdout.Fd())) {
		return
	}
	width, _, _ := term.GetSize(int(stderr.Fd()))
	r.progress = progress.New(stderr, width)
	r.env.Stderr, r.report.Stderr = r.progress, r.progress
	if r.cfg.Remote.Mode == options.DumpNone {
		r.progress.ExpectFiles(r.cfg.Logs)
	}
}
