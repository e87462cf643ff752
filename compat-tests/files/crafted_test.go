package files

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// No server here writes these events to a file, so each is put into a real log.
func TestCraftedEvents(t *testing.T) {
	const ignorable = 0x80
	// The sizes of the UUID, the thread, a flag, the sizes of the snapshot and of two sets; then those.
	context := "\x24" + "\x09\x00\x00\x00" + "\x01" + "\x08\x00\x00\x00" + "\x01\x00\x00\x00" + "\x00\x00\x00\x00" +
		harness.FixedUUID + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x04\x00hash"
	tally := newTally(t)
	for name, event := range map[string]craftedEvent{
		"unknown":             {kind: 100, body: "from the future"},
		"unknown ignorable":   {kind: 100, flags: ignorable, body: "from the future"},
		"ignorable":           {kind: 28, flags: ignorable},
		"heartbeat":           {kind: 27, body: "binlog.000001"},
		"transaction context": {kind: 36, flags: ignorable, body: context},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inputs := differential.Inputs(tempFile(t, event.beforeLastOf(fixture(t, "xa-5.7.2.binlog"))))
			for _, version := range harness.References() {
				for _, options := range [][]string{nil, {"--force-read", "--hexdump"}, {"--force-read", "--short-form"}} {
					tally.Compare(t, differential.Case{Version: version, Options: options, Inputs: inputs})
				}
			}
		})
	}
}

type craftedEvent struct {
	kind  byte
	flags uint16
	body  string
}

func (e craftedEvent) beforeLastOf(log []byte) []byte {
	events := differential.Events(log)
	last, size := events[len(events)-1], 19+len(e.body)+crc32.Size
	order := binary.LittleEndian
	event := append(order.AppendUint32(nil, last.Time), e.kind)
	event = order.AppendUint32(event, last.ServerID)
	event = order.AppendUint32(event, uint32(size))
	event = order.AppendUint32(event, uint32(last.Offset+size))
	event = append(order.AppendUint16(event, e.flags), e.body...)
	event = order.AppendUint32(event, crc32.ChecksumIEEE(event))
	return slices.Concat(log[:last.Offset], event, log[last.Offset:])
}
