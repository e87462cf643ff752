package differential

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Misreads reports whether the case's release takes part of its input for
// something else, and so prints garbage that is no specification.
// docs/compatibility.md lists these rules.
func (c Case) Misreads(t harness.T) bool {
	t.Helper()
	const jsonType, vectorType = 245, 242
	verbose := slices.ContainsFunc(c.Options, func(option string) bool { return strings.HasPrefix(option, "-v") })
	for _, input := range c.Inputs {
		log := input.Bytes(t)
		events := Events(log)
		switch c.Version {
		case harness.MySQL80, harness.MySQL84:
			// They give a VECTOR no parameters, which shifts those of the columns after it.
			if (verbose || slices.Contains(c.Options, "--print-table-metadata")) && hasColumnType(events, vectorType) {
				return true
			}
		case harness.MySQL57:
			// It reads 16 bits of a JSON value's length, and takes a short read from a pipe for an error.
			longJSON := hasColumnType(events, jsonType) && slices.ContainsFunc(events, func(e Event) bool { return len(e.Body) >= 1<<16 })
			if verbose && longJSON || input.Stdin && len(log) > 1<<16 || len(events) > 0 && events[0].isUnofficialFormat() {
				return true
			}
		default:
		}
	}
	return false
}

// isUnofficialFormat recognises a patched server's longer headers, and the
// previews of 5.1 and 5.2 that numbered their events differently.
func (e Event) isUnofficialFormat() bool {
	const formatEvent, headerSizeField = 15, 56
	return e.Type == formatEvent && len(e.Body) > headerSizeField &&
		(e.Body[headerSizeField] != headerSize || bytes.Contains(e.Body, []byte("-a_drop")))
}

// hasColumnType also looks inside compressed transactions.
func hasColumnType(events []Event, columnType byte) bool {
	return slices.ContainsFunc(events, func(e Event) bool {
		if e.Type == payloadEvent {
			return hasColumnType(e.inflated(), columnType)
		}
		return e.Type == tableMapEvent && bytes.IndexByte(e.columnTypes(), columnType) >= 0
	})
}

func (e Event) inflated() []Event {
	const frameMagic = "\x28\xb5\x2f\xfd"
	reader, err := zstd.NewReader(bytes.NewReader(e.Body[max(bytes.Index(e.Body, []byte(frameMagic)), 0):]))
	if err != nil {
		return nil
	}
	defer reader.Close()
	// A checksum may follow the frame, so an error at the end is expected.
	events, _ := io.ReadAll(reader)
	return Events(append(make([]byte, 4), events...))
}

func (e Event) columnTypes() []byte {
	const idAndFlags, twoByteCount = 8, 252
	rest := e.Body[min(len(e.Body), idAndFlags):]
	for range 2 { // the database and the table, each with a length and a NUL
		if len(rest) > 0 {
			rest = rest[min(len(rest), int(rest[0])+2):]
		}
	}
	if len(rest) < 3 {
		return nil
	}
	count, types := int(rest[0]), rest[1:]
	if count == twoByteCount {
		count, types = int(rest[1])|int(rest[2])<<8, rest[3:]
	}
	return types[:min(count, len(types))]
}
