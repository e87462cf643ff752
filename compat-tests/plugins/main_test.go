// Package plugins tests the plugin host through the built binary.
package plugins

import (
	"flag"
	"os"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

var record = flag.Bool("record", false, "record the conformance kit's sample logs again")

func TestMain(m *testing.M) { harness.Main(m) }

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
