package options

import (
	"os"
	"unsafe"
)

// hideArgument overwrites the last n bytes of a process argument, so that the
// process list shows one x for a password of any length. On Linux the strings
// of os.Args are the very memory that /proc/PID/cmdline reads.
func hideArgument(arg string, n int) {
	if n == 0 || n > len(arg) {
		return
	}
	for _, own := range os.Args {
		if unsafe.StringData(own) == unsafe.StringData(arg) {
			secret := unsafe.Slice(unsafe.StringData(arg), len(arg))[len(arg)-n:]
			clear(secret)
			secret[0] = 'x'
		}
	}
}
