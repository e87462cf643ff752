//go:build !linux

package app

import "os"

func widenPipe(*os.File) {}
