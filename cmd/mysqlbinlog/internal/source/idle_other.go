//go:build !unix

package source

import "os"

func wouldBlock(*os.File) bool { return false }
