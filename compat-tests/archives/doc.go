// Package archives tests compressed and encrypted logs, and --max-statement-size.
package archives
