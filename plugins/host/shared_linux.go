package host

import (
	"os"

	"golang.org/x/sys/unix"
)

// newSharedMemory returns nil where a sandbox forbids it; gRPC then carries everything.
func newSharedMemory() *sharedMemory {
	descriptor, err := unix.MemfdCreate("mysqlbinlog", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(descriptor), "shared memory")
	waiting, vacancies, err := os.Pipe()
	m := &sharedMemory{vacancies: vacancies, inherited: []*os.File{file, waiting}}
	if err == nil {
		err = file.Truncate(sharedSize)
	}
	if err == nil {
		// A plugin that shrank the memory would crash the host.
		_, err = unix.FcntlInt(uintptr(descriptor), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK)
	}
	if err == nil {
		m.memory, err = unix.Mmap(descriptor, 0, sharedSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		m.close()
		return nil
	}
	return m
}
