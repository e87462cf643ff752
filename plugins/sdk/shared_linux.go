package sdk

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

const (
	memoryDescriptor    = 3
	vacanciesDescriptor = 4
)

// mapShared declines an offer whose descriptors did not arrive, as when a
// wrapper such as sudo has closed them.
func mapShared(offer *pluginv1.SharedMemory) *sharedMemory {
	size, slotSize := int(offer.GetSize()), int(offer.GetOutputSlotSize())
	slotsSize := slotSize * int(offer.GetOutputSlots())
	var file, pipe unix.Stat_t
	if slotsSize <= 0 || slotsSize > size ||
		unix.Fstat(memoryDescriptor, &file) != nil || file.Size != int64(size) ||
		unix.Fstat(vacanciesDescriptor, &pipe) != nil || pipe.Mode&unix.S_IFMT != unix.S_IFIFO {
		return nil
	}
	memory, err := unix.Mmap(memoryDescriptor, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil || !bytes.HasPrefix(memory, offer.GetToken()) {
		return nil
	}
	unix.CloseOnExec(memoryDescriptor)
	unix.CloseOnExec(vacanciesDescriptor)
	return &sharedMemory{memory: memory, slots: memory[size-slotsSize:], slotSize: slotSize, vacancies: os.NewFile(vacanciesDescriptor, "vacancies")}
}
