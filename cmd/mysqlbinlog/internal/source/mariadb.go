package source

import (
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

// unpack replaces one of MariaDB's compressed events with the plain one, so
// that no later stage has to know of them. It reports whether the event is valid.
func (in *Intake) unpack(item *flow.Item) bool {
	if item.Type.Inflated() == 0 {
		return true
	}
	plain, err := item.Inflate(in.inflated)
	if err != nil {
		return false
	}
	item.Stored, item.Event, item.Origin, in.inflated = item.Raw, plain, script.Origin{}, plain.Raw
	return true
}
