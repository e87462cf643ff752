package jsonb_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/samples"
	"github.com/mysqlbinlog/mysqlbinlog/decode/jsonb"
)

func text(document []byte) ([]byte, error) {
	value, err := jsonb.Parse(document)
	if err != nil {
		return nil, err
	}
	return value.AppendText(nil)
}

// nested is depth arrays, each of which has the next as every one of its elements.
func nested(depth, elements int) []byte {
	const smallArray = 2
	array := []byte{0, 0, 4, 0}
	for range depth - 1 {
		header := 4 + 3*elements
		outer := binary.LittleEndian.AppendUint16(nil, uint16(elements))
		outer = binary.LittleEndian.AppendUint16(outer, uint16(header+len(array)))
		for range elements {
			outer = binary.LittleEndian.AppendUint16(append(outer, smallArray), uint16(header))
		}
		array = append(outer, array...)
	}
	return append([]byte{smallArray}, array...)
}

func TestLimits(t *testing.T) {
	if got, err := text(nested(jsonb.MaxDepth, 1)); err != nil || len(got) != 2*jsonb.MaxDepth {
		t.Errorf("the deepest document that a server allows: %q, %v", got, err)
	}
	if _, err := text(nested(jsonb.MaxDepth+1, 1)); !errors.Is(err, jsonb.ErrTooDeep) {
		t.Errorf("one level more: %v", err)
	}
	if _, err := text(nested(60, 3)); !errors.Is(err, jsonb.ErrMalformed) {
		t.Errorf("a document whose text would have 3^59 parts: %v", err)
	}
}

func FuzzText(f *testing.F) {
	for col, cell := range samples.Cells(f) {
		if col.Type == decode.TypeJSON && cell.State == decode.Present && len(cell.Value) < 500 {
			f.Add(cell.Value)
		}
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		if got, err := text(document); err == nil && !json.Valid(got) {
			t.Fatalf("%q is not JSON", got)
		}
	})
}

func FuzzChanges(f *testing.F) {
	for _, cell := range samples.Cells(f) {
		if cell.State == decode.JSONChanges {
			f.Add(cell.Value)
		}
	}
	f.Fuzz(func(t *testing.T, cell []byte) {
		changes, _ := jsonb.Changes(nil, cell)
		for _, change := range changes {
			if change.Operation > jsonb.Remove || change.Operation == jsonb.Remove && change.Document != nil {
				t.Fatalf("%+v", change)
			}
		}
	})
}
