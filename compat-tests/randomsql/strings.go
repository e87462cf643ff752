package randomsql

import (
	"fmt"
	"strings"
)

type charset struct {
	name string
	// letters are some of its characters outside ASCII.
	letters    string
	singleByte bool
}

const (
	basicPlane = "éßÖ€订单Жλ\u00a0\u2028\ufffd"
	allPlanes  = basicPlane + "😀𝄞"
)

func (g *Generator) charset() charset {
	if g.sometimes(RareCharsets, 3) {
		// In sjis, cp932, gbk and big5 some of these letters end in the byte of \ or `.
		return pick(g,
			charset{"ucs2", basicPlane, false}, charset{"utf16", allPlanes, false},
			charset{"utf16le", allPlanes, false}, charset{"utf32", allPlanes, false},
			charset{"sjis", "表ソ日本ｱ", false}, charset{"cp932", "表ソ①ｱ", false},
			charset{"ujis", "日本ｱ", false}, charset{"eucjpms", "日本①", false},
			charset{"gbk", "订单縗", false}, charset{"gb2312", "订单", false},
			charset{"big5", "功許蓋", false}, charset{"euckr", "한글", false},
			charset{"latin2", "łŐč", true}, charset{"latin5", "ğİş", true}, charset{"latin7", "āģš", true},
			charset{"cp1250", "łŐ€", true}, charset{"cp1251", "Жя€", true}, charset{"cp1256", "عب", true},
			charset{"cp850", "éÖ", true}, charset{"cp866", "Жя", true}, charset{"koi8r", "Жя", true},
			charset{"greek", "λΩ", true}, charset{"hebrew", "של", true}, charset{"macroman", "é†", true},
		)
	}
	utf8mb4 := charset{"utf8mb4", allPlanes, false}
	return pick(g, utf8mb4, utf8mb4, charset{"utf8", basicPlane, false}, charset{"latin1", "éßÖ€\u0081", true}, charset{"ascii", "~", false})
}

func (g *Generator) charsetClause(set charset) string {
	return " CHARACTER SET " + set.name + pick(g, "", "", " COLLATE "+set.name+"_bin")
}

// text is at most limit characters.
func (g *Generator) text(letters string, limit int) string {
	if g.oneIn(4) {
		// These are equal under most collations, or mean something to a parser.
		word := pick(g, "a", "A", "a ", " ", "NULL", "0", `\`, "'", `\'`, "';--", "*/", "/*!*/;", "a\r\nb", "\n### x", "%s%n", "\x1b[31m")
		return word[:min(len(word), limit)]
	}
	alphabet := []rune(pick(g, "abcXYZ 019", letters, letters+"ab", "\x00\x01\b\t\n\r\x1a\x1f\x7f'\"\\`%_ a"+letters))
	text := make([]rune, g.length(limit))
	for i := range text {
		text[i] = pick(g, alphabet...)
	}
	return string(text)
}

func (g *Generator) length(limit int) int {
	short := g.between(1, 20)
	return min(limit, pick(g, 0, 1, short, short, short, pick(g, 127, 128, 255, 256, 300)))
}

func (g *Generator) bytes(limit int) []byte {
	data := make([]byte, g.length(limit))
	mask := pick[uint32](g, 0xff, 0xff, 0xff, 0x20, 0x81)
	for i := range data {
		data[i] = byte(g.rand.Uint32() & mask)
	}
	return data
}

// stringType picks one of a family's fixed, variable and long types. Its limit
// is in characters of up to four bytes.
func (g *Generator) stringType(fixed, variable, long string) (column *Column, limit int) {
	switch g.rand.IntN(3) {
	case 0:
		limit = pick(g, 1, 4, 16, 63, 64, 86, 255)
		return &Column{Kind: fixed, Type: fmt.Sprintf("%s(%d)", fixed, limit), keyPart: "%s"}, limit
	case 1:
		limit = pick(g, 1, 10, 63, 64, 85, 86, 255, 256, 300)
		return &Column{Kind: variable, Type: fmt.Sprintf("%s(%d)", variable, limit), keyPart: "%s"}, limit
	}
	size := g.rand.IntN(4)
	kind := []string{"TINY", "", "MEDIUM", "LONG"}[size] + long
	return &Column{Kind: kind, Type: kind, keyPart: "%s(12)"}, []int{63, 16000, largeValue, largeValue}[size]
}

const largeValue = 66000

func (g *Generator) textColumn() *Column {
	column, limit := g.stringType("CHAR", "VARCHAR", "TEXT")
	set := g.charset()
	column.Charset = set.name
	column.Type += g.charsetClause(set)
	column.literal = func() string {
		switch {
		case limit == largeValue && g.sometimes(LargeValues, 25):
			return fmt.Sprintf("REPEAT('long', %d)", limit/4)
		case set.singleByte && g.oneIn(4):
			return fmt.Sprintf("_%s X'%x'", set.name, g.bytes(limit))
		}
		return fmt.Sprintf("CONVERT(%s USING %s)", textLiteral(g.text(set.letters, limit)), set.name)
	}
	return column
}

func textLiteral(text string) string { return fmt.Sprintf("_utf8mb4 X'%x'", text) }

func (g *Generator) binaryColumn() *Column {
	column, limit := g.stringType("BINARY", "VARBINARY", "BLOB")
	column.literal = func() string {
		if limit == largeValue && g.sometimes(LargeValues, 25) {
			return fmt.Sprintf("REPEAT(X'00ff275c', %d)", limit/4)
		}
		return fmt.Sprintf("X'%x'", g.bytes(limit))
	}
	return column
}

func (g *Generator) labelledColumn(kind string, labels int) *Column {
	set := g.charset()
	// Servers keep labels in utf8mb3, and mangle them in the wide character sets.
	for strings.HasPrefix(set.name, "utf16") || set.name == "utf32" || set.name == "ucs2" {
		set = g.charset()
	}
	text := list(labels, func(i int) string {
		label := fmt.Sprint("v", i)
		if g.sometimes(OddNames, 5) {
			label += pick(g, " x", "'", `\`, `"`, ")", string([]rune(set.letters)[0]))
		}
		return quoteText(label)
	})
	return &Column{Kind: kind, Type: kind + "(" + text + ")" + g.charsetClause(set), Charset: set.name, keyPart: "%s"}
}

func (g *Generator) enumColumn() *Column {
	labels := pick(g, 1, 3, 3, 5, 5, pick(g, 255, 256, 300))
	column := g.labelledColumn("ENUM", labels)
	column.literal = func() string {
		if g.sometimes(InvalidValues, 20) {
			return "0"
		}
		return fmt.Sprint(pick(g, 1, labels, g.between(1, labels)))
	}
	return column
}

func (g *Generator) setColumn() *Column {
	labels := pick(g, 1, 3, 8, 9, 17, 25, 33, 64)
	column := g.labelledColumn("SET", labels)
	column.literal = func() string { return fmt.Sprint(g.bits(64-labels) >> (64 - labels)) }
	return column
}
