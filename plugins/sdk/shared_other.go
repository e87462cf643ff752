//go:build !linux

package sdk

import "github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"

func mapShared(*pluginv1.SharedMemory) *sharedMemory { return nil }
