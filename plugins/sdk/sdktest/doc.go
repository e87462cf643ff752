// Package sdktest tests output formats: Run drives a Format over log files
// inside a test, and Conform checks that any plugin executable keeps to the protocol.
package sdktest
