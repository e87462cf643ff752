package summary

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mysqlbinlog/mysqlbinlog/decode/charset"
)

// text is the kept part of the SQL in UTF-8, less a character that the cut has split.
func (s *statement) text() string {
	sql, set := s.sql[:min(s.size, maxSQLSize)], charset.ByName(cmp.Or(s.charset, "utf8mb4"))
	for dropped := 0; dropped == 0 || s.size > maxSQLSize && dropped < utf8.UTFMax; dropped++ {
		if text, ok := set.ToUTF8(sql[:len(sql)-dropped]); ok {
			return text
		}
	}
	return legible(string(sql))
}

// legible writes the bytes that are not UTF-8 as \xNN.
func legible(text string) string { return escape(text, func(rune) bool { return true }) }

// printable also escapes what a terminal would obey or hide.
func printable(text string) string {
	return escape(text, func(r rune) bool { return unicode.IsGraphic(r) || r == '\t' })
}

func escape(text string, keep func(rune) bool) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if invalid := r == utf8.RuneError && size == 1; invalid || !keep(r) {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// shellWord quotes for a POSIX shell. Control characters need $'...'.
func shellWord(word string) string {
	isSpecial := func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./=:,+@", r)
	}
	if !strings.ContainsFunc(word, isSpecial) && word != "" && word[0] != '=' {
		return word
	}
	if escape(word, unicode.IsGraphic) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if isSpecial(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}
