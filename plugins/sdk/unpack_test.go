package sdk

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/internal/wire"
)

// sampleBatch has a transaction with the first rows event of a real log.
func sampleBatch(t testing.TB) batch {
	content, err := os.ReadFile("sdktest/samples/changes.binlog")
	if err != nil {
		t.Fatal(err)
	}
	var b batch
	add := func(kind wire.Kind, payload []byte) {
		b.records = append(wire.AppendHeader(b.records, kind, 0, &wire.Place{Position: 7}, len(payload)), payload...)
	}
	for event := range decode.Events(content) {
		switch {
		case event.Type == decode.FormatEvent:
			b.log = &Log{Name: "sample", Format: event.Format}
			add(wire.KindBegin, (&wire.Begin{GTID: []byte("0-1-2"), CommitTime: 1}).Append(nil))
		case event.Type == decode.QueryEvent:
			add(wire.KindStatement, event.Raw)
		case event.Type == decode.TableMapEvent:
			parsed, _ := event.TableMap()
			b.maps = []mappedTable{{table: &Table{Database: "d", Name: "t", Columns: make([]Column, len(parsed.Columns))}, parsed: parsed}}
		case event.Type.IsRows():
			add(wire.KindRows, append(binary.LittleEndian.AppendUint32(nil, 0), event.Raw...))
			add(wire.KindEnd, make([]byte, wire.EndSize))
			return b
		}
	}
	t.Fatal("the sample has no rows")
	return b
}

type rowCounter struct {
	serialWorker
	rows   int
	values bool
}

func (c *rowCounter) Handle(event *Event, _ *Output) (err error) {
	for event.Rows != nil && err == nil && event.Rows.Next() {
		if c.rows++; c.values {
			_, _, err = event.Rows.Values()
		}
	}
	return err
}

func TestUnpackingDoesNotAllocate(t *testing.T) {
	b, events, counter, out := sampleBatch(t), &unpacker{location: time.UTC}, &rowCounter{}, &Output{limit: 1}
	count := testing.AllocsPerRun(9, func() {
		if err := events.run(&b, counter, out); err != nil {
			t.Fatal(err)
		}
	})
	if count > 0 || counter.rows != 20 {
		t.Errorf("%v allocations a batch, and %d rows", count, counter.rows)
	}
}

func TestMalformedRowsFailEvenIfTheHandlerDoesNotAsk(t *testing.T) {
	b := sampleBatch(t)
	b.maps[0].parsed.Columns = b.maps[0].parsed.Columns[1:]
	err := (&unpacker{location: time.UTC}).run(&b, &rowCounter{}, &Output{limit: 1})
	if err == nil || !strings.Contains(err.Error(), "sample at 7: the rows of d.t do not fit") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	seed := sampleBatch(f)
	f.Add(seed.records)
	f.Fuzz(func(_ *testing.T, records []byte) {
		b := seed
		b.records = records
		_ = (&unpacker{location: time.UTC}).run(&b, &rowCounter{values: true}, &Output{limit: 1}) // any error will do, but no panic
	})
}
