// Package cursor reads little-endian fields from bytes that cannot be trusted.
package cursor

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Cursor consumes a byte slice. A read past the end returns zeros and makes
// Failed true for good, so a parser checks once, at its end.
type Cursor struct {
	rest   []byte
	failed bool
}

// New returns a cursor at the start of data.
func New(data []byte) Cursor { return Cursor{rest: data} }

// Failed reports whether any read was out of bounds or Fail was called.
func (c *Cursor) Failed() bool { return c.failed }

// Fail marks the data as malformed and drops what is left of it.
func (c *Cursor) Fail() { c.rest, c.failed = nil, true }

// Len is the number of unread bytes.
func (c *Cursor) Len() int { return len(c.rest) }

// Rest consumes all unread bytes.
func (c *Cursor) Rest() []byte { return c.Bytes(uint64(len(c.rest))) }

// Bytes consumes n bytes without copying them.
func (c *Cursor) Bytes(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.Fail()
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

// Uint8 consumes one byte.
func (c *Cursor) Uint8() uint8 {
	if b := c.Bytes(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

// Uint16 consumes two bytes.
func (c *Cursor) Uint16() uint16 {
	if b := c.Bytes(2); len(b) == 2 {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Uint32 consumes four bytes.
func (c *Cursor) Uint32() uint32 {
	if b := c.Bytes(4); len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Uint64 consumes eight bytes.
func (c *Cursor) Uint64() uint64 {
	if b := c.Bytes(8); len(b) == 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Uint consumes an integer of up to eight bytes.
func (c *Cursor) Uint(size uint64) uint64 {
	if uint64(len(c.rest)) >= 8 && size < 8 {
		value := binary.LittleEndian.Uint64(c.rest) & (1<<(8*size) - 1)
		c.rest = c.rest[size:]
		return value
	}
	return LittleEndian(c.Bytes(size))
}

// Packed consumes a length-encoded integer of the client protocol.
func (c *Cursor) Packed() uint64 {
	switch first := c.Uint8(); first {
	case 251:
		return 1<<64 - 1 // the protocol's NULL
	case 252:
		return c.Uint(2)
	case 253:
		return c.Uint(3)
	case 254, 255:
		return c.Uint64()
	default:
		return uint64(first)
	}
}

// Varlen consumes an integer of MySQL's newer serialization format, in which
// the trailing one bits of the first byte count the bytes that follow.
func (c *Cursor) Varlen() uint64 {
	first := c.Uint8()
	following := uint64(bits.TrailingZeros8(^first))
	if following == 8 {
		return c.Uint64()
	}
	return (uint64(first) | c.Uint(following)<<8) >> (following + 1)
}

// SignedVarlen consumes a Varlen whose lowest bit is the sign.
func (c *Cursor) SignedVarlen() int64 {
	value := c.Varlen()
	return int64(value>>1) ^ -int64(value&1)
}

// ShortBytes consumes a string with a one-byte length.
func (c *Cursor) ShortBytes() []byte { return c.Bytes(uint64(c.Uint8())) }

// PackedBytes consumes a string with a Packed length.
func (c *Cursor) PackedBytes() []byte { return c.Bytes(c.Packed()) }

// CString consumes a string and the NUL that ends it.
func (c *Cursor) CString() []byte {
	text, rest, found := bytes.Cut(c.rest, []byte{0})
	if !found {
		c.Fail()
		return nil
	}
	c.rest = rest
	return text
}

// LittleEndian is the integer held by up to eight bytes, lowest first.
func LittleEndian(data []byte) (value uint64) {
	for i := len(data) - 1; i >= 0; i-- {
		value = value<<8 | uint64(data[i])
	}
	return value
}

// BigEndian is the integer held by up to eight bytes, highest first.
func BigEndian(data []byte) (value uint64) {
	for _, b := range data {
		value = value<<8 | uint64(b)
	}
	return value
}
