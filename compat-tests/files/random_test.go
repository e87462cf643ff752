package files

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/randomsql"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// In the permissive modes a running server can turn GTIDs on and off.
func server(t *testing.T, version harness.Version) *harness.Server {
	t.Helper()
	return harness.Shared(t, version, "--gtid-mode=ON_PERMISSIVE", "--enforce-gtid-consistency=ON", "--binlog-row-event-max-size=1024")
}

// eachSeed runs so many subtests, named VERSION/SEED, on each release's server.
func eachSeed(t *testing.T, seeds int, test func(*testing.T, *harness.Server, uint64)) {
	for i, version := range harness.MySQLServers() {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			for n := range harness.Scale(seeds) {
				seed := harness.Seed()*100000 + uint64(i*10000+n)
				t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, server(t, version), seed) })
			}
		})
	}
}

// logRandomly empties the server's logs and chooses how the next sessions write to them.
func logRandomly(t *testing.T, s *harness.Server, seed uint64, formats ...string) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 2))
	var script string
	set := func(variable string, values ...string) {
		script += fmt.Sprintf("SET GLOBAL %s = %s;\n", variable, values[random.IntN(len(values))])
	}
	set("binlog_format", formats...)
	set("gtid_mode", "ON_PERMISSIVE", "ON_PERMISSIVE", "OFF_PERMISSIVE")
	set("binlog_checksum", "CRC32", "CRC32", "NONE")
	set("binlog_row_image", "FULL", "FULL", "MINIMAL", "NOBLOB")
	set("binlog_rows_query_log_events", "OFF", "OFF", "ON")
	if s.Version.AtLeast(harness.MySQL80) {
		set("binlog_row_metadata", "MINIMAL", "FULL")
		set("binlog_row_value_options", "''", "PARTIAL_JSON")
		set("binlog_transaction_compression", "OFF", "OFF", "OFF", "ON")
	}
	s.Exec(t, script)
	s.ResetLogs(t)
}

// writeLogs fills the databases one and two, and returns the closed logs that hold it all.
func writeLogs(t *testing.T, s *harness.Server, g *randomsql.Generator) []string {
	t.Helper()
	g.Clock = 1919289600 // an hour before Europe's summer time ends in 2030
	one, two := g.Schema("one", 3), g.Schema("two", 2)
	s.Exec(t, one.Create()+two.Create()+g.Fill(one, 5)+g.Fill(two, 5))
	s.Rotate(t)
	s.Exec(t, g.Changes(one, 5)+g.Changes(two, 5)+g.Changes(one, 3))
	s.Rotate(t)
	s.Exec(t, g.Changes(two, 3)+g.Changes(one, 5))
	s.Rotate(t)
	return s.Logs(t)[:3]
}

func TestRandomLogs(t *testing.T) {
	tally := newTally(t)
	eachSeed(t, 4, func(t *testing.T, s *harness.Server, seed uint64) {
		logRandomly(t, s, seed, "ROW", "ROW", "ROW", "ROW", "MIXED", "STATEMENT")
		g := randomsql.New(seed, s.Version)
		if seed%4 != 0 {
			g.Without = randomsql.Geometry // it hides the values after it from -v
		}
		logs := writeLogs(t, s, g)
		cases := differential.NewGenerator(t, seed, logs...)
		for _, version := range differential.Readers(t, logs...) {
			tally.Compare(t, differential.Case{Version: version, Options: []string{"-vv"}, Inputs: differential.Inputs(logs...)})
			for range 4 {
				tally.Compare(t, cases.Case(version))
			}
		}
	})
}

func TestReplayRebuildsTheTables(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, s *harness.Server, seed uint64) {
		logRandomly(t, s, seed, "ROW")
		g := randomsql.New(seed, s.Version)
		// Like the reference, we let a line break in a table's name end the comment that shows it.
		g.Without = randomsql.OddNames
		script := harness.Ours(t, writeLogs(t, s, g)...).Output(t)
		dump := func() []byte { return append(randomsql.Dump(t, s, "one"), randomsql.Dump(t, s, "two")...) }
		want := dump()

		s.Exec(t, "DROP DATABASE one; DROP DATABASE two")
		s.ResetLogs(t)
		s.Client(t).WithStdin(script).Output(t)
		if diff := harness.DiffBytes("tables", want, dump()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOneWorkerAndMany(t *testing.T) {
	s, seed := server(t, harness.MySQL84), harness.Seed()
	logRandomly(t, s, seed, "ROW")
	logs := writeLogs(t, s, randomsql.New(seed, s.Version))
	tally := newTally(t)
	for _, options := range [][]string{{"-vv"}, {"--database=two"}, {"-v", "--rewrite-db=one->first", "--offset=500"}} {
		c := differential.Case{Version: harness.MySQL97, Options: options, Inputs: differential.Inputs(logs...)}
		const severalBatches = 3 << 20
		c.Inputs[1].Repeat = severalBatches / len(c.Inputs[1].Bytes(t))
		want := c.Reference(t)
		tally.Check(t, c, want, "--workers=1")
		tally.Check(t, c, want, "--workers=5")
	}
}

// Many workers inflate small payloads ahead, and leave the large and the damaged ones to the reader.
func TestOneWorkerAndManyOnPayloads(t *testing.T) {
	s := server(t, harness.MySQL84)
	script := `SET binlog_format = ROW, binlog_transaction_compression = ON; DROP DATABASE IF EXISTS ahead;
		CREATE DATABASE ahead; CREATE TABLE ahead.t (b LONGBLOB); SET group_concat_max_len = 1000000;`
	for i := range 600 {
		script += fmt.Sprintf("INSERT ahead.t VALUES (REPEAT(SHA2(%d, 512), %d));", i, []int{1, 3, 200, 2, 9}[i%5])
		if i%200 == 100 {
			script += `INSERT ahead.t VALUES (REPEAT('x', 700000)); INSERT ahead.t VALUES (REPEAT('y', 1500000));
				INSERT ahead.t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
				SELECT GROUP_CONCAT(RANDOM_BYTES(1000)) FROM n;`
		}
	}
	log := s.Record(t, script)
	events := differential.Events(differential.Input{Path: log}.Bytes(t))
	late := len(events) * 3 / 4
	for decode.EventType(events[late].Type) != decode.PayloadEvent {
		late++
	}
	zstdMagic := bytes.Index(differential.Input{Path: log}.Bytes(t)[events[late].Offset:], []byte("\x28\xb5\x2f\xfd"))
	tally := newTally(t)
	for _, c := range []differential.Case{
		{Options: []string{"-v"}, Inputs: differential.Inputs(log, log)},
		{Options: []string{fmt.Sprint("--start-position=", events[late-1].Offset)}, Inputs: differential.Inputs(log, log)},
		{Inputs: []differential.Input{{Path: log, Drop: 100}}},
		{Inputs: []differential.Input{{Path: log, Flip: events[late].Offset + zstdMagic, FlipMask: 1}}},
	} {
		c.Version = harness.MySQL97
		want := c.Reference(t)
		tally.Check(t, c, want, "--workers=1")
		tally.Check(t, c, want, "--workers=5")
	}
}
