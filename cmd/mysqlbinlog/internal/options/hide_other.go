//go:build !linux

package options

// hideArgument does nothing: only on Linux are os.Args what the process list shows.
func hideArgument(string, int) {}
