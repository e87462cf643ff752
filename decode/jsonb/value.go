// Package jsonb reads the binary form in which MySQL stores and logs JSON.
package jsonb

import (
	"encoding/binary"
	"errors"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// MaxDepth is the nesting that AppendText follows, which is what servers allow.
const MaxDepth = 100

// Errors of this package.
var (
	ErrMalformed        = errors.New("malformed JSON value")
	ErrMalformedKey     = errors.New("malformed key in a JSON object")
	ErrMalformedDecimal = errors.New("malformed decimal in a JSON value")
	ErrTooDeep          = errors.New("JSON value is nested too deeply")
	ErrCutPath          = errors.New("JSON change ends inside its path")
	ErrCutDocument      = errors.New("JSON change ends inside its value")
)

// Kind is the type of a Value.
type Kind uint8

// The kinds. Opaque holds a value of an SQL type that JSON lacks.
const (
	Null Kind = iota
	False
	True
	Int
	Uint
	Double
	String
	Opaque
	Array
	Object
)

// Codes of the stored types.
const (
	codeSmallObject = iota
	codeLargeObject
	codeSmallArray
	codeLargeArray
	codeLiteral
	codeInt16
	codeUint16
	codeInt32
	codeUint32
	codeInt64
	codeUint64
	codeDouble
	codeString
	codeOpaque = 15
)

// Value is a view over a document or a part of it. A container is
//
//	count | size | (key offset | key length 2)... | (type 1 | offset or small value)... | keys | values
//
// with counts, sizes and offsets of two bytes, or four in a large one.
type Value struct {
	// Data is a String's UTF-8 text or an Opaque's bytes.
	Data []byte
	Kind Kind
	// SQLType is the type of an Opaque.
	SQLType decode.ColumnType
	width   uint8
	count   uint32
}

// Parse opens a document. Its parts are checked as they are reached. An empty
// document, which servers store for a missing value in a NOT NULL column, is null.
func Parse(document []byte) (Value, error) {
	if len(document) == 0 {
		return Value{}, nil
	}
	return parse(document[0], document[1:])
}

func parse(code byte, data []byte) (v Value, err error) {
	c := cursor.New(data)
	switch code {
	case codeSmallObject, codeLargeObject, codeSmallArray, codeLargeArray:
		return parseContainer(code, data)
	case codeLiteral:
		literal := c.Uint8()
		if literal > 2 {
			c.Fail()
		}
		v.Kind = [...]Kind{Null, True, False}[literal%3]
	case codeInt16, codeInt32, codeInt64:
		v.Kind, v.Data = Int, c.Bytes(2<<((code-codeInt16)/2))
	case codeUint16, codeUint32, codeUint64:
		v.Kind, v.Data = Uint, c.Bytes(2<<((code-codeUint16)/2))
	case codeDouble:
		v.Kind, v.Data = Double, c.Bytes(8)
	case codeString:
		v.Kind, v.Data = String, readSized(&c)
	case codeOpaque:
		v.Kind, v.SQLType = Opaque, decode.ColumnType(c.Uint8())
		v.Data = readSized(&c)
	default:
		c.Fail()
	}
	if c.Failed() {
		return Value{}, ErrMalformed
	}
	return v, nil
}

func readSized(c *cursor.Cursor) []byte {
	var size uint64
	for shift := 0; shift < 35; shift += 7 {
		b := c.Uint8()
		if size |= uint64(b&0x7f) << shift; b < 0x80 {
			return c.Bytes(size)
		}
	}
	c.Fail()
	return nil
}

func parseContainer(code byte, data []byte) (Value, error) {
	v := Value{Kind: Array, width: 2 << (code & 1)}
	width := uint64(v.width)
	entrySize := 1 + width
	if code <= codeLargeObject {
		v.Kind, entrySize = Object, entrySize+width+2
	}
	c := cursor.New(data)
	count, size := c.Uint(width), c.Uint(width)
	if c.Failed() || size > uint64(len(data)) || 2*width+count*entrySize > size {
		return Value{}, ErrMalformed
	}
	v.Data, v.count = data[:size], uint32(count)
	return v, nil
}

// Int is the number that an Int holds.
func (v *Value) Int() int64 { return decode.Int(v.Data) }

// Uint is the number that a Uint holds.
func (v *Value) Uint() uint64 { return decode.Uint(v.Data) }

// Double is the number that a Double holds.
func (v *Value) Double() float64 { return decode.Double(v.Data) }

// Len is the number of elements of an Array or members of an Object.
func (v *Value) Len() int { return int(v.count) }

func (v *Value) offsetAt(at int) int {
	if v.width == 2 {
		return int(binary.LittleEndian.Uint16(v.Data[at:]))
	}
	return int(binary.LittleEndian.Uint32(v.Data[at:]))
}

// valueEntry is where the i-th value's entry starts; for i = Len, where the entries end.
func (v *Value) valueEntry(i int) int {
	width := int(v.width)
	at := 2*width + i*(1+width)
	if v.Kind == Object {
		at += v.Len() * (width + 2)
	}
	return at
}

// Key returns the name of an Object's i-th member, for i below Len.
func (v *Value) Key(i int) ([]byte, error) {
	width := int(v.width)
	entry := 2*width + i*(width+2)
	start := v.offsetAt(entry)
	end := start + int(binary.LittleEndian.Uint16(v.Data[entry+width:]))
	if start < v.valueEntry(v.Len()) || end > len(v.Data) {
		return nil, ErrMalformedKey
	}
	return v.Data[start:end], nil
}

// Element returns the i-th value of an Array or Object, for i below Len.
func (v *Value) Element(i int) (Value, error) {
	entry := v.valueEntry(i)
	code := v.Data[entry]
	if inline := code >= codeLiteral && code <= codeUint16 || v.width == 4 && (code == codeInt32 || code == codeUint32); inline {
		return parse(code, v.Data[entry+1:])
	}
	start := v.offsetAt(entry + 1)
	if start < v.valueEntry(v.Len()) || start > len(v.Data) {
		return Value{}, ErrMalformed
	}
	return parse(code, v.Data[start:])
}
