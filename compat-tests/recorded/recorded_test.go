package recorded

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func load(t *testing.T) []Entry {
	t.Helper()
	entries, err := Load(harness.Testdata(t, File))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		for i, input := range entry.Case.Inputs {
			entry.Case.Inputs[i].Path = harness.Testdata(t, input.Path)
		}
	}
	return entries
}

// The subtests are named VERSION/LOG, for -run.
func TestRecorded(t *testing.T) {
	groups := map[string][]Entry{}
	for _, entry := range load(t) {
		log := strings.TrimSuffix(filepath.Base(entry.Case.Inputs[0].Path), ".binlog")
		name := fmt.Sprint(entry.Case.Version, "/", log)
		groups[name] = append(groups[name], entry)
	}
	var tally differential.Tally
	t.Cleanup(func() { t.Logf("\n%s", &tally) })
	for name, entries := range groups {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, entry := range entries {
				tally.Check(t, entry.Case, entry.Want)
			}
		})
	}
}

func TestOneWorkerAndMany(t *testing.T) {
	// Only a repeated log is long enough to be shared out.
	long := slices.DeleteFunc(load(t), func(e Entry) bool { return e.Case.Inputs[0].Repeat == 0 })
	if len(long) == 0 {
		t.Fatal("the recording has no long log")
	}
	var tally differential.Tally
	for _, entry := range long {
		for _, workers := range []string{"1", "2", "7"} {
			tally.Check(t, entry.Case, entry.Want, "--workers="+workers)
		}
	}
}

func TestEveryLogAndEventKindIsRecorded(t *testing.T) {
	logs, kinds := map[string]bool{}, map[byte]bool{}
	for _, entry := range load(t) {
		for _, input := range entry.Case.Inputs {
			logs[input.Path] = true
		}
	}
	paths, err := filepath.Glob(harness.Testdata(t, "*.binlog"))
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range differential.Inputs(paths...) {
		if !logs[input.Path] {
			t.Errorf("no case reads %s: run go run ./compat-tests/record", input)
		}
		for _, event := range differential.Events(input.Bytes(t)) {
			kinds[event.Type] = true
		}
	}
	for kind, name := range map[byte]string{
		2: "Query", 3: "Stop", 4: "Rotate", 5: "Intvar", 9: "Append_block", 11: "Delete_file", 13: "Rand",
		14: "User_var", 15: "Format_description", 16: "Xid", 17: "Begin_load_query", 18: "Execute_load_query",
		19: "Table_map", 23: "Write_rows_v1", 24: "Update_rows_v1", 25: "Delete_rows_v1", 26: "Incident",
		29: "Rows_query", 30: "Write_rows", 31: "Update_rows", 32: "Delete_rows", 33: "Gtid", 34: "Anonymous_gtid",
		35: "Previous_gtids", 37: "View_change", 38: "XA_prepare", 39: "Update_rows_partial",
		40: "Transaction_payload", 42: "Gtid_tagged",
	} {
		if !kinds[kind] {
			t.Errorf("no log holds a %s event", name)
		}
	}
}
