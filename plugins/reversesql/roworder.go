package reversesql

import (
	"hash/maphash"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// rowOrder finds the updates that must not share an event with those before.
// Without a primary key, MySQL applies an event's rows in the table's order.
// Unique values then collide, and a row that is updated twice silently keeps
// the first update's TEXT, BLOB or VECTOR. An event for each row would be safe
// too, but scans such a table once a row.
type rowOrder struct {
	hash maphash.Hash
	// results are the hashes of the rows that the event's updates left.
	results map[uint64]struct{}
}

// matters takes the next update, whose after image has been completed.
func (o *rowOrder) matters(rows *sdk.Rows, t *table) bool {
	changed := func(i int) bool { return !sameCell(rows.Before[i], rows.After[i]) }
	_, matters := o.results[o.sum(rows.Before, rows.Logged.Before)]
	return matters || slices.ContainsFunc(t.definition.Keys, func(key sdk.Key) bool { return slices.ContainsFunc(key.Columns, changed) })
}

// add notes that the event holds this row.
func (o *rowOrder) add(rows *sdk.Rows) {
	if o.results == nil {
		o.results = make(map[uint64]struct{})
	}
	o.results[o.sum(rows.After, rows.Logged.Before)] = struct{}{}
}

func (o *rowOrder) reset() { clear(o.results) }

// sum may be equal for different rows, which only costs an event more.
func (o *rowOrder) sum(row []decode.Cell, columns decode.Bitmap) uint64 {
	o.hash.Reset()
	for i, cell := range row {
		if columns.Has(i) && cell.State == decode.Present {
			_, _ = o.hash.Write(cell.Value)
		}
	}
	return o.hash.Sum64()
}
