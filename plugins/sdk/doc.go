// Package sdk is all that is needed to write an output format for mysqlbinlog.
//
// A plugin is a program named mysqlbinlog-NAME whose main function passes a
// [Format] to [Serve]. The host reads and selects the events, resolves table
// definitions and writes the output; the plugin's [Handler] turns events into
// that output. Package sdktest runs a Format in a test.
package sdk
