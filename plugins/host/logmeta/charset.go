package logmeta

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// ToUTF8 converts text, or reports that it cannot and leaves it as it is.
func ToUTF8(charset string, text []byte) (string, bool) {
	if charset == "" || charset == "utf8mb4" || charset == "utf8mb3" {
		return string(text), utf8.Valid(text)
	}
	if !isWide(charset) && !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return string(text), true
	}
	if e := clientEncoding(charset); e != nil {
		if converted, err := e.NewDecoder().Bytes(text); err == nil && !bytes.ContainsRune(converted, utf8.RuneError) {
			return string(converted), true
		}
	}
	return string(text), false
}

// isWide reports whether ASCII takes more than a byte in a character set.
func isWide(charset string) bool {
	return charset == "ucs2" || charset == "utf16" || charset == "utf16le" || charset == "utf32"
}

func clientEncoding(charset string) encoding.Encoding {
	switch charset {
	case "latin1":
		return charmap.Windows1252
	case "latin2":
		return charmap.ISO8859_2
	case "latin5":
		return charmap.ISO8859_9
	case "latin7":
		return charmap.ISO8859_13
	case "koi8r":
		return charmap.KOI8R
	case "cp866":
		return charmap.CodePage866
	case "cp850":
		return charmap.CodePage850
	case "cp1250":
		return charmap.Windows1250
	case "cp1251":
		return charmap.Windows1251
	case "sjis", "cp932":
		return japanese.ShiftJIS
	case "euckr":
		return korean.EUCKR
	case "gbk", "gb2312":
		return simplifiedchinese.GBK
	case "big5":
		return traditionalchinese.Big5
	}
	return nil
}
