// Package plugins tests the plugin host through the built binary.
package plugins

import (
	"bytes"
	"flag"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

var record = flag.Bool("record", false, "record the conformance kit's sample logs again")

func TestMain(m *testing.M) {
	if os.Getenv("MYSQLBINLOG_PLUGIN") != "" {
		sdk.Serve(faultyFormat())
	}
	if signal.Ignored(os.Interrupt) {
		// A background job ignores it, and would hand that on to the hosts that we interrupt.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	harness.Main(m)
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// ours leaves plugins time to start on a loaded machine.
func ours(t *testing.T, args ...string) harness.Command {
	return harness.Ours(t, args...).WithEnv("MYSQLBINLOG_PLUGIN_TIMEOUT=4m")
}

// doing runs the test binary as the plugin, under the name "faulty".
func doing(t *testing.T, what string, args ...string) harness.Command {
	folder := t.TempDir()
	if err := os.Symlink(self(t), filepath.Join(folder, "mysqlbinlog-faulty")); err != nil {
		t.Fatal(err)
	}
	return ours(t, "--format=faulty", "--format-option=do="+what).With(args...).WithEnv("MYSQLBINLOG_PLUGIN_PATH=" + folder)
}

func script(t *testing.T, path, body string) string {
	return write(t, path, []byte("#!/bin/sh\n"+body+"\n"), 0o755)
}

// fails checks for status 1 and a message with each of the parts.
func fails(t *testing.T, result harness.Result, parts ...string) {
	t.Helper()
	if result.Status != 1 {
		t.Errorf("status %d, want 1; stderr: %s", result.Status, result.Stderr)
	}
	for _, part := range parts {
		if !bytes.Contains(result.Stderr, []byte(part)) {
			t.Errorf("stderr lacks %q: %s", part, result.Stderr)
		}
	}
}

func equal(t *testing.T, name string, got []byte, want string) {
	t.Helper()
	if difference := harness.DiffBytes(name, []byte(want), got); difference != "" {
		t.Error(difference)
	}
}

func sample(t *testing.T, name string) string {
	return harness.Root(t, "plugins", "sdk", "sdktest", "samples", name)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func write(t *testing.T, path string, content []byte, mode os.FileMode) string {
	t.Helper()
	if err := os.WriteFile(path, content, mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func server(t *testing.T) *harness.Server {
	return harness.Shared(t, harness.MySQL84, append(harness.GTIDFlags(), "--binlog-row-metadata=FULL", "--max-allowed-packet=1G")...)
}

func TestRecordSamples(t *testing.T) {
	if !*record {
		t.Skip("only with -record")
	}
	s := server(t)
	s.Exec(t, string(read(t, sample(t, "tables.sql"))))
	for _, name := range []string{"changes", "oddities"} {
		log := s.Record(t, string(read(t, sample(t, name+".sql"))))
		write(t, sample(t, name+".binlog"), read(t, log), 0o644)
	}
}

// splitLog cuts a sample before its first transaction.
func splitLog(t *testing.T) (head, body []byte) {
	log := read(t, sample(t, "changes.binlog"))
	for event := range decode.Events(log) {
		if event.Type.IsGTID() {
			start := event.EndPosition - event.Size
			return log[:start], log[start : len(log)-len(lastEvent(log))]
		}
	}
	t.Fatal("the sample has no transaction")
	return nil, nil
}

func lastEvent(log []byte) (raw []byte) {
	for event := range decode.Events(log) {
		raw = event.Raw
	}
	return raw
}

// repeated is a log whose output does not fit in a pipe.
func repeated(t *testing.T, times int) string {
	head, body := splitLog(t)
	return write(t, filepath.Join(t.TempDir(), "repeated"), slices.Concat(head, bytes.Repeat(body, times)), 0o644)
}
