package jsonb

import "github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"

// Operation is what a Change does at its path.
type Operation uint8

// The operations. Insert adds a member, or an element before the one at the path.
const (
	Replace Operation = iota
	Insert
	Remove
)

// Change is one step of a partial update.
//
//	operation 1 | length packed | path [| length packed | document]
type Change struct {
	Operation Operation
	// Path is a JSON path without wildcards, such as $.a[2].
	Path []byte
	// Document is the new value, for Parse; a Remove has none.
	Document []byte
}

// Changes appends to dst the steps in a cell whose state is decode.JSONChanges.
func Changes(dst []Change, cell []byte) ([]Change, error) {
	for c := cursor.New(cell); c.Len() > 0; {
		change := Change{Operation: Operation(c.Uint8()), Path: c.PackedBytes()}
		if change.Operation > Remove {
			return dst, ErrMalformed
		}
		if c.Failed() {
			return dst, ErrCutPath
		}
		if change.Operation != Remove {
			if change.Document = c.PackedBytes(); c.Failed() {
				return dst, ErrCutDocument
			}
		}
		dst = append(dst, change)
	}
	return dst, nil
}
