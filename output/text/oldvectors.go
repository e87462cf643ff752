package text

import (
	"bytes"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

const (
	unassignedType        = 241
	vectorDimensionsField = 13
)

func hasVector(table *decode.TableMap) bool {
	for i := range table.Columns {
		if table.Columns[i].Type == decode.TypeVector {
			return true
		}
	}
	return false
}

// withoutVectors reads a table map as the tools before MySQL 9.0 do. They give
// a VECTOR no parameters, which shifts those of later columns, and they take
// its dimensions for further fields of the optional metadata: oddities that show in what they print.
func withoutVectors(record *script.Record) *decode.TableMap {
	table := record.Table
	if !hasVector(table) {
		return table
	}
	event := record.Event
	event.Raw = bytes.Clone(event.Raw)
	const idAndFlags, aroundNames = 8, 4
	types, rest := cutSized(event.Body()[idAndFlags+len(table.Database)+len(table.Table)+aroundNames:])
	copy(types, bytes.ReplaceAll(types, []byte{byte(decode.TypeVector)}, []byte{unassignedType}))
	_, rest = cutSized(rest)
	for rest = rest[min(len(rest), (len(types)+7)/8):]; len(rest) > 0; _, rest = cutSized(rest[1:]) {
		if rest[0] == vectorDimensionsField {
			clear(rest[1:min(2, len(rest))])
		}
	}
	misread, err := event.TableMap()
	if err != nil {
		return table
	}
	for i := range misread.Columns {
		if table.Columns[i].Type == decode.TypeVector {
			misread.Columns[i].Type = decode.TypeVector
		}
	}
	return misread
}

// cutSized splits off a field with a packed length; both parts are empty if it is cut.
func cutSized(data []byte) (field, rest []byte) {
	size, width := uint64(0), 1
	if len(data) > 2 && data[0] == 252 {
		size, width = decode.Uint(data[1:3]), 3
	} else if len(data) > 0 {
		size = uint64(data[0])
	}
	if uint64(width)+size > uint64(len(data)) {
		return nil, nil
	}
	return data[width:][:size], data[width:][size:]
}
