package randomsql

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func script(seed uint64, version harness.Version) string {
	g := New(seed, version)
	schema := g.Schema("db", 4)
	return schema.Create() + g.Fill(schema, 6) + g.Changes(schema, 20)
}

func TestSeedDecidesTheScript(t *testing.T) {
	first, again, other := script(1, harness.MySQL84), script(1, harness.MySQL84), script(2, harness.MySQL84)
	if first != again || first == other {
		t.Errorf("same seed equal: %v; other seed equal: %v", first == again, first == other)
	}
}

// Other suites trust Dump to see a wrong value, so it must tell near misses apart.
func TestDumpTellsNearValuesApart(t *testing.T) {
	server := harness.Start(t, harness.MySQL84)
	server.Exec(t, "CREATE DATABASE db")
	for _, near := range [][3]string{
		{"FLOAT", "16777216", "16777218"},
		{"DOUBLE", "0e0", "-0e0"},
		{"DOUBLE", "0.1", "0.10000000000000002"},
		{"VARCHAR(9)", "'a'", "'a '"},
		{"VARCHAR(9)", "NULL", "'NULL'"},
		{"INT INVISIBLE", "1", "2"},
		{"ENUM('')", "'no such label'", "1"},
		{"JSON", "JSON_OBJECT('a', JSON_ARRAY(1.5))", "JSON_OBJECT('a', JSON_ARRAY(1.5e0))"},
		{"JSON", "JSON_OBJECT('a', DATE '2020-01-02')", "JSON_OBJECT('a', '2020-01-02')"},
	} {
		server.Exec(t, fmt.Sprintf("DROP TABLE IF EXISTS db.t; CREATE TABLE db.t (k INT, c %s)", near[0]))
		dump := func(value string) []byte {
			server.Exec(t, fmt.Sprintf("DELETE FROM db.t; INSERT IGNORE INTO db.t (c) VALUES (%s)", value))
			return Dump(t, server, "db")
		}
		if one := dump(near[1]); bytes.Equal(one, dump(near[2])) {
			t.Errorf("%s: %s and %s both dump as %q", near[0], near[1], near[2], one)
		}
	}
}
