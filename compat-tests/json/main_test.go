package json_test

import (
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// server is the package's one server of a release. Tests that record on it take turns.
func server(t *testing.T, v harness.Version) *harness.Server {
	t.Helper()
	if v == harness.MySQL84 {
		return harness.Shared(t, v, harness.GTIDFlags()...)
	}
	return harness.Shared(t, v)
}
