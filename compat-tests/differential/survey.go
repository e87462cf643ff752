package differential

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Event is where an event lies and what its header says. The tests find this
// out without package decode, which is what they test.
type Event struct {
	Offset         int
	Time, ServerID uint32
	Type           byte
	Body           []byte
}

// The event types that choosing a case depends on.
const (
	tableMapEvent      = 19
	writeRowsV1Event   = 23
	deleteRowsV1Event  = 25
	gtidEvent          = 33
	partialUpdateEvent = 39
	payloadEvent       = 40
	taggedGTIDEvent    = 42
)

const headerSize = 19

// Events are a log's whole events, up to the first that is not.
func Events(log []byte) []Event {
	var events []Event
	for at := 4; at+headerSize <= len(log); {
		size := int(binary.LittleEndian.Uint32(log[at+9:]))
		if size < headerSize || size > len(log)-at {
			break
		}
		events = append(events, Event{
			Offset: at, Type: log[at+4], Body: log[at+headerSize : at+size],
			Time: binary.LittleEndian.Uint32(log[at:]), ServerID: binary.LittleEndian.Uint32(log[at+5:]),
		})
		at += size
	}
	return events
}

func (e Event) database() (string, bool) {
	if e.Type != tableMapEvent || len(e.Body) < 9 {
		return "", false
	}
	name, _, ok := bytes.Cut(e.Body[9:], []byte{0})
	return string(name), ok
}

func (e Event) gtid() (uuid string, number uint64, ok bool) {
	if e.Type != gtidEvent || len(e.Body) < 25 {
		return "", 0, false
	}
	id := e.Body[1:17]
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), binary.LittleEndian.Uint64(e.Body[17:]), true
}

// Readers are the releases of mysqlbinlog that know every event in these logs.
// From 8.4 on they refuse v1 row events, which we print on purpose.
func Readers(t harness.T, paths ...string) []harness.Version {
	t.Helper()
	var v1Rows, since80, since84 bool
	for _, input := range Inputs(paths...) {
		for _, event := range Events(input.Bytes(t)) {
			v1Rows = v1Rows || event.Type >= writeRowsV1Event && event.Type <= deleteRowsV1Event
			since80 = since80 || event.Type == payloadEvent || event.Type == partialUpdateEvent
			since84 = since84 || event.Type == taggedGTIDEvent
		}
	}
	return slices.DeleteFunc(harness.References(), func(v harness.Version) bool {
		return v1Rows && v.AtLeast(harness.MySQL84) || since80 && !v.AtLeast(harness.MySQL80) || since84 && !v.AtLeast(harness.MySQL84)
	})
}
