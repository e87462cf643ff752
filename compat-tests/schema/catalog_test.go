package schema_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// facts are one line for each thing known of a table, by "database.table".
type facts map[string][]string

func (f facts) add(database, table, format string, values ...any) {
	f[database+"."+table] = append(f[database+"."+table], fmt.Sprintf(format, values...))
}

const (
	columnFact  = "column %3v %q %s %q null=%v charset=%s generated=%v invisible=%v auto=%v now=%v"
	keyFact     = "key %q %q"
	foreignFact = "%s %q %s.%s%q -> %s.%s%q delete=%s update=%s"
	triggerFact = "trigger %q %s %s"
)

var displayWidth = regexp.MustCompile(`^((?:tiny|small|medium|big)?int|year)\(\d+\)( unsigned)?$`)

// informationSchema is the server's own account, in the spelling of MySQL 8.4.
func informationSchema(t *testing.T, s *harness.Server, databases ...string) facts {
	f, in := facts{}, " IN ('"+strings.Join(databases, "','")+"')"
	for _, r := range s.Query(t, `SELECT TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE,
			IFNULL(CHARACTER_SET_NAME, ''), LOWER(EXTRA) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA`+in) {
		spelling := strings.NewReplacer("geometrycollection", "geomcollection", " /*M!100301 COMPRESSED*/", "")
		kind, full, charset, extra := spelling.Replace(r[4]), spelling.Replace(r[5]), r[7], r[8]
		if full != "tinyint(1)" {
			full = displayWidth.ReplaceAllString(full, "$1$2")
		}
		if charset == "utf8" {
			charset = "utf8mb3"
		} else if charset == "" && regexp.MustCompile("binary|blob|uuid|inet|enum|set").MatchString(kind) {
			charset = "binary"
		}
		generated := slices.IndexFunc([]string{"virtual generated", "stored generated"}, func(s string) bool { return strings.Contains(extra, s) }) + 1
		f.add(r[0], r[1], columnFact, r[2], r[3], kind, full, r[6] == "YES", charset, generated,
			strings.Contains(extra, "invisible"), strings.Contains(extra, "auto_increment"), strings.Contains(extra, "on update"))
	}
	for _, r := range s.Query(t, `SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, GROUP_CONCAT(COLUMN_NAME ORDER BY SEQ_IN_INDEX SEPARATOR '|')
			FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND TABLE_SCHEMA`+in+` GROUP BY 1, 2, 3 HAVING COUNT(COLUMN_NAME) = COUNT(*)`) {
		f.add(r[0], r[1], keyFact, r[2], r[3])
	}
	for _, r := range s.Query(t, `SELECT k.CONSTRAINT_NAME, k.TABLE_SCHEMA, k.TABLE_NAME, GROUP_CONCAT(COLUMN_NAME ORDER BY ORDINAL_POSITION SEPARATOR '|'),
				k.REFERENCED_TABLE_SCHEMA, k.REFERENCED_TABLE_NAME, GROUP_CONCAT(REFERENCED_COLUMN_NAME ORDER BY ORDINAL_POSITION SEPARATOR '|'), DELETE_RULE, UPDATE_RULE
			FROM information_schema.KEY_COLUMN_USAGE k JOIN information_schema.REFERENTIAL_CONSTRAINTS USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_NAME)
			WHERE k.REFERENCED_TABLE_NAME IS NOT NULL AND k.TABLE_SCHEMA`+in+` GROUP BY 1, 2, 3, 5, 6, 8, 9`) {
		f.add(r[1], r[2], foreignFact, "foreign", r[0], r[1], r[2], r[3], r[4], r[5], r[6], action(r[7]), action(r[8]))
		f.add(r[4], r[5], foreignFact, "referenced", r[0], r[1], r[2], r[3], r[4], r[5], r[6], action(r[7]), action(r[8]))
	}
	for _, r := range s.Query(t, `SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME, ACTION_TIMING, EVENT_MANIPULATION
			FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA`+in) {
		f.add(r[0], r[1], triggerFact, r[2], r[3], r[4])
	}
	return f
}

// action merges the two names for one rule, which servers do not keep apart.
func action(rule string) string { return strings.Replace(rule, "NO ACTION", "RESTRICT", 1) }

var beyondUTF8MB3 = regexp.MustCompile(`[\x{10000}-\x{10ffff}]`)

func factsOf(table *sdk.Table) []string {
	f := facts{}
	add := func(format string, values ...any) { f.add("", "", format, values...) }
	for i, c := range table.Columns {
		if !c.Invisible || !strings.HasPrefix(c.Name, "DB_ROW_HASH_") { // MariaDB logs these and never shows them
			add(columnFact, i+1, c.Name, c.Type, beyondUTF8MB3.ReplaceAllString(c.FullType, "?"), c.Nullable, c.Charset, c.Generated,
				c.Invisible, c.AutoIncrement, c.OnUpdateNow)
		}
	}
	for _, key := range table.Keys {
		var names []string
		for _, i := range key.Columns {
			names = append(names, table.Columns[i].Name)
		}
		add(keyFact, key.Name, strings.Join(names, "|"))
	}
	for role, keys := range map[string][]sdk.ForeignKey{"foreign": table.ForeignKeys, "referenced": table.ReferencedBy} {
		for _, k := range keys {
			add(foreignFact, role, k.Name, k.Database, k.Table, strings.Join(k.Columns, "|"),
				k.ParentDatabase, k.ParentTable, strings.Join(k.ParentColumns, "|"), action(k.OnDelete), action(k.OnUpdate))
		}
	}
	for _, trigger := range table.Triggers {
		add(triggerFact, trigger.Name, trigger.Timing, trigger.Event)
	}
	return f["."]
}

var shownLabels = regexp.MustCompile(`"(enum|set)\(.*\?.*\)" null=`)

// agree compares the last definition of each table with the server's account.
// From text that a server showed, labels with a "?" must be unknown if they could hide more.
func agree(t *testing.T, source string, r report, want facts) {
	t.Helper()
	last := map[string]*sdk.Table{}
	for _, table := range r.Tables {
		last[table.Database+"."+table.Name] = table
	}
	for name, table := range last {
		got, want := factsOf(table), slices.Clone(want[name])
		if len(want) == 0 {
			continue // dropped or renamed since
		}
		if !table.Known.Has(sdk.KnownLabels) && strings.Contains(r.stderr, "The labels of column") {
			for i, fact := range want {
				if regexp.MustCompile(`charset=(utf8mb4|utf16|utf16le|utf32|gb18030|binary) `).MatchString(fact) {
					want[i] = shownLabels.ReplaceAllString(fact, `"$1" null=`)
				}
			}
		}
		missing := slices.DeleteFunc(slices.Clone(want), func(fact string) bool { return slices.Contains(got, fact) })
		extra := slices.DeleteFunc(slices.Clone(got), func(fact string) bool { return slices.Contains(want, fact) })
		if table.Rejected != "" {
			t.Errorf("%s: %s is rejected: %s", source, name, table.Rejected)
		} else if len(missing)+len(extra) > 0 || len(got) != len(want) {
			t.Errorf("%s: %s\nserver: %s\nours:   %s", source, name, strings.Join(missing, "\n        "), strings.Join(extra, "\n        "))
		}
	}
	for line := range strings.Lines(r.stderr) {
		if !strings.Contains(line, "The labels of column") {
			t.Errorf("%s: %s", source, line)
		}
	}
}
