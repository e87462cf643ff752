package schema

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// run is a Resolver that reads a made-up log of MySQL 5.7, whose default database is d.
type run struct {
	*Resolver
	warnings []string
	position uint64
}

func start(t *testing.T, files ...string) *run {
	t.Helper()
	r, err := tryStart(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func tryStart(t *testing.T, files ...string) (r *run, err error) {
	r = new(run)
	options := Options{Warn: func(message string) { r.warnings = append(r.warnings, message) }}
	for i, text := range files {
		path := filepath.Join(t.TempDir(), fmt.Sprintf("schema%d.sql", i))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		options.Files = append(options.Files, path)
	}
	r.Resolver, err = New(options)
	return r, err
}

func queryEvent(sql string, errorCode uint16) *decode.Event {
	raw := append(decode.Header{Type: decode.QueryEvent}.Append(nil), 7, 0, 0, 0, 0, 0, 0, 0, 1)
	raw = append(binary.LittleEndian.AppendUint16(raw, errorCode), "\x00\x00d\x00"+sql...)
	return &decode.Event{Header: decode.ParseHeader(raw), Raw: raw, Format: decode.InitialFormat()}
}

func (r *run) observe(statements ...string) {
	for _, sql := range statements {
		r.position += 100
		r.Observe(queryEvent(sql, 0), "log", r.position)
	}
}

// ints is the table map of a table of INT columns that may be NULL.
func ints(table string, count int) *decode.TableMap {
	m := &decode.TableMap{Database: "d", Table: table}
	for range count {
		m.Columns = append(m.Columns, decode.Column{Type: decode.TypeLong, Nullable: true})
	}
	return m
}

func names(table *sdk.Table) string {
	var list []string
	for _, column := range table.Columns {
		list = append(list, column.Name)
	}
	return strings.Join(list, " ")
}

func TestRepeatsCostNothing(t *testing.T) {
	r := start(t)
	r.observe("CREATE TABLE t (a INT)")
	m, version := ints("t", 1), r.Version()
	first := r.Resolve(m)
	events := []*decode.Event{queryEvent("BEGIN", 0), queryEvent("/* CREATE */ INSERT INTO t VALUES (1)", 0), queryEvent("COMMIT", 0)}
	allocations := testing.AllocsPerRun(10, func() {
		for _, event := range events {
			r.Observe(event, "log", 4)
		}
		r.Resolve(m)
	})
	if allocations != 0 || r.Version() != version {
		t.Errorf("%v allocations, version %d after %d", allocations, r.Version(), version)
	}
	if r.observe("CREATE TABLE u (a INT)", "ALTER TABLE t ADD INDEX (a)"); r.Resolve(ints("t", 1)) != first {
		t.Error("a definition that did not change has a new address")
	}
	if r.observe("ALTER TABLE t CHANGE a b INT"); names(r.Resolve(m)) != "b" || names(first) != "a" {
		t.Errorf("got %s after %s", names(r.Resolve(m)), names(first))
	}
}

func TestWhichDefinitionHolds(t *testing.T) {
	const file = "CREATE TABLE t (a INT, b INT);"
	for _, c := range []struct {
		file, log string
		// want is the names of the two columns of d.t, or part of the reason for having none.
		want string
	}{
		{"", "CREATE TABLE t (a INT)", "CREATE TABLE at log:100 does not fit the log: it has 1 column where the log has 2"},
		{"", "CREATE TABLE t (a INT, b BIGINT)", "its column 2, `b`, is bigint where the log has int"},
		{"", "CREATE TABLE t (a INT, b INT NOT NULL)", "`b`, is NOT NULL but may be NULL in the log"},
		{"", "CREATE TABLE t (a INT, b XMLTYPE)", `column "b" has the unknown type "xmltype"`},
		{"", "CREATE TABLE t (a INT) SELECT b FROM u", "its columns come from a query"},
		{"", "CREATE TABLE t (a INT, b INT); ALTER TABLE t DROP c", "ALTER TABLE at log:200 does not suit the definition from CREATE TABLE at log:100"},
		{"", "CREATE TABLE t (a INT, b INT); ALTER TABLE t MODIFY a", "ALTER TABLE at log:200 has outdated it: the statement ends where"},
		{"", "CREATE TABLE IF NOT EXISTS t (a INT, b INT)", "does not show whether the table existed"},
		{"", "CREATE DATABASE IF NOT EXISTS d; CREATE TABLE IF NOT EXISTS t (a INT, b INT)", "does not show whether the table existed"},
		{"", "CREATE DATABASE d; CREATE TABLE IF NOT EXISTS t (a INT, b INT)", "a b"},
		{"", "CREATE TABLE t (a INT, b INT); DROP DATABASE d", "@1 @2"},
		{"", "CREATE TABLE o.t (a INT, b INT)", "@1 @2"},
		{"", "CREATE TABLE t (a INT, b INT); CREATE TABLE T (c INT, e INT)", "a b"},
		{file, "CREATE TABLE t (c INT, e INT)", "c e"},
		{file, "CREATE TABLE t (c INT)", "a b"},
		{file, "CREATE TABLE IF NOT EXISTS t (b INT, a INT)", "a b"},
		{file, "ALTER TABLE t ENGINE=InnoDB, ADD KEY (b), ALTER a SET DEFAULT 1; TRUNCATE t", "a b"},
		{file, "ALTER TABLE t MODIFY a INT COMMENT 'x'", "a b"},
		{file, "ALTER TABLE t ADD b INT", "a b"},
		{file, "ALTER TABLE t CHANGE a c INT", "is outdated by ALTER TABLE at log:100"},
		{file, "ALTER TABLE t CHANGE a c INT; ALTER TABLE t MODIFY b INT", "is outdated by ALTER TABLE at log:100"},
		{file, "ALTER TABLE t CHANGE x y INT", "is outdated by ALTER TABLE at log:100"},
		{file, "ALTER TABLE t CHANGE x y INT; ALTER TABLE t CHANGE y a INT", "a b"},
		{file, "DROP TABLE t", "may be outdated: DROP TABLE at log:100 removed it"},
		{file, "RENAME TABLE u TO t", "a b"},
		{"CREATE TABLE u (a INT, b INT)", "RENAME TABLE u TO t", "a b"},
		{"CREATE TABLE u (a INT, b INT)", "CREATE TABLE t LIKE u", "a b"},
		{file + "CREATE TABLE u (c INT, e INT)", "RENAME TABLE t TO v, u TO t", "has different definitions under the two names"},
	} {
		var r *run
		if c.file == "" {
			r = start(t)
		} else {
			r = start(t, c.file)
		}
		r.observe(strings.Split(c.log, "; ")...)
		table := r.Resolve(ints("t", 2))
		named := table.Known.Has(sdk.KnownNames)
		if names(table) != c.want && (named || !strings.Contains(table.Rejected, c.want)) {
			t.Errorf("%s\n got %s: %s\nwant %s", c.log, names(table), table.Rejected, c.want)
		}
		if warned := len(r.warnings) == 1 && strings.Contains(r.warnings[0], "`d`.`t`"); warned == named {
			t.Errorf("%s: warnings %q", c.log, r.warnings)
		}
	}
}

func TestStatementThatFailedHalfDone(t *testing.T) {
	r := start(t)
	r.observe("CREATE TABLE t (a INT)")
	r.Observe(queryEvent("DROP TABLE t, u", 1051), "log", 200)
	r.observe("CREATE TABLE IF NOT EXISTS t (b INT)")
	if got := names(r.Resolve(ints("t", 1))); got != "@1" {
		t.Errorf("got %s", got)
	}
}

func TestDoubtsAboutEarlierRows(t *testing.T) {
	for statements, doubted := range map[string]bool{
		"ALTER TABLE t CHANGE x a INT":                         true,
		"ALTER TABLE t MODIFY b INT AFTER a":                   true,
		"ALTER TABLE t CHANGE a b INT, CHANGE b a INT":         true,
		"ALTER TABLE t DROP b; ALTER TABLE t ADD b INT":        true,
		"DROP TABLE t; CREATE TABLE t (a INT, b INT)":          true,
		"RENAME TABLE t TO old, other TO t":                    true,
		"ALTER TABLE t NONSENSE, MODIFY":                       true,
		"ALTER TABLE t CHANGE a x INT":                         false,
		"ALTER TABLE t ADD c INT":                              false,
		"ALTER TABLE t ADD UNIQUE (a)":                         false,
		"DROP TABLE t; CREATE TABLE t (c INT, e INT)":          false,
		"CREATE TABLE u LIKE t; RENAME TABLE t TO old, u TO t": false,
		"ALTER TABLE other CHANGE x a INT":                     false,
	} {
		r := start(t, "CREATE TABLE t (a INT, b INT)")
		if r.Resolve(ints("t", 2)); !r.Provisional() {
			t.Fatal("a definition from a file is not provisional")
		}
		r.observe(strings.Split(statements, "; ")...)
		if (len(r.Doubts()) == 1) != doubted || len(r.warnings) != len(r.Doubts()) || r.Provisional() == doubted {
			t.Errorf("%s: doubts %v, warnings %q", statements, r.Doubts(), r.warnings)
		}
	}
}

func TestCharsetsCompleteADefinitionFromTheLog(t *testing.T) {
	m := &decode.TableMap{Database: "d", Table: "t", Columns: []decode.Column{{Type: decode.TypeVarchar, Length: 5, Nullable: true}}}
	alone, helped := start(t), start(t, "CREATE TABLE t (s VARCHAR(5), later INT) CHARSET=cp1251")
	alone.observe("CREATE TABLE t (s VARCHAR(5))")
	helped.observe("CREATE TABLE t (s VARCHAR(5))")
	if table := alone.Resolve(m); table.Known.Has(sdk.KnownCharsets) || len(alone.warnings) != 1 {
		t.Errorf("got %+v, %q", table, alone.warnings)
	}
	if table := helped.Resolve(m); table.Columns[0].Charset != "cp1251" || !table.Known.Has(sdk.KnownCharsets) {
		t.Errorf("got %+v", table)
	}
	if helped.observe("ALTER TABLE t ADD later INT"); len(helped.Doubts()) != 0 {
		t.Errorf("got %v", helped.Doubts())
	}
	if helped.observe("ALTER TABLE t CONVERT TO CHARSET cp1251"); len(helped.Doubts()) != 1 {
		t.Errorf("got %v", helped.Doubts())
	}
}

func TestRelationsFromFileAndLog(t *testing.T) {
	r := start(t, `CREATE TABLE t (a INT UNIQUE); CREATE TABLE c (x INT, CONSTRAINT k FOREIGN KEY (x) REFERENCES t (a) ON DELETE CASCADE);
		CREATE TRIGGER gone BEFORE INSERT ON t FOR EACH ROW SET @a = 1; CREATE TRIGGER kept AFTER DELETE ON t FOR EACH ROW SET @a = 1;`)
	r.observe("DROP TRIGGER d.gone", "CREATE TRIGGER added AFTER UPDATE ON t FOR EACH ROW SET @a = 1",
		"ALTER TABLE c ADD outdated INT", "CREATE TABLE o.c (y INT, FOREIGN KEY (y) REFERENCES d.t (a) ON UPDATE SET NULL)")
	table := r.Resolve(ints("t", 1))
	const want = "[{kept AFTER DELETE} {added AFTER UPDATE}] [{k d c [x] d t [a] CASCADE NO ACTION} {c_ibfk_1 o c [y] d t [a] NO ACTION SET NULL}]"
	if got := fmt.Sprint(table.Triggers, table.ReferencedBy); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestWarningsStayText(t *testing.T) {
	r := start(t)
	if r.Resolve(ints("a\x1b[2J\nb", 1)); !strings.Contains(r.warnings[0], "`a\\x1b[2J\\x0ab`") {
		t.Errorf("got %q", r.warnings)
	}
}

func FuzzResolver(f *testing.F) {
	for _, name := range []string{"create", "alter", "dump"} {
		script, err := os.ReadFile("../../../../compat-tests/schema/testdata/" + name + ".sql")
		if err != nil {
			f.Fatal(err)
		}
		for statement := range strings.SplitSeq(string(script), ";") {
			f.Add("CREATE TABLE t (a INT UNIQUE, b INT);"+statement, "ALTER TABLE t CHANGE a c INT FIRST;"+statement)
		}
	}
	f.Fuzz(func(t *testing.T, file, log string) {
		r := start(t)
		if parsed, err := parseFile("file", strings.NewReader(file)); err == nil {
			r.outside = append(r.outside, schemaFiles{parsed})
		}
		for statement := range strings.SplitSeq(log, ";") {
			table := r.Resolve(ints("t", 2))
			if len(table.Columns) != 2 || table.Columns[0].Name == "" || table.Rejected != "" && names(table) != "@1 @2" {
				t.Fatalf("got %+v", table)
			}
			r.observe(statement)
		}
	})
}
