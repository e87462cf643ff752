package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// newTally logs its counts when the test and its subtests have ended.
func newTally(t *testing.T) *differential.Tally {
	tally := &differential.Tally{}
	t.Cleanup(func() { t.Logf("\n%s", tally) })
	return tally
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	return differential.Input{Path: harness.Testdata(t, name)}.Bytes(t)
}

func tempFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
