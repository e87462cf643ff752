// Package files compares our binary with the real tools on log files, live.
package files
