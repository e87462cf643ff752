package files

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// The file is a log, a hole that takes no disk, and the log's events again
// across the 4 GiB mark.
func TestPositionsPastFourGiB(t *testing.T) {
	const resumeAt = 1<<32 - 3000
	log := fixture(t, "shop-5.7.1.binlog")
	path := tempFile(t, log)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteAt(log[differential.Events(log)[2].Offset:], resumeAt)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	for _, version := range harness.References() {
		for _, option := range []string{"-vv", "--hexdump", fmt.Sprint("--stop-position=", resumeAt+4500)} {
			args := []string{fmt.Sprint("--start-position=", resumeAt), option, path}
			want := harness.Same(t, harness.Reference(t, version, args...), harness.Ours(t, args...).With("--compat="+string(version)))
			if !bytes.Contains(want.Stdout, []byte("\n# at 4294968")) {
				t.Errorf("%s %v printed no event past 4 GiB", version, args)
			}
		}
	}
}
