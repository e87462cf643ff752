package json_test

import (
	"sync"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var turns sync.Map

// server is the package's one server of a release, for this test alone until it ends.
func server(t *testing.T, v harness.Version) *harness.Server {
	t.Helper()
	stored, _ := turns.LoadOrStore(v, &sync.Mutex{})
	turn := stored.(*sync.Mutex)
	turn.Lock()
	t.Cleanup(turn.Unlock)
	if v == harness.MySQL84 {
		return harness.Shared(t, v, harness.GTIDFlags()...)
	}
	return harness.Shared(t, v)
}
