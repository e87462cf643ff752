package app

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/options"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/report"
)

// openOutput points the run's output at stdout or at --result-file.
func (r *run) openOutput() (closeOutput func() error, err error) {
	name := r.cfg.ResultFile
	if name == "" {
		if file, isFile := r.env.Stdout.(*os.File); isFile {
			widenPipe(file)
		}
		r.out = &namedWriter{r.env.Stdout, "<unopen fd>"}
		return func() error { return nil }, nil
	}
	if input := r.inputAt(name); input != "" {
		return nil, fmt.Errorf("--result-file '%s' is the input '%s', which it would destroy.", name, input)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, os.FileMode(r.cfg.Compat.Remote().FileMode))
	if err != nil {
		return nil, errors.Join(&report.SystemError{What: "Can't create/write to file '" + name + "'", Err: err},
			fmt.Errorf("Could not create log file '%s'", name))
	}
	writer := &namedWriter{file, name}
	r.out = writer
	return func() error { return writer.failure(file.Close()) }, nil
}

// inputAt returns the name of the input that is the regular file at path, if any is.
func (r *run) inputAt(path string) string {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return ""
	}
	inputs := append(slices.Clone(r.cfg.Plugin.SchemaFiles), r.cfg.Input.KeyringFile)
	if r.cfg.Remote.Mode == options.DumpNone {
		inputs = append(inputs, r.cfg.Logs...)
	}
	for _, name := range inputs {
		info, err := os.Stat(name)
		if name == "-" {
			info, err = r.env.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, target) {
			return name
		}
	}
	return ""
}

// namedWriter gives write errors the reference's wording.
type namedWriter struct {
	writer io.Writer
	name   string
}

func (w *namedWriter) Write(data []byte) (int, error) {
	n, err := w.writer.Write(data)
	return n, w.failure(err)
}

func (w *namedWriter) failure(err error) error {
	if err == nil {
		return nil
	}
	return &report.SystemError{What: "Error writing file '" + w.name + "'", Err: err}
}
