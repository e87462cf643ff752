package host

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/internal/wire"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// TestMain makes the test binary the plugin too, so that the tests cross a real
// process boundary.
func TestMain(m *testing.M) {
	if os.Getenv(wire.CookieKey) != "" {
		sdk.Serve(sdk.Format{
			Summary: "a line for each event", FollowXA: true,
			Options: []sdk.Option{{Name: "fail-at", Help: "A position.", Default: "0"}, {Name: "mode", Help: "How.", Default: "short", Values: []string{"short", "long", "quiet"}}},
			Open: func(session *sdk.Session) (sdk.Handler, error) {
				failAt, err := strconv.ParseUint(session.Options["fail-at"], 10, 64)
				return &tracer{failAt, session.Options["mode"]}, err
			},
		})
	}
	os.Exit(m.Run())
}

type tracer struct {
	failAt uint64
	mode   string
}

func (t *tracer) Fork() sdk.Worker                   { return t }
func (*tracer) Merge(*sdk.Output) error              { return nil }
func (*tracer) Finish(sdk.Ending, *sdk.Output) error { return nil }

func (t *tracer) Handle(e *sdk.Event, out *sdk.Output) error {
	if t.mode == "quiet" {
		return nil
	}
	tx := e.Transaction
	switch e.Kind {
	case sdk.KindBegin:
		fmt.Fprint(out, "begin", word(tx.Implicit, "implicit"), word(tx.CutStart, "cut"), word(tx.Outside, "outside"), word(len(tx.XA) > 0, string(tx.XA)))
	case sdk.KindRows:
		fmt.Fprint(out, e.Rows.Operation, " ", e.Rows.Table.Name)
	case sdk.KindStatement:
		fmt.Fprint(out, strings.Fields(string(e.Statement.SQL))[0], word(e.Statement.Marker, "marker"))
	case sdk.KindContext, sdk.KindIncident:
		fmt.Fprint(out, e.Raw.Type)
	case sdk.KindEnd:
		outcomes := []string{"unfinished", "committed", "rolled-back", "prepared", "xa-committed", "xa-rolled-back", "stopped"}
		fmt.Fprint(out, outcomes[tx.Outcome], word(tx.Filtered, "filtered"))
	}
	if t.mode == "long" {
		fmt.Fprintf(out, " | %s %d #%d", e.Log.Name, e.Position, tx.Number)
		if e.Rows != nil {
			fmt.Fprintf(out, " %s %d %v", e.Rows.Table.Source, len(e.Rows.Query), e.Raw.ChecksumMatches())
			fmt.Fprint(out, word(e.Rows.NewQuery, "new"))
		}
	}
	if e.Position == t.failAt {
		return fmt.Errorf("not %d", e.Position)
	}
	_, err := fmt.Fprintln(out)
	return err
}

func word(set bool, text string) string {
	if set {
		return " " + text
	}
	return ""
}

// versioned names the version in each definition's Source.
type versioned struct{ version uint64 }

func (v *versioned) Version() uint64 { return v.version }

func (v *versioned) Resolve(m *decode.TableMap) *sdk.Table {
	return &sdk.Table{Database: m.Database, Name: m.Table, Columns: make([]sdk.Column, len(m.Columns)), Source: fmt.Sprint("v", v.version)}
}

// trial is a run of the tracer.
type trial struct {
	*testing.T
	run      *Run
	tables   versioned
	output   bytes.Buffer
	position uint64
}

func startTracer(t *testing.T, wrapper ...string) *Plugin {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(TimeoutVariable, "5m")
	line := append(wrapper, self)
	plugin, err := Start(Command{Name: "trace", Path: line[0], Args: line[1:]})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plugin.Close)
	return plugin
}

func newTrial(t *testing.T, plugin *Plugin, options ...string) *trial {
	t.Helper()
	tr := &trial{T: t}
	var err error
	if tr.run, err = plugin.Open(Settings{Options: options, Tables: &tr.tables, Output: &tr.output, Warn: func(w string) { t.Error(w) }}); err != nil {
		t.Fatal(err)
	}
	return tr
}

// feed passes an event on at the next position, which counts events after the format's.
func (tr *trial) feed(event *decode.Event, verdict Verdict) error {
	if tr.position++; event.Type == decode.FormatEvent {
		tr.position = 4
	}
	return tr.run.Event(&Item{Event: event, Start: tr.position, End: tr.position + 1, Verdict: verdict})
}

func (tr *trial) feedAll(events ...decode.Event) {
	tr.Helper()
	for i := range events {
		if err := tr.feed(&events[i], Selected); err != nil {
			tr.Fatal(err)
		}
	}
}

func (tr *trial) finish(reason sdk.Reason) []string {
	tr.Helper()
	if err := tr.run.Finish(sdk.Ending{Reason: reason}); err != nil {
		tr.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(tr.output.String(), "\n"), "\n")
}

// library has events from real logs under short names. Of several with one name it keeps the first.
func library(t *testing.T) map[string]decode.Event {
	t.Helper()
	events := make(map[string]decode.Event)
	for _, path := range []string{"../sdk/sdktest/samples/changes.binlog", "../sdk/sdktest/samples/oddities.binlog", "../../compat-tests/testdata/incident-8.4.binlog"} {
		log, err := os.ReadFile(filepath.FromSlash(path))
		if err != nil {
			t.Fatal(err)
		}
		tables := make(map[uint64]string)
		for event, err := range decode.Events(log) {
			if err != nil {
				t.Fatal(err)
			}
			if name := shortName(&event, tables); events[name].Raw == nil {
				events[name] = event
			}
		}
	}
	return events
}

func shortName(event *decode.Event, tables map[uint64]string) string {
	switch {
	case event.Type == decode.TableMapEvent:
		id, _, table, _ := event.TableName()
		tables[id] = string(table)
		return "map-" + tables[id]
	case event.Type.IsRows():
		rows, _ := event.Rows()
		return "rows-" + tables[rows.TableID]
	case event.Type == decode.QueryEvent:
		query, _ := event.Query()
		words := strings.Fields(string(query.SQL))
		if words[0] == "XA" {
			return "XA-" + words[1]
		}
		return words[0]
	default:
		return cmp.Or(map[decode.EventType]string{decode.FormatEvent: "format", decode.RowsQueryEvent: "query"}[event.Type], event.Type.String())
	}
}

// edited returns a copy of the event with its body changed.
func edited(event decode.Event, edit func(body []byte) []byte) decode.Event {
	raw := append(bytes.Clone(event.Raw[:decode.HeaderSize]), edit(bytes.Clone(event.Body()))...)
	event.Raw = append(raw, make([]byte, decode.ChecksumSize)...)
	event.Seal()
	return event
}
