// Package sdk is all that is needed to write an output format for mysqlbinlog.
package sdk
