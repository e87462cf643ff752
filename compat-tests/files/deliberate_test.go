//go:build linux

package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Each test here is one of the differences listed in docs/compatibility.md.

func wantError(t *testing.T, got harness.Result, message string) {
	t.Helper()
	if got.Status != 1 || !bytes.Contains(got.Stderr, []byte(message)) {
		t.Errorf("got status %d and %q, want status 1 and %q", got.Status, got.Stderr, message)
	}
}

func wantResult(t *testing.T, want, got harness.Result) {
	t.Helper()
	if diff := harness.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestErrorWhereTheReferenceCrashes(t *testing.T) {
	for _, name := range []string{"crash_pj_586", "crash_pj_653"} {
		path := filepath.Join(harness.Corpus(t, "reference-cases"), name)
		wantError(t, harness.Ours(t, "-vv", path).Run(t), "ERROR: ")
	}
}

// The reference misses the failure when all of its output fits in one buffer.
func TestFailedWriteIsAnError(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	for _, name := range []string{"relay-8.4.1.binlog", "relay-8.4.3.binlog"} {
		command := harness.Ours(t, harness.Testdata(t, name))
		wantError(t, command.With("--result-file=/dev/full").Run(t), "No space left on device")
		command.Stdout = full
		wantError(t, command.Run(t), "No space left on device")
	}
}

func TestResultFileNeverOverwritesAnInput(t *testing.T) {
	log := fixture(t, "demo.binlog")
	path := tempFile(t, log)
	if err := errors.Join(os.Symlink(path, path+".symlink"), os.Link(path, path+".link")); err != nil {
		t.Fatal(err)
	}
	for _, result := range []string{path, "./file", "file.symlink", "file.link"} {
		got := harness.Ours(t, "-r", result, harness.Testdata(t, "demo.binlog"), path).In(filepath.Dir(path)).Run(t)
		wantError(t, got, "ERROR: ")
		if left := (differential.Input{Path: path}).Bytes(t); !bytes.Equal(left, log) {
			t.Fatalf("-r %s changed the input", result)
		}
	}
}

func TestRolledBackRowsStayOutOfTheNextFile(t *testing.T) {
	const writeRows = 30
	log := fixture(t, "shop-8.4.1.binlog")
	events := differential.Events(log)
	secondRows := events[slices.IndexFunc(events, func(e differential.Event) bool { return e.Type == writeRows })+1]
	cut, next := tempFile(t, log[:secondRows.Offset]), harness.Testdata(t, "shop-8.4.2.binlog")

	s := server(t, harness.MySQL84)
	replay := func(tool harness.Command) string {
		s.Exec(t, "DROP DATABASE IF EXISTS shop; DROP DATABASE IF EXISTS other")
		// The next log's first transaction inserts into another table.
		script := tool.With("--skip-gtids", fmt.Sprint("--stop-position=", secondTransaction(fixture(t, "shop-8.4.2.binlog"))), cut, next).Output(t)
		s.Client(t).WithStdin(script).Output(t)
		return s.Value(t, "SELECT CONCAT((SELECT COUNT(*) FROM shop.items), ' leaked, ', (SELECT COUNT(*) FROM shop.split), ' kept')")
	}
	if got := replay(harness.Ours(t)); got != "0 leaked, 2 kept" {
		t.Errorf("rows: %s", got)
	}
	if got := replay(harness.Reference(t, harness.MySQL97)); strings.HasPrefix(got, "0 ") {
		t.Errorf("the reference does not leak here, so this case shows nothing: %s", got)
	}
}

func secondTransaction(log []byte) int {
	const gtid = 33
	return slices.DeleteFunc(differential.Events(log), func(e differential.Event) bool { return e.Type != gtid })[1].Offset
}

func TestStatementContinuesInTheNextRelayLog(t *testing.T) {
	args := []string{"-v", harness.Testdata(t, "relay-8.4.2.binlog"), harness.Testdata(t, "relay-8.4.3.binlog")}
	want := harness.Same(t, harness.Reference(t, harness.MySQL97, args...), harness.Ours(t, args...))
	if rows := bytes.Count(want.Stdout, []byte("### INSERT")); rows != 5 {
		t.Errorf("got %d rows, want all 5", rows)
	}
}

func TestPipesAsFileArguments(t *testing.T) {
	path, log := harness.Testdata(t, "demo.binlog"), fixture(t, "demo.binlog")
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, option := range []string{"-vv", fmt.Sprint("--start-position=", secondTransaction(log))} {
		want := harness.Reference(t, harness.MySQL97, option, path).Run(t)
		wantResult(t, want, harness.Ours(t, option, "/dev/stdin").WithStdin(log).Run(t))

		ctx, stopWriter := context.WithCancel(t.Context())
		writer := exec.CommandContext(ctx, "cp", path, fifo)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		wantResult(t, want, harness.Ours(t, option, fifo).Run(t))
		stopWriter()
		_ = writer.Wait()
	}
}

func TestDefaultCharacterSetInClientGroup(t *testing.T) {
	path := harness.Testdata(t, "demo.binlog")
	defaults := "--defaults-file=" + tempFile(t, []byte("[client]\ndefault-character-set=utf8mb4\n"))
	want := harness.Reference(t, harness.MySQL97, path).Run(t)
	wantResult(t, want, harness.Command{Path: harness.Binary(t)}.With(defaults, path).Run(t))
}

func TestV1RowEventsPrintAsIn80(t *testing.T) {
	path := harness.Testdata(t, "v1rows-5.7.binlog")
	if refused := harness.Reference(t, harness.MySQL97, path).Run(t); refused.Status == 0 {
		t.Error("the reference reads v1 row events, so this is no difference")
	}
	for _, option := range []string{"--base64-output=auto", "-vv", "--hexdump"} {
		harness.Same(t, harness.Reference(t, harness.MySQL80, option, path), harness.Ours(t, option, path))
	}
}
