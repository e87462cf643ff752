// Package filters tests our own selection options by replaying what they select.
package filters

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const tables = `DROP DATABASE IF EXISTS shop; DROP DATABASE IF EXISTS shop2; CREATE DATABASE shop; CREATE DATABASE shop2;
CREATE TABLE shop.a (id INT PRIMARY KEY, v INT, pad CHAR(200) DEFAULT 'x');
CREATE TABLE shop.b LIKE shop.a; CREATE TABLE shop2.a LIKE shop.a;
INSERT INTO shop.a (id, v) VALUES (1, 0), (2, 0), (3, 0); INSERT INTO shop.b SELECT * FROM shop.a; INSERT INTO shop2.a SELECT * FROM shop.a;
CREATE TABLE shop.audit (id INT PRIMARY KEY, v INT);
CREATE TRIGGER shop.audited AFTER DELETE ON shop.a FOR EACH ROW INSERT INTO shop.audit VALUES (OLD.id, 9);`

const changes = `UPDATE shop.a, shop.b SET a.v = 1, b.v = 2 WHERE a.id = b.id;
BEGIN; INSERT INTO shop2.a (id, v) VALUES (4, 4); SAVEPOINT s; DELETE FROM shop.a WHERE id > 1; COMMIT;
XA START 'x'; INSERT INTO shop.b (id, v) VALUES (5, 5); XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x';
XA START 'y'; INSERT INTO shop.a (id, v) VALUES (6, 6); XA END 'y'; XA PREPARE 'y'; XA ROLLBACK 'y';
INSERT INTO shop2.a (id, v) VALUES (1, 0), (7, 7) ON DUPLICATE KEY UPDATE v = 8;`

const untouched = "1=0,2=0,3=0"

// contents is shop.a, shop.b, shop2.a and shop.audit.
func contents(t *testing.T, server *harness.Server) (all [4]string) {
	t.Helper()
	for i, table := range []string{"shop.a", "shop.b", "shop2.a", "shop.audit"} {
		all[i] = server.Value(t, "SELECT COALESCE(GROUP_CONCAT(id, '=', v ORDER BY id), '-') FROM "+table)
	}
	return all
}

// replay applies what the options select of a log to fresh tables, and returns the text.
func replay(t *testing.T, server *harness.Server, log string, options ...string) harness.Result {
	t.Helper()
	server.Exec(t, tables)
	result := harness.Ours(t, options...).With(log).Run(t)
	if result.Status != 0 {
		t.Fatalf("%q: %s", options, result.Stderr)
	}
	server.Client(t).WithStdin(result.Stdout).Output(t)
	return result
}

func serverFor(t *testing.T, version harness.Version) *harness.Server {
	t.Helper()
	return harness.Shared(t, version, "--binlog-row-event-max-size=256")
}

func TestFilteredRowsReplay(t *testing.T) {
	for _, c := range []struct {
		version harness.Version
		session string
	}{
		{harness.MySQL57, ""},
		{harness.MySQL84, "SET binlog_rows_query_log_events = ON;"},
		{harness.MySQL84, "SET binlog_transaction_compression = ON;"},
		{harness.MariaDB, ""},
		{harness.MariaDB, "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10;"},
	} {
		t.Run(string(c.version), func(t *testing.T) {
			server := serverFor(t, c.version)
			server.Exec(t, tables)
			log := server.Record(t, c.session+changes)
			for options, want := range map[string][4]string{
				"--table=shop.a":                            {"1=1", untouched, untouched, "-"},
				"--table=shop.b":                            {untouched, "1=2,2=2,3=2,5=5", untouched, "-"},
				"--table=*.a --exclude-table=shop?.*":       {"1=1", untouched, untouched, "-"},
				"--exclude-table=shop.a":                    {untouched, "1=2,2=2,3=2,5=5", "1=8,2=0,3=0,4=4,7=7", "2=9,3=9"},
				"--operation=delete":                        {"1=0", untouched, untouched, "-"},
				"--operation=update --table=shop2.*":        {untouched, untouched, "1=8,2=0,3=0", "-"},
				"--operation=insert,delete --database=shop": {"1=0", untouched + ",5=5", untouched, "2=9,3=9"},
			} {
				result := replay(t, server, log, strings.Fields(options)...)
				if got := contents(t, server); got != want || bytes.Contains(result.Stderr, []byte("STMT_END_F")) {
					t.Errorf("%s: got %q, want %q\n%s", options, got, want, result.Stderr)
				}
				if prepared := server.Query(t, "XA RECOVER"); len(prepared) > 0 {
					t.Fatalf("%s: left prepared: %q", options, prepared)
				}
			}
		})
	}
}

func TestUnselectedTransactionsLeaveNoGTID(t *testing.T) {
	text := harness.Ours(t, "--operation=delete", harness.Testdata(t, "demo.binlog")).Output(t)
	if got := bytes.Count(text, []byte("GTID_NEXT= '"+harness.FixedUUID)); got != 1 || !bytes.Contains(text, []byte(harness.FixedUUID+":8'")) {
		t.Errorf("%d GTIDs, want only the accident's:\n%s", got, text)
	}
}

func TestStatementsAreFilteredByWhatTheyChange(t *testing.T) {
	server := serverFor(t, harness.MySQL84)
	server.Exec(t, tables)
	log := server.Record(t, `SET binlog_format = STATEMENT; USE shop2; SET @v = 5;
		UPDATE shop.b SET v = @v WHERE id IN (SELECT id FROM shop2.a WHERE id < 3);
		SET @v = 6; UPDATE a SET v = @v; ALTER TABLE shop.b ADD COLUMN extra INT; TRUNCATE shop.a;
		UPDATE shop.b, a SET b.v = 7, a.v = 7 WHERE a.id = 3 AND b.id = 3;`)
	result := replay(t, server, log, "--table=shop.b")
	if got, want := contents(t, server), [4]string{untouched, "1=5,2=5,3=7", "1=0,2=0,3=7", "-"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if bytes.Count(result.Stderr, []byte("is kept whole")) != 1 || !bytes.Contains(result.Stdout, []byte("ADD COLUMN extra")) {
		t.Errorf("want the ALTER, and one warning of the statement on two tables:\n%s", result.Stderr)
	}
}

func TestThreadID(t *testing.T) {
	server := serverFor(t, harness.MySQL84)
	server.Exec(t, tables)
	server.Rotate(t)
	var threads []string
	for _, table := range []string{"shop.a", "shop.b", "shop2.a"} {
		threads = append(threads, server.Value(t, "SELECT CONNECTION_ID(); UPDATE "+table+" SET v = 1 WHERE id = 1"))
	}
	replay(t, server, server.Rotate(t), "--thread-id="+threads[0]+","+threads[2])
	if got, want := contents(t, server), [4]string{"1=1,2=0,3=0", untouched, "1=1,2=0,3=0", "-"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	maria := serverFor(t, harness.MariaDB)
	maria.Exec(t, tables)
	result := harness.Ours(t, "--thread-id=1", maria.Record(t, "DELETE FROM shop.b")).Run(t)
	if result.Status != 1 || !bytes.Contains(result.Stderr, []byte("no thread is logged")) {
		t.Errorf("MariaDB's rows: status %d, %s", result.Status, result.Stderr)
	}
}

func TestMarkers(t *testing.T) {
	for _, version := range []harness.Version{harness.MySQL84, harness.MariaDB} {
		t.Run(string(version), func(t *testing.T) {
			server := serverFor(t, version)
			server.Exec(t, tables)
			var script strings.Builder
			for id := 1; id <= 3; id++ {
				fmt.Fprintf(&script, "DROP VIEW IF EXISTS `shop`.`_pseudo_gtid_hint__%d`; UPDATE shop.a SET v = 1 WHERE id = %[1]d;", id)
			}
			log := server.Record(t, script.String())
			for options, want := range map[string]string{
				"--start-marker=hint__2":                         "1=0,2=1,3=1",
				"--stop-marker=hint__2":                          "1=1,2=0,3=0",
				"--start-marker=hint__2 --stop-marker=hint__3":   "1=0,2=1,3=0",
				"--start-marker=_pseudo_ --stop-marker=_pseudo_": "1=1,2=0,3=0",
			} {
				result := replay(t, server, log, strings.Fields(options)...)
				if got := contents(t, server)[0]; got != want || bytes.Contains(result.Stdout, []byte("ROLLBACK /* added")) && version != harness.MariaDB {
					t.Errorf("%s: got %s, want %s, and no open transaction", options, got, want)
				}
			}
			testUndoBetweenMarkers(t, server, log)
			for _, options := range [][]string{{"--start-marker=absent"}, {"--stop-marker=absent"}, {"--start-marker=hint__3", "--stop-marker=hint__1"}} {
				for _, format := range [][]string{nil, {"--format=reverse-sql"}, {"--format=json"}} {
					result := harness.Ours(t, slices.Concat(options, format)...).With(log).Run(t)
					if result.Status != 1 || !bytes.Contains(result.Stderr, []byte("-marker was not found")) || bytes.Contains(result.Stdout, []byte("shop")) {
						t.Errorf("%q %q: status %d, %s\n%s", options, format, result.Status, result.Stderr, result.Stdout)
					}
				}
			}
		})
	}
}

func testUndoBetweenMarkers(t *testing.T, server *harness.Server, log string) {
	t.Helper()
	replay(t, server, log)
	undo := harness.Ours(t, "--format=reverse-sql", "--schema-from-server", "--start-marker=hint__1", "--stop-marker=hint__3", log)
	server.Client(t).WithStdin(undo.With(server.SocketArgs()...).Output(t)).Output(t)
	if got := contents(t, server)[0]; got != "1=0,2=0,3=1" {
		t.Errorf("after the undo between markers: %s", got)
	}
}
