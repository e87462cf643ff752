// Package gtid has MySQL's global transaction ids and sets of them.
package gtid

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"math"

	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
)

// MaxNumber is the highest transaction number.
const MaxNumber = math.MaxInt64 - 1

const maxTagLength = 32

// UUID identifies the server that first committed a transaction.
type UUID [16]byte

// Append appends the UUID with its dashes.
func (u *UUID) Append(dst []byte) []byte {
	var text [36]byte
	hex.Encode(text[:], u[:4])
	hex.Encode(text[9:], u[4:6])
	hex.Encode(text[14:], u[6:8])
	hex.Encode(text[19:], u[8:10])
	hex.Encode(text[24:], u[10:])
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
	return append(dst, text[:]...)
}

// Source is what transactions are numbered within.
type Source struct {
	UUID UUID
	// Tag is empty unless the transaction was given one, in MySQL 8.3 or later.
	Tag string
}

func (s Source) compare(other Source) int {
	return cmp.Or(bytes.Compare(s.UUID[:], other.UUID[:]), cmp.Compare(s.Tag, other.Tag))
}

// GTID identifies one transaction.
type GTID struct {
	Source
	Number int64
}

// Append appends UUID[:TAG]:NUMBER.
func (g GTID) Append(dst []byte) []byte {
	dst = append(g.UUID.Append(dst), ':')
	if g.Tag != "" {
		dst = append(append(dst, g.Tag...), ':')
	}
	return digits.AppendInt(dst, g.Number)
}

// String is UUID[:TAG]:NUMBER.
func (g GTID) String() string { return string(g.Append(nil)) }

// ValidTag reports whether tag is one that a server accepts.
func ValidTag(tag string) bool {
	return tag != "" && tagLength(tag) == len(tag) && len(tag) <= maxTagLength
}

// tagLength is the length of the identifier that text starts with.
func tagLength(text string) int {
	for i := range len(text) {
		b := text[i]
		if letter := b|0x20 >= 'a' && b|0x20 <= 'z'; !letter && b != '_' && (i == 0 || b < '0' || b > '9') {
			return i
		}
	}
	return len(text)
}
