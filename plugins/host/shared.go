package host

import (
	"crypto/rand"
	"os"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

// The layout of the shared memory: a slot for each open request, then the slots
// for output. A page costs nothing until it is used.
const (
	inputSlotSize  = 4 * batchSize
	outputSlots    = 6
	outputSlotSize = 2 << 20
	outputStart    = maxOpenRequests * inputSlotSize
	sharedSize     = outputStart + outputSlots*outputSlotSize
)

// sharedMemory is the host's side of a pluginv1.SharedMemory. Through gRPC alone,
// moving the bytes costs more than decoding and formatting them.
type sharedMemory struct {
	memory    []byte
	vacancies *os.File
	// inherited are the plugin's descriptors 3 and 4.
	inherited             []*os.File
	nextInput, nextOutput int
}

func (m *sharedMemory) offer() *pluginv1.SharedMemory {
	token := []byte(rand.Text())
	copy(m.memory, token)
	m.vacate(outputSlots)
	return &pluginv1.SharedMemory{Size: sharedSize, Token: token, OutputSlots: outputSlots, OutputSlotSize: outputSlotSize}
}

// put moves a batch's records into the next slot, if they fit. That slot is
// free, since there are no more open requests than slots.
func (m *sharedMemory) put(batch *pluginv1.Packed) {
	if records := batch.GetRecords(); len(records) <= inputSlotSize {
		offset := m.nextInput * inputSlotSize
		m.nextInput = (m.nextInput + 1) % maxOpenRequests
		batch.Records, batch.SharedOffset, batch.SharedSize = nil, uint32(offset), uint32(copy(m.memory[offset:], records))
	}
}

// take returns the next slot's output, which stays until vacate.
func (m *sharedMemory) take(size int) []byte {
	offset := outputStart + m.nextOutput*outputSlotSize
	m.nextOutput = (m.nextOutput + 1) % outputSlots
	return m.memory[offset:][:size]
}

func (m *sharedMemory) vacate(slots int) {
	_, _ = m.vacancies.Write(make([]byte, slots)) // cannot fail while we hold both ends
}

// close leaves the memory mapped: a write to a stalled reader may still be using it.
func (m *sharedMemory) close() {
	if m != nil {
		for _, file := range append(m.inherited, m.vacancies) {
			_ = file.Close()
		}
	}
}
