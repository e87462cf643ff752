package reversesql

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func qualifiedName(database, table string) string {
	return quoteName(database) + "." + quoteName(table)
}

// isWritableName reports whether names reach the server as they are. Unlike
// strings they have no escapes, and the client drops a CR before an LF.
func isWritableName(names string) bool {
	return utf8.ValidString(names) && !strings.Contains(names, "\r\n") && !strings.Contains(names, "\x00")
}

func isASCII(text []byte) bool {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// plainPrefix counts the leading bytes that are printable ASCII and need no escape.
func plainPrefix(text []byte) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(text)-n >= 8; n += 8 {
		// A byte's high bit is set by adding 1 from 0x7f, by a borrow below a
		// space, and by a borrow where it equals the quote or the backslash.
		word := binary.LittleEndian.Uint64(text[n:])
		if (word|(word+ones)|(word-' '*ones)|((word^'\''*ones)-ones)|((word^'\\'*ones)-ones))&highs != 0 {
			break
		}
	}
	for ; n < len(text); n++ {
		if b := text[n]; b < ' ' || b > '~' || b == '\'' || b == '\\' {
			break
		}
	}
	return n
}

// appendText appends a string literal, on one line. It fails, and appends
// nothing, unless text is UTF-8 with no control character but tabs and line ends.
func appendText(dst, text []byte) ([]byte, bool) {
	quoted, rest := appendEscaped(append(dst, '\''), text)
	if len(rest) > 0 {
		return dst, false
	}
	return append(quoted, '\''), true
}

// appendEscaped stops at the first byte that a literal should not hold.
func appendEscaped(dst, text []byte) (escaped, rest []byte) {
	for {
		n := plainPrefix(text)
		for n < len(text) && text[n] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(text[n:])
			if size == 1 || unicode.IsControl(r) {
				break
			}
			n += size
			n += plainPrefix(text[n:])
		}
		if dst, text = append(dst, text[:n]...), text[n:]; len(text) == 0 {
			return dst, nil
		}
		switch text[0] {
		case '\'':
			dst = append(dst, "''"...)
		case '\\':
			dst = append(dst, `\\`...)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			return dst, text
		}
		text = text[1:]
	}
}

func appendHex(dst, value []byte) []byte {
	return append(hex.AppendEncode(append(dst, "X'"...), value), '\'')
}

// appendBytes appends a literal of exactly these bytes.
func appendBytes(dst, value []byte) []byte {
	if text, ok := appendText(dst, value); ok {
		return text
	}
	return appendHex(dst, value)
}

// appendMessage appends text for the inside of a literal that people read.
func appendMessage[Text string | []byte](dst []byte, text Text) []byte {
	for rest := []byte(text); ; rest = rest[1:] {
		if dst, rest = appendEscaped(dst, rest); len(rest) == 0 {
			return dst
		}
		dst = append(dst, '?')
	}
}

// appendPrintable appends text that can neither end a comment nor act on a terminal.
func appendPrintable[Text string | []byte](dst []byte, text Text) []byte {
	start := len(dst)
	if dst = append(dst, text...); plainPrefix(dst[start:]) == len(text) {
		return dst
	}
	return append(dst[:start], printable(string(text))...)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return '?'
		}
		return r
	}, text)
}
