package archives

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

func TestMain(m *testing.M) { harness.Main(m) }

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeAt(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func write(t *testing.T, data []byte) string {
	t.Helper()
	return writeAt(t, filepath.Join(t.TempDir(), "file"), data)
}

// pack runs a real compressor.
func pack(t *testing.T, data []byte, program string, args ...string) []byte {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		harness.Missing(t, program)
	}
	return harness.Command{Path: path, Args: args, Stdin: data}.Output(t)
}

func eventsOf(t *testing.T, log []byte) (events []decode.Event) {
	t.Helper()
	for event, err := range decode.Events(log) {
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, event)
	}
	return events
}

// lastTransaction is the position of a log's last GTID event.
func lastTransaction(t *testing.T, log []byte) (position uint32) {
	t.Helper()
	for _, event := range eventsOf(t, log) {
		if event.Type.IsGTID() {
			position = event.EndPosition - event.Size
		}
	}
	return position
}

func expectFailure(t *testing.T, command harness.Command, words ...string) harness.Result {
	t.Helper()
	result := command.Run(t)
	for _, word := range words {
		if result.Status != 1 || !bytes.Contains(result.Stderr, []byte(word)) {
			t.Errorf("%v: status %d and %q, want 1 and %q", command, result.Status, result.Stderr, word)
		}
	}
	return result
}
