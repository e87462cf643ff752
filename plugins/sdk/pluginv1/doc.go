// Package pluginv1 is the code generated from plugin.proto, version 1 of the
// protocol. Plugins written with package sdk do not need it.
package pluginv1

//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative plugin.proto
//go:generate protoc --python_out=../../examples/python --pyi_out=../../examples/python plugin.proto
