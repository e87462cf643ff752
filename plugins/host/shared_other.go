//go:build !linux

package host

func newSharedMemory() *sharedMemory { return nil }
