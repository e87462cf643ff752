package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
)

const (
	eachByte = 0x0101010101010101
	// longTextChunk is how much of a long value is appended between flushes.
	longTextChunk = 64 << 10
)

// Escapes gives the replacement of each byte that has one. Only control
// characters, the quote and the backslash can.
type Escapes [256]string

// NewEscapes writes the bytes of named with a backslash and the letter at the
// same place in letters. With hex, the other candidates are written as \xNN.
func NewEscapes(named, letters string, hex bool) *Escapes {
	escapes := new(Escapes)
	for b := range escapes {
		if at := strings.IndexByte(named, byte(b)); at >= 0 {
			escapes[b] = `\` + letters[at:at+1]
		} else if hex && (b < ' ' || b == '\'' || b == '\\') {
			escapes[b] = `\x` + lowerHex[b>>4:][:1] + lowerHex[b&15:][:1]
		}
	}
	return escapes
}

var (
	valueEscapes    = sync.OnceValue(func() *Escapes { return NewEscapes("\b\t\n\f\r'\\", `btnfr'\`, true) })
	oldValueEscapes = sync.OnceValue(func() *Escapes { return NewEscapes("", "", true) })
	literalEscapes  = sync.OnceValue(func() *Escapes { return NewEscapes("\x00\b\t\n\r'\\", `0btnr'\`, false) })
	commentEscapes  = sync.OnceValue(func() *Escapes {
		escapes := *literalEscapes()
		escapes['\n'], escapes['\''] = "\n# ", ""
		return &escapes
	})
)

// candidates has the top bit set in the lowest byte of word that may need an
// escape. Higher bytes can be flagged falsely.
func candidates(word uint64) uint64 {
	quote, backslash := word^'\''*eachByte, word^'\\'*eachByte
	return ((word - ' '*eachByte) | (quote - eachByte) | (backslash - eachByte)) &^ word & (0x80 * eachByte)
}

// appendEscaped looks at eight bytes at a time, since most need no escape.
func appendEscaped(dst, text []byte, escapes *Escapes) []byte {
	start, at := 0, 0
	for at < len(text) {
		if at+8 <= len(text) {
			found := candidates(binary.LittleEndian.Uint64(text[at:]))
			if found == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(found) / 8
		} else if len(text) >= 8 && candidates(binary.LittleEndian.Uint64(text[len(text)-8:])) == 0 {
			break
		}
		if escape := escapes[text[at]]; escape != "" {
			dst, start = append(append(dst, text[start:at]...), escape...), at+1
		}
		at++
	}
	return append(dst, text[start:]...)
}

// AppendEscaped appends text of any length to dst, which is out's buffer.
func AppendEscaped(out *ordered.Output, dst, text []byte, escapes *Escapes) []byte {
	for ; len(text) > longTextChunk; text = text[longTextChunk:] {
		dst = out.Keep(appendEscaped(dst, text[:longTextChunk], escapes))
	}
	return appendEscaped(dst, text, escapes)
}

// AppendLong appends text of any length, as it is, to dst, which is out's buffer.
func AppendLong(out *ordered.Output, dst, text []byte) []byte {
	if len(text) <= longTextChunk {
		return append(dst, text...)
	}
	for chunk := range slices.Chunk(text, longTextChunk) {
		dst = out.Keep(append(dst, chunk...))
	}
	return dst
}

// UpToNUL is text as C reads it.
func UpToNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// AppendIdentifier appends a name in backticks.
func AppendIdentifier(dst []byte, name string) []byte {
	dst = append(dst, '`')
	for _, b := range []byte(UpToNUL(name)) {
		if dst = append(dst, b); b == '`' {
			dst = append(dst, b)
		}
	}
	return append(dst, '`')
}
