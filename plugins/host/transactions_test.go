package host

import (
	"errors"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

const (
	kept     = "X'6b657074',X'',1"
	prepared = "Gtid XA-START map-files rows-files XA-END XA_prepare"
)

// all gives each of the events the same verdict: < before the range, > after it, - filtered, * a marker.
func all(verdict, events string) string {
	return " " + verdict + strings.ReplaceAll(events, " ", " "+verdict) + " "
}

func TestTransactions(t *testing.T) {
	events := library(t)
	relay := events["format"]
	relay.Flags |= decode.FlagRelayLog
	repeated := events["format"]
	repeated.EndPosition = 0
	events["relay-format"], events["repeated-format"] = relay, repeated
	verdicts := map[byte]Verdict{'<': BeforeRange, '>': AfterRange, '-': Filtered, '*': Marker}
	for _, c := range []struct{ name, events, want string }{
		{"whole", "Gtid BEGIN map-files rows-files Xid", "begin, insert files, committed"},
		{"without GTIDs", "BEGIN map-files rows-files COMMIT CREATE", "begin, insert files, committed, begin implicit, CREATE, committed"},
		{"empty", "Gtid BEGIN COMMIT", "begin, committed"},
		{"marker", "Gtid *CREATE", "begin implicit, CREATE marker, committed"},
		{"statement", "Gtid BEGIN Intvar INSERT COMMIT", "begin, Intvar, INSERT, committed"},
		{"filtered statement", "Gtid BEGIN SAVEPOINT Intvar -INSERT INSERT COMMIT", "begin, SAVEPOINT, INSERT, committed filtered"},
		{"partly filtered", "Gtid BEGIN -map-kinds -rows-kinds map-files rows-files Xid", "begin, insert files, committed filtered"},
		{"wholly filtered", "Gtid BEGIN -map-kinds -rows-kinds Xid Gtid -CREATE", ""},
		{"filtered apart from a savepoint", "Gtid BEGIN -map-kinds -rows-kinds SAVEPOINT Xid", ""},
		{"savepoint before the first change", "Gtid BEGIN SAVEPOINT map-files rows-files Xid", "begin, SAVEPOINT, insert files, committed"},
		{"filtered savepoint", "Gtid BEGIN map-files rows-files -SAVEPOINT Xid", "begin, insert files, SAVEPOINT, committed"},
		{"filtered incident", "Gtid -Incident", "begin implicit, Incident, committed"},
		{"start before the first change", "<Gtid <BEGIN <map-files rows-files Xid", "begin, insert files, committed"},
		{"start after a change", "<Gtid <BEGIN <map-kinds <rows-kinds map-files rows-files Xid", "begin cut, insert files, committed"},
		{"start unseen", "map-files rows-files Xid", "begin cut, insert files, committed"},
		{"start at the commit", "<Gtid <BEGIN <map-files <rows-files Xid", ""},
		{"stop inside", "Gtid BEGIN map-files rows-files >Xid >Gtid >CREATE", "begin, insert files, stopped"},
		{"cut at the end", "Gtid BEGIN map-files rows-files", "begin, insert files, unfinished"},
		{"cut by a crash", "BEGIN map-files rows-files format CREATE", "begin, insert files, unfinished, begin implicit, CREATE, committed"},
		{"cut by the next", "Gtid BEGIN map-files rows-files Gtid BEGIN COMMIT", "begin, insert files, unfinished, begin, committed"},
		{"across relay logs", "Gtid BEGIN map-files relay-format repeated-format rows-files Xid", "begin, insert files, committed"},
		{"XA", prepared + " Gtid XA-COMMIT", "begin " + kept + ", insert files, prepared, begin implicit " + kept + ", xa-committed"},
		{"XA settled after the range", prepared + " >Gtid >XA-COMMIT", "begin " + kept + ", insert files, prepared, begin implicit outside " + kept + ", xa-committed"},
		{"XA prepared before the range", all("<", prepared) + "Gtid XA-COMMIT", "begin implicit cut " + kept + ", xa-committed"},
		{"XA prepared under an excluded GTID", all("-", prepared) + "Gtid XA-COMMIT", "begin implicit cut " + kept + ", xa-committed"},
		{"XA on a filtered table", "Gtid XA-START -map-files -rows-files XA-END XA_prepare Gtid XA-COMMIT", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := newTrial(t, startTracer(t))
			tr.feedAll(events["format"])
			for _, name := range strings.Fields(c.events) {
				verdict, marked := verdicts[name[0]]
				if marked {
					name = name[1:]
				}
				event, found := events[name]
				if !found {
					t.Fatalf("no event %q", name)
				}
				if err := tr.feed(&event, verdict); err != nil {
					t.Fatal(err)
				}
			}
			if got := strings.Join(tr.finish(sdk.EndOfInput), ", "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAwaitsOnlyTheXAThatThePluginHas(t *testing.T) {
	events := library(t)
	tr := newTrial(t, startTracer(t))
	for _, name := range strings.Fields("format " + prepared + " Gtid XA-ROLLBACK Gtid XA-COMMIT") {
		tr.feedAll(events[name])
		if want, checked := map[string]bool{"XA-END": false, "XA_prepare": true, "XA-ROLLBACK": true, "XA-COMMIT": false}[name]; checked && tr.run.AwaitsXA() != want {
			t.Errorf("after %s AwaitsXA is %v", name, !want)
		}
	}
}

func TestEventsThatCannotBePassedOn(t *testing.T) {
	events := library(t)
	unknown := events["Xid"]
	unknown.Type = 99
	for want, event := range map[string]decode.Event{"table map for these rows": events["rows-files"], "type is unknown": unknown} {
		tr := newTrial(t, startTracer(t))
		tr.feedAll(events["format"])
		err := tr.feed(&event, Selected)
		if _, located := errors.AsType[*EventError](err); !located || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
