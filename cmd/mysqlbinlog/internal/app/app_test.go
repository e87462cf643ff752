package app

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

const samples = "../../../../compat-tests/testdata"

func runOn(t testing.TB, path string, stdout io.Writer, options ...string) (status int, stderr []byte) {
	t.Helper()
	var messages bytes.Buffer
	args := append([]string{"mysqlbinlog", "--no-defaults", "--local-load=" + filepath.Dir(path), path}, options...)
	return Main(args, Environment{Stdout: stdout, Stderr: &messages}), messages.Bytes()
}

var fuzzedOptions = [][]string{
	{"-vv", "--print-table-metadata"},
	{"-vv", "--hexdump", "--compat=8.0", "--print-table-metadata", "--rewrite-db=shop->x"},
	{"-vv", "--force-read", "--compat=5.7", "--database=shop"},
	{"-vv", "--compat=mariadb", "--print-table-metadata"},
	{"-v", "--compat=mariadb", "--flashback"},
	{"-v", "--table=*.i*", "--operation=update,delete", "--stop-marker=TRUNCATE", "--max-statement-size=4096"},
	{"--check", "--start-position=200"},
}

// FuzzRun takes a log through the whole pipeline, from its framing to its text.
func FuzzRun(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join(samples, "*.binlog"))
	for i, path := range paths {
		log, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(shortened(log), uint8(i))
	}
	f.Fuzz(func(t *testing.T, log []byte, choice uint8) {
		path := filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(path, log, 0o600); err != nil {
			t.Fatal(err)
		}
		options := append([]string{"--workers=1"}, fuzzedOptions[int(choice)%len(fuzzedOptions)]...)
		// mariadb-binlog says nothing of a row that it cannot print.
		maySayNothing := slices.Contains(options, "--compat=mariadb")
		if status, stderr := runOn(t, path, io.Discard, options...); status != 0 && (status != 1 || len(stderr) == 0 && !maySayNothing) {
			t.Fatalf("status %d, with %q", status, stderr)
		}
	})
}

// shortened keeps two small events of each type, so that mutations hit each kind of field.
func shortened(log []byte) []byte {
	short, kept := []byte(decode.Magic), map[decode.EventType]int{}
	for event, err := range decode.Events(log) {
		if err == nil && len(event.Raw) < 1000 && kept[event.Type] < 2 {
			short = append(short, event.Raw...)
			kept[event.Type]++
		}
	}
	return short
}

// TestAllocationsDoNotGrowWithTheLog guards the hot paths of the text format.
func TestAllocationsDoNotGrowWithTheLog(t *testing.T) {
	for _, name := range []string{"types-8.4.binlog", "demo.binlog"} {
		log, err := os.ReadFile(filepath.Join(samples, name))
		if err != nil {
			t.Fatal(err)
		}
		start, transactions, events := []byte(decode.Magic), []byte{}, 0
		for event := range decode.Events(log) {
			if query, _ := event.Query(); event.Type == decode.FormatEvent {
				start = append(start, event.Raw...)
			} else if event.Type.IsRows() || query.Control() == decode.Begin ||
				slices.Contains([]decode.EventType{decode.GTIDEvent, decode.TableMapEvent, decode.RowsQueryEvent, decode.XidEvent}, event.Type) {
				transactions, events = append(transactions, event.Raw...), events+1
			}
		}
		allocations := func(copies int, options []string) float64 {
			path := filepath.Join(t.TempDir(), "log")
			if err := os.WriteFile(path, slices.Concat(start, bytes.Repeat(transactions, copies)), 0o600); err != nil {
				t.Fatal(err)
			}
			return testing.AllocsPerRun(1, func() {
				if status, stderr := runOn(t, path, io.Discard, append(options, "--workers=1")...); status != 0 {
					t.Fatalf("%s", stderr)
				}
			})
		}
		for _, options := range [][]string{{}, {"-vv"}, {"--table=shop.orders"}} {
			const few, many = 100, 300
			if each := (allocations(many, options) - allocations(few, options)) / float64((many-few)*events); each > 0.1 {
				t.Errorf("%s %q: %.2f allocations for each event", name, options, each)
			}
		}
	}
}
