package mariadb

import (
	"fmt"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

const (
	lowerHex     = "0123456789abcdef"
	upperHex     = "0123456789ABCDEF"
	hexdumpWidth = 16
)

// noteOwnChecksum says that the high half of the Note is the checksum to show:
// that of a rows event before it was inflated.
const (
	noteOwnChecksum = 1 << firstOwnNote
	noteCompressed  = noteOwnChecksum
	// noteNoTable is on a rows event kept for --flashback whose table map was not printed.
	noteNoTable   = noteOwnChecksum << 1
	checksumShift = 32
)

// noteInflated describes the bytes that a rows event was inflated from, if any.
func noteInflated(record *script.Record, stored []byte) uint64 {
	if stored == nil {
		return 0
	}
	event := decode.Event{Raw: stored, Format: record.Format}
	sum, _ := event.Checksum()
	return noteCompressed | uint64(sum)<<checksumShift
}

// copyChecksum gives an edited event the checksum of the bytes that it was made from.
func copyChecksum(edited *decode.Event, original []byte) {
	if edited.Format.Checksums {
		copy(edited.Raw[len(edited.Raw)-decode.ChecksumSize:], original[len(original)-decode.ChecksumSize:])
	}
}

// header appends the start of an event's comment, and returns out's buffer.
func (r *renderer) header(out *ordered.Output, record *script.Record) []byte {
	out.Buffer = r.headers.Append(out.Buffer, &record.Event)
	if record.Note&noteOwnChecksum != 0 && (record.Type.IsRows() || record.Note&noteUnknown != 0) && record.Format.Checksums {
		out.Buffer = fmt.Appendf(out.Buffer[:len(out.Buffer)-len("00000000 ")], "%08x ", record.Note>>checksumShift)
	}
	if r.Hexdump && record.Position != 0 {
		hexdump(out, record)
	}
	return out.Buffer
}

func hexdump(out *ordered.Output, record *script.Record) {
	data, offset := record.Raw, record.Position
	dst := fmt.Appendf(out.Buffer, "\n# Position\n#           |Timestamp   |Type |Master ID   |Size        |Master Pos  |Flags\n"+
		"# %8x  |% x |% x   |% x |% x |% x |% x\n#\n", offset, data[:4], data[4:5], data[5:9], data[9:13], data[13:17], data[17:19])
	size := min(int(record.Format.HeaderLength), len(data))
	if record.Type == decode.FormatEvent || record.Type == decode.RotateEvent {
		size = decode.HeaderSize
	} else if record.Note&noteNoFormat != 0 {
		size = 0
	}
	data, offset = data[size:], offset+uint64(size)
	for line := range slices.Chunk(data, hexdumpWidth) {
		dst = out.Keep(appendHexLine(fmt.Appendf(dst, "# %8x ", offset), line))
		offset += hexdumpWidth
	}
	if len(data) > 0 {
		dst = append(dst, "#\n"...)
	}
	out.Buffer = append(dst, "# Event: "...)
}

func appendHexLine(dst, line []byte) []byte {
	for i := range hexdumpWidth {
		if i == hexdumpWidth/2 {
			dst = append(dst, ' ')
		}
		if i < len(line) {
			dst = append(dst, ' ', lowerHex[line[i]>>4], lowerHex[line[i]&15])
		} else {
			dst = append(dst, "   "...)
		}
	}
	dst = append(dst, "  |"...)
	for _, b := range line {
		if b < ' ' || b > '~' {
			b = '.'
		}
		dst = append(dst, b)
	}
	return append(dst, "|\n"...)
}
