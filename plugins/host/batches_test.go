package host

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

func compareLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d lines, want %d", len(got), len(want))
	}
}

// feedLongStatement feeds many batches of one statement, and returns its trace.
func feedLongStatement(tr *trial) (want []string) {
	events := library(tr.T)
	query := edited(events["query"], func([]byte) []byte { return make([]byte, 1+70_000) })
	rows := edited(events["rows-kinds"], func(body []byte) []byte { body[6] &^= decode.RowsEndStatement; return body })
	tr.run.StartLog("logs/a")
	tr.feedAll(events["format"], events["Gtid"], events["BEGIN"], query, events["map-kinds"])
	want = append(want, "begin | a 5 #4")
	for range 40_000 {
		if tr.feed(&rows, Selected) != nil {
			return want
		}
		want = append(want, fmt.Sprintf("insert kinds | a %d #4 v0 70000 true%s", tr.position, word(len(want) == 1, "new")))
	}
	return want
}

func TestBatchesKeepOrderAndContext(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4")
	for name, wrapper := range map[string][]string{
		"direct":             nil,
		"descriptors closed": {"/bin/sh", "-c", `exec "$0" 3>&- 4>&-`},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, startTracer(t, wrapper...), "mode=long")
			if shared, want := tr.run.stream.shared != nil, wrapper == nil && runtime.GOOS == "linux"; shared != want {
				t.Errorf("memory is shared: %v", shared)
			}
			want := feedLongStatement(tr)
			compareLines(t, tr.finish(sdk.EndOfRange), append(want, fmt.Sprintf("stopped | a %d #4", tr.position)))
		})
	}
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4")
	tr := newTrial(t, startTracer(t), "mode=long", "fail-at=9000")
	want := feedLongStatement(tr)
	if err := tr.run.Finish(sdk.Ending{}); err == nil || err.Error() != "format trace: not 9000" {
		t.Errorf("got %v", err)
	}
	end := slices.IndexFunc(want, func(line string) bool { return strings.Contains(line, " 9000 ") })
	compareLines(t, strings.Split(tr.output.String(), "\n"), append(want[:end], ""))
}

func TestTablesAreForgottenAndResolvedAgain(t *testing.T) {
	events := library(t)
	tr := newTrial(t, startTracer(t), "mode=long")
	tr.run.StartLog("a")
	tr.feedAll(events["format"], events["Gtid"], events["BEGIN"])
	want := []string{"begin | a 5 #4"}
	for i := range 12_000 {
		table, id := []string{"kinds", "files", "kinds"}[i%3], uint32(i%5000)
		renumber := func(body []byte) []byte { binary.LittleEndian.PutUint32(body, id); return body }
		tr.tables.version = uint64(i / 4000)
		tr.feedAll(edited(events["map-"+table], renumber), edited(events["rows-"+table], renumber))
		tr.feedAll(events["map-files"], events["rows-files"])
		want = append(want,
			fmt.Sprintf("insert %s | a %d #4 v%d 0 true", table, tr.position-2, i/4000),
			fmt.Sprintf("insert files | a %d #4 v%d 0 true", tr.position, i/4000))
	}
	if tr.run.epoch < 3 || len(tr.run.tables.byID) >= 5000 {
		t.Errorf("the tables were forgotten %d times, and %d are held", tr.run.epoch-1, len(tr.run.tables.byID))
	}
	compareLines(t, tr.finish(sdk.EndOfInput), append(want, fmt.Sprintf("unfinished | a %d #4", tr.position)))
}

func TestPackingDoesNotAllocate(t *testing.T) {
	events := library(t)
	r := &Run{}
	r.tables.resolver, r.send = &versioned{}, func(*pluginv1.Packed) error { return nil }
	feed := func(names ...string) func() {
		var list []decode.Event
		for _, name := range names {
			list = append(list, events[name])
		}
		return func() {
			for range 2000 {
				for i := range list {
					if err := r.Event(&Item{Event: &list[i]}); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
	feed("format")()
	if count := testing.AllocsPerRun(2, feed("Gtid", "BEGIN", "query", "map-kinds", "rows-kinds", "map-files", "rows-files", "Xid")); count > 0 {
		t.Errorf("%v allocations for 2000 transactions", count)
	}
}

func TestZoneRules(t *testing.T) {
	for _, name := range []string{"UTC", "America/Los_Angeles", "Australia/Lord_Howe", "Asia/Shanghai", "Africa/Casablanca"} {
		original, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		copied, err := time.LoadLocationFromTZData(name, zoneRules(original))
		if err != nil {
			t.Fatal(err)
		}
		for seconds := int64(0); seconds < 1<<32; seconds += 200_003 {
			want, got := time.Unix(seconds, 0).In(original), time.Unix(seconds, 0).In(copied)
			if got.String() != want.String() || got.IsDST() != want.IsDST() {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}
