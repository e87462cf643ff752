package plugins

import (
	"bytes"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// The older tools end a log that is in use at any damage, with status 0, and
// their --force-read skips it. A plugin's output must not be cut that way.
func TestDamageFailsAPluginInEveryDialect(t *testing.T) {
	log := differential.Input{Path: harness.Testdata(t, "types-5.7.binlog"), Flip: 795, FlipMask: 1, InUse: true}.Bytes(t)
	for _, version := range append(harness.References(), harness.MariaDB) {
		for _, force := range []string{"--skip-force-read", "--force-read"} {
			result := harness.Ours(t, "--compat="+string(version), force, "--format=json", "-").WithStdin(log).Run(t)
			if result.Status != 1 || !bytes.Contains(result.Stderr, []byte("crc check failed")) {
				t.Errorf("%s %s: status %d, %s", version, force, result.Status, result.Stderr)
			}
		}
	}
}
