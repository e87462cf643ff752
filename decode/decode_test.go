package decode_test

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/samples"
)

func TestSampleEventsAreSound(t *testing.T) {
	for event := range samples.Events(t) {
		if err := event.Validate(); err != nil || !event.ChecksumMatches() {
			t.Fatalf("%v at %d: %v, or a bad checksum", event.Type, event.EndPosition, err)
		}
		if !bytes.HasPrefix(event.Raw, event.Append(nil)) {
			t.Fatalf("%v at %d: the header does not read back", event.Type, event.EndPosition)
		}
	}
}

func TestCutEventsNeverPanic(t *testing.T) {
	seen, refused := map[decode.EventType]bool{}, 0
	for event := range samples.Events(t) {
		if seen[event.Type] || len(event.Raw) > 2000 {
			continue
		}
		seen[event.Type] = true
		for size := range len(event.Raw) {
			if cut, err := decode.NewEvent(event.Raw[:size:size], event.Format); err != nil || cut.Validate() != nil {
				refused++
			}
		}
	}
	if len(seen) < 20 || refused < len(seen)*decode.HeaderSize {
		t.Fatalf("%d types, %d cuts refused", len(seen), refused)
	}
}

func TestDecimal(t *testing.T) {
	for _, c := range []struct {
		stored           string
		precision, scale int
		want             string
	}{
		{"810dfb38d204d2", 14, 4, "1234567890.1234"},
		{"7ef204c72dfb2d", 14, 4, "-1234567890.1234"},
		{"800001", 5, 5, "0.00001"},
		{"80000000", 9, 0, "0"},
		{"bb9aca00", 9, 0, ""}, // a group of ten digits
		{"80", 9, 0, ""},
	} {
		stored, _ := hex.DecodeString(c.stored)
		if got, valid := decode.AppendDecimal(nil, stored, c.precision, c.scale); string(got) != c.want || valid != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", c.stored, got, valid, c.want)
		}
	}
}

func TestReadingRowsDoesNotAllocate(t *testing.T) {
	var tables decode.TableMaps
	for event, table := range samples.Events(t) {
		var read func()
		switch {
		case event.Type == decode.TableMapEvent:
			read = func() { _, _ = tables.Add(&event) }
		case table != nil:
			cells := make([]decode.Cell, len(table.Columns))
			read = func() {
				rows, _ := event.Rows()
				for reader := rows.Reader(table); reader.More(); {
					_ = reader.Next(cells, cells)
				}
			}
		case event.Type == decode.QueryEvent || event.Type == decode.GTIDEvent || event.Type == decode.XidEvent:
			read = func() { _ = event.Validate() }
		default:
			continue
		}
		if allocations := testing.AllocsPerRun(3, read); allocations > 0 {
			t.Fatalf("%v at %d: %v allocations", event.Type, event.EndPosition, allocations)
		}
	}
}
