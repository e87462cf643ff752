package charset

import (
	_ "embed"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// Where servers depart from the nearest standard encoding. Each line is a set,
// a code, how many codes follow on from it, and the first one's character, or a
// dash if they have none. The compatibility tests record it from a server.
//
//go:embed differences.tsv
var differences string

// nearest gives the standard encoding closest to a set, and the sizes of its codes.
func nearest(name string) (encoding.Encoding, func(text []byte) int) {
	switch name {
	case "sjis", "cp932":
		return japanese.ShiftJIS, shiftJISSize
	case "ujis", "eucjpms":
		return japanese.EUCJP, eucJPSize
	case "euckr":
		return korean.EUCKR, doubleByteSize
	case "gbk", "gb2312":
		return simplifiedchinese.GBK, doubleByteSize
	case "gb18030":
		return simplifiedchinese.GB18030, gb18030Size
	case "big5":
		return traditionalchinese.Big5, doubleByteSize
	default:
		return map[string]encoding.Encoding{
			"latin1": charmap.Windows1252, "latin2": charmap.ISO8859_2, "latin5": charmap.ISO8859_9,
			"latin7": charmap.ISO8859_13, "greek": charmap.ISO8859_7, "hebrew": charmap.ISO8859_8,
			"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1256": charmap.Windows1256,
			"cp1257": charmap.Windows1257, "tis620": charmap.Windows874, "cp850": charmap.CodePage850,
			"cp852": charmap.CodePage852, "cp866": charmap.CodePage866, "keybcs2": charmap.CodePage437,
			"koi8r": charmap.KOI8R, "koi8u": charmap.KOI8U, "macroman": charmap.Macintosh, "macce": charmap.Macintosh,
			"ascii": charmap.ISO8859_1, "swe7": charmap.ISO8859_1, "dec8": charmap.ISO8859_1, "hp8": charmap.ISO8859_1,
			"armscii8": charmap.ISO8859_1, "geostd8": charmap.Windows1252,
		}[name], nil
	}
}

func doubleByteSize(text []byte) int { return 1 + int(text[0]>>7) }

func shiftJISSize(text []byte) int {
	if isKatakana := text[0] >= 0xa1 && text[0] <= 0xdf; isKatakana {
		return 1
	}
	return doubleByteSize(text)
}

func eucJPSize(text []byte) int {
	if text[0] == 0x8f {
		return 3
	}
	return doubleByteSize(text)
}

func gb18030Size(text []byte) int {
	if text[0] >= 0x80 && len(text) > 1 && text[1] >= '0' && text[1] <= '9' {
		return 4
	}
	return doubleByteSize(text)
}

const noCharacter rune = -1

// A table converts codes, which are a character's bytes read as one number.
type table struct {
	standard    encoding.Encoding
	codeSize    func(text []byte) int
	corrections map[uint32]rune
	// Characters by a code's last two bytes, or last byte in a set of single bytes.
	short, triple func() []rune
	decoders      sync.Pool
}

func newTableSet(name string) *Set {
	t := &table{}
	if t.standard, t.codeSize = nearest(name); t.standard == nil {
		return nil
	}
	t.corrections = readCorrections(name)
	set := &Set{next: t.next, keepsASCII: name != "swe7"}
	if t.codeSize == nil {
		characters := t.list(0, 1<<8)
		set.next = func(text []byte) (rune, int) { return characters[text[0]], 1 }
	}
	t.short = sync.OnceValue(func() []rune { return t.list(0, 1<<16) })
	t.triple = sync.OnceValue(func() []rune { return t.list(0x8f<<16, 1<<16) })
	return set
}

func readCorrections(name string) map[uint32]rune {
	corrections := map[uint32]rune{}
	for line := range strings.Lines(differences) {
		if !strings.HasPrefix(line, name+"\t") {
			continue
		}
		fields := strings.Fields(line)
		code, _ := strconv.ParseUint(fields[1], 16, 32)
		count, _ := strconv.Atoi(fields[2])
		first, err := strconv.ParseInt(fields[3], 16, 32)
		for i := range count {
			r := rune(first) + rune(i)
			if err != nil {
				r = noCharacter
			}
			corrections[uint32(code)+uint32(i)] = r
		}
	}
	return corrections
}

func (t *table) next(text []byte) (rune, int) {
	switch size := t.codeSize(text); {
	case size > len(text):
		return 0, 0
	case size == 1:
		return t.short()[text[0]], size
	case size == 2:
		return t.short()[binary.BigEndian.Uint16(text)], size
	case size == 3:
		return t.triple()[binary.BigEndian.Uint16(text[1:])], size
	default:
		return t.character(binary.BigEndian.Uint32(text)), size
	}
}

func (t *table) list(first uint32, count int) []rune {
	characters := make([]rune, count)
	for i := range characters {
		characters[i] = t.character(first + uint32(i))
	}
	return characters
}

// A decoder keeps its buffers, which would otherwise escape at every call.
type decoder struct {
	*encoding.Decoder
	in  [4]byte
	out [4 * utf8.UTFMax]byte
}

func (t *table) character(code uint32) rune {
	if r, corrected := t.corrections[code]; corrected {
		return r
	}
	d, pooled := t.decoders.Get().(*decoder)
	if !pooled {
		d = &decoder{Decoder: t.standard.NewDecoder()}
	}
	defer t.decoders.Put(d)
	binary.BigEndian.PutUint32(d.in[:], code)
	n, _, err := d.Transform(d.out[:], d.in[bits.LeadingZeros32(code|1)/8:], true)
	r, size := utf8.DecodeRune(d.out[:n])
	if err != nil || size != n || r == utf8.RuneError {
		return noCharacter
	}
	return r
}
