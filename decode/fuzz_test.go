package decode_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/samples"
)

// eventOf wraps a body in a header, in a format that knows every type.
func eventOf(t *testing.T, eventType decode.EventType, body []byte) decode.Event {
	format := decode.InitialFormat()
	format.PostHeaderLengths = append(format.PostHeaderLengths, make([]byte, 200)...)
	copy(format.PostHeaderLengths[decode.CompressedQueryEvent-1:], []byte{13, 8, 8, 8, 10, 10, 10})
	header := decode.Header{Type: eventType, Size: uint32(decode.HeaderSize + len(body))}
	event, err := decode.NewEvent(append(header.Append(nil), body...), format)
	if err != nil {
		t.Skip("not a format event")
	}
	return event
}

// FuzzEvent reaches the parser of every event type.
func FuzzEvent(f *testing.F) {
	seeds := map[decode.EventType]int{}
	for event := range samples.Events(f) {
		if seeds[event.Type]++; seeds[event.Type] <= 4 && len(event.Raw) < 2000 {
			f.Add(uint8(event.Type), event.Body())
		}
	}
	f.Fuzz(func(t *testing.T, eventType uint8, body []byte) {
		event := eventOf(t, decode.EventType(eventType), body)
		invalid := event.Validate() != nil
		if set, err := event.PreviousGTIDs(); err == nil {
			_ = set.String()
		}
		if plain, err := event.Inflate(nil); err == nil && plain.Type != event.Type.Inflated() {
			t.Fatalf("inflated to %v", plain.Type)
		}
		if invalid || event.Type != decode.QueryEvent && event.Type != decode.TableMapEvent {
			return
		}
		renamed, err := event.WithDatabase(nil, "other")
		if err != nil || renamed.Validate() != nil {
			t.Fatalf("a valid event does not survive a new database: %v", err)
		}
	})
}

// FuzzRows reads images by a table map, and every value in them by its type.
func FuzzRows(f *testing.F) {
	var tableMap []byte
	for event, table := range samples.Events(f) {
		if event.Type == decode.TableMapEvent {
			tableMap = event.Body()
		} else if table != nil && len(event.Raw) < 2000 && event.EndPosition%4 == 0 {
			f.Add(tableMap, uint8(event.Type), event.Body())
		}
	}
	f.Fuzz(func(t *testing.T, tableMap []byte, eventType uint8, body []byte) {
		mapEvent, rowsEvent := eventOf(t, decode.TableMapEvent, tableMap), eventOf(t, decode.EventType(eventType), body)
		table, mapErr := mapEvent.TableMap()
		rows, rowsErr := rowsEvent.Rows()
		if mapErr != nil || rowsErr != nil {
			return
		}
		width := len(table.Columns)
		cells := make([]decode.Cell, 2*width)
		for reader := rows.Reader(table); reader.More() && reader.Next(cells[:width], cells[width:]) == nil; {
			for i, cell := range cells {
				if cell.State == decode.Present {
					readValue(t, &table.Columns[i%width], cell.Value)
				}
			}
		}
	})
}

func readValue(t *testing.T, col *decode.Column, value []byte) {
	if again, rest, ok := col.Cut(col.AppendValue(nil, value)); !ok || len(rest) > 0 || !bytes.Equal(again, value) {
		t.Fatalf("type %d: %x does not survive AppendValue and Cut", col.Type, value)
	}
	switch col.Type {
	case decode.TypeDecimal:
		decode.AppendDecimal(nil, value, col.Length, col.Scale)
	case decode.TypeTimestamp, decode.TypeTimestamp2:
		col.Timestamp(value)
	case decode.TypeFloat:
		decode.Float(value)
	case decode.TypeDouble:
		decode.Double(value)
	case decode.TypeYear:
		decode.Year(value)
	case decode.TypeDate, decode.TypeNewDate, decode.TypeTime, decode.TypeTime2, decode.TypeDatetime, decode.TypeDatetime2:
		temporal := col.Temporal(value)
		temporal.AppendDatetime(nil, col.Scale)
	default:
	}
}

// FuzzEvents checks the framing of whole logs.
func FuzzEvents(f *testing.F) {
	for _, path := range samples.Paths(f) {
		log, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(log[:min(len(log), 600)])
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		size := len(decode.Magic)
		for event, err := range decode.Events(log) {
			if err != nil {
				return
			}
			event.ChecksumMatches()
			_ = event.Validate()
			size += len(event.Raw)
		}
		if size != len(log) {
			t.Fatalf("events cover %d of %d bytes, with no error", size, len(log))
		}
	})
}
