// Package safety tests --strict, --check and the recovery manual.
package safety

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Codes of events, apart from the package that is under test.
const (
	stopEvent, rotateEvent, formatEvent, xidEvent, previousGTIDsEvent = 3, 4, 15, 16, 35
	checkpointEvent, gtidListEvent                                    = 161, 163
)

func opensTransaction(e differential.Event) bool {
	return e.Type == 33 || e.Type == 34 || e.Type == 42 || e.Type == 162
}

// between reports whether no transaction is open where an event of a binary log starts.
func between(e differential.Event) bool {
	return opensTransaction(e) || slices.Contains([]byte{stopEvent, rotateEvent, formatEvent, previousGTIDsEvent, checkpointEvent, gtidListEvent}, e.Type)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func write(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// fixtures are the recorded logs of a name, in order.
func fixtures(t *testing.T, name string) []string {
	t.Helper()
	paths, _ := filepath.Glob(harness.Testdata(t, name+".*binlog"))
	if len(paths) == 0 {
		t.Fatalf("no logs named %s", name)
	}
	return paths
}

// transactions are the first events of a log's transactions.
func transactions(t *testing.T, path string) []differential.Event {
	t.Helper()
	return slices.DeleteFunc(differential.Events(read(t, path)), func(e differential.Event) bool { return !opensTransaction(e) })
}

func datetime(seconds uint32) string { return time.Unix(int64(seconds), 0).UTC().Format(time.DateTime) }

// piped gives a command logs through a pipe, where nothing can be checked in advance.
func piped(t *testing.T, command harness.Command, logs ...string) harness.Command {
	t.Helper()
	var content []byte
	for _, log := range logs {
		content = append(content, read(t, log)...)
	}
	return command.With("-").WithStdin(content)
}

// sameWithStrict fails unless a command succeeds, and --strict changes nothing.
func sameWithStrict(t *testing.T, command harness.Command) {
	t.Helper()
	if result := harness.Same(t, command, command.With("--strict")); result.Status != 0 {
		t.Errorf("%s: status %d: %s", command, result.Status, result.Stderr)
	}
}

// sound is sameWithStrict, and --check must agree.
func sound(t *testing.T, command harness.Command) (report string) {
	t.Helper()
	sameWithStrict(t, command)
	result := command.With("--check").Run(t)
	if result.Status != 0 || !bytes.HasSuffix(result.Stdout, []byte(" OK\n")) {
		t.Errorf("%s --check: status %d: %s%s", command, result.Status, result.Stdout, result.Stderr)
	}
	return string(result.Stdout)
}

// fails runs a command that must end with status 1 and an error that matches a pattern.
func fails(t *testing.T, command harness.Command, pattern string) harness.Result {
	t.Helper()
	result := command.Run(t)
	if result.Status != 1 || !regexp.MustCompile(`(?m)^ERROR: .*`+pattern).Match(result.Stderr) {
		t.Errorf("%s: status %d with %q, want status 1 with %q", command, result.Status, result.Stderr, pattern)
	}
	return result
}

// unsound runs a command over files, on which --strict must fail before it prints, and --check too.
func unsound(t *testing.T, command harness.Command, pattern string) {
	t.Helper()
	if result := fails(t, command.With("--strict"), pattern); len(result.Stdout) > 0 {
		t.Errorf("%s --strict printed %d bytes", command, len(result.Stdout))
	}
	if result := fails(t, command.With("--check"), pattern); !bytes.HasSuffix(result.Stdout, []byte(" FAILED\n")) {
		t.Errorf("%s --check reports %s", command, result.Stdout)
	}
}

// reported is a line of a report, without its label.
func reported(report, label string) string {
	if match := regexp.MustCompile(`(?m)^` + label + `: +(.*)$`).FindStringSubmatch(report); match != nil {
		return match[1]
	}
	return ""
}

func commits(output []byte) int {
	return len(regexp.MustCompile(`(?m)^COMMIT\b`).FindAll(output, -1))
}
