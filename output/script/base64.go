package script

import (
	"slices"

	"github.com/segmentio/asm/base64"

	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
)

const (
	lineChars  = 76
	lineBytes  = lineChars / 4 * 3
	blockLines = 128
)

// Base64 appends data as lines of a BINLOG statement.
func Base64(out *ordered.Output, data []byte) {
	dst := out.Buffer
	for len(data) > blockLines*lineBytes {
		dst = out.Keep(appendLines(dst, data[:blockLines*lineBytes]))
		data = data[blockLines*lineBytes:]
	}
	out.Buffer = appendLines(dst, data)
}

// Base64Size is how many bytes Base64 appends for data of this size.
func Base64Size(size int) uint64 {
	chars := (uint64(size) + 2) / 3 * 4
	return chars + (chars+lineChars-1)/lineChars
}

// appendLines encodes in one run, which is what makes SIMD pay, past the end
// of where the lines go, and then copies the lines into place.
func appendLines(dst, data []byte) []byte {
	chars := (len(data) + 2) / 3 * 4
	size := chars + (chars+lineChars-1)/lineChars
	start := len(dst)
	dst = slices.Grow(dst, size+chars)
	lines, encoded := dst[start:start+size], dst[start+size:start+size+chars]
	base64.StdEncoding.Encode(encoded, data)
	for len(encoded) > lineChars {
		// Go copies 16 bytes inline, and calls a function for more.
		*(*[16]byte)(lines) = *(*[16]byte)(encoded)
		*(*[16]byte)(lines[16:]) = *(*[16]byte)(encoded[16:])
		*(*[16]byte)(lines[32:]) = *(*[16]byte)(encoded[32:])
		*(*[16]byte)(lines[48:]) = *(*[16]byte)(encoded[48:])
		*(*[16]byte)(lines[60:]) = *(*[16]byte)(encoded[60:])
		lines[lineChars] = '\n'
		lines, encoded = lines[lineChars+1:], encoded[lineChars:]
	}
	if len(encoded) > 0 {
		lines[copy(lines, encoded)] = '\n'
	}
	return dst[:start+size]
}
