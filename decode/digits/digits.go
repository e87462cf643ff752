// Package digits appends decimal numbers, as strconv does, but in place and
// with padding. Most of what a log is turned into is numbers.
package digits

import (
	"encoding/binary"
	"math/bits"
)

// PowersOfTen holds every power of ten that fits in a uint64.
var PowersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

const zeros = 0x3030303030303030

// spread returns the eight digits of n < 1e8, one to a byte, the first digit
// lowest. It halves the number three times, in all lanes at once.
func spread(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	high := fours * 10486 >> 20 & 0x7f0000007f
	twos := high | (fours-high*100)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-high*10)<<8
}

// Eight returns the eight digits of n < 1e8 as text, the first in the lowest byte.
func Eight(n uint32) uint64 { return spread(uint64(n)) | zeros }

// appendLast appends the last count of the eight digits in a spread number.
func appendLast(dst []byte, digits uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(uint(64-8*count)&63))[:len(dst)+count]
}

// Append appends n. Like the other functions, it may overwrite up to eight
// bytes of dst's spare capacity.
func Append(dst []byte, n uint64) []byte {
	switch {
	case n < 10:
		return append(dst, byte('0'+n))
	case n < 100:
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	case n < 1e8:
		// 1233/4096 is just above log10(2), so this is the count or one less.
		count := bits.Len64(n) * 1233 >> 12
		if n >= PowersOfTen[count&15] {
			count++
		}
		return appendLast(dst, spread(n), count)
	case n < 1e9:
		return appendLast(append(dst, byte('0'+n/1e8)), spread(n%1e8), 8)
	case n < 1e10:
		return appendLast(append(dst, byte('0'+n/1e9), byte('0'+n/1e8%10)), spread(n%1e8), 8)
	default:
		return appendLast(Append(dst, n/1e8), spread(n%1e8), 8)
	}
}

// AppendInt appends n with its sign.
func AppendInt(dst []byte, n int64) []byte {
	if n < 0 {
		return Append(append(dst, '-'), -uint64(n))
	}
	return Append(dst, uint64(n))
}

// AppendPadded appends n with leading zeros up to width, from 1 to 19.
func AppendPadded(dst []byte, n uint64, width int) []byte {
	if n >= PowersOfTen[width] {
		return Append(dst, n)
	}
	if width > 8 {
		return appendLast(AppendPadded(dst, n/1e8, width-8), spread(n%1e8), 8)
	}
	return appendLast(dst, spread(n), width)
}

// AppendTwo appends n with at least two digits.
func AppendTwo(dst []byte, n uint32) []byte {
	if n >= 100 {
		return Append(dst, uint64(n))
	}
	return append(dst, byte('0'+n/10), byte('0'+n%10))
}
