package jsonb

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// encode appends a value without its type, and returns the type's code.
func (e *Editor) encode(dst []byte, n *node) (out []byte, code byte, err error) {
	v := &n.value
	switch v.Kind {
	case Null, False, True:
		return append(dst, [...]byte{Null: 0, True: 1, False: 2}[v.Kind]), codeLiteral, nil
	case Int, Uint:
		code = codeInt16 + 2*byte(bits.TrailingZeros(uint(len(v.Data)))-1) + byte(v.Kind-Int)
		return append(dst, v.Data...), code, nil
	case Double:
		return append(dst, v.Data...), codeDouble, nil
	case String:
		return append(binary.AppendUvarint(dst, uint64(len(v.Data))), v.Data...), codeString, nil
	case Opaque:
		return append(binary.AppendUvarint(append(dst, byte(v.SQLType)), uint64(len(v.Data))), v.Data...), codeOpaque, nil
	default:
	}
	width := int(v.width)
	if n.opened {
		if width = 2; e.sizeBound(n) > math.MaxUint16 {
			width = 4
		}
		dst, err = e.encodeContainer(dst, n, width)
	} else {
		dst = append(dst, v.Data...)
	}
	if code = byte(width / 4); v.Kind == Array {
		code += codeSmallArray
	}
	return dst, code, err
}

// sizeBound is no less than the size of a value, however its containers are encoded.
func (e *Editor) sizeBound(n *node) uint64 {
	const header, entry = 8, 11
	if !n.opened {
		return header + uint64(len(n.value.Data))
	}
	size, children := uint64(header), e.children(n)
	for i := range children {
		size += entry + uint64(len(children[i].key)) + e.sizeBound(&children[i])
	}
	return size
}

func (e *Editor) encodeContainer(dst []byte, n *node, width int) ([]byte, error) {
	start, children := len(dst), e.children(n)
	put := func(at, number int) {
		for i := range width {
			dst[at+i] = byte(number >> (8 * i))
		}
	}
	entry, keyEntries := start+2*width, 0
	if n.value.Kind == Object {
		keyEntries = len(children)
	}
	dst = append(dst, make([]byte, 2*width+keyEntries*(width+2)+len(children)*(1+width))...)
	for i := range keyEntries {
		if len(children[i].key) > math.MaxUint16 {
			return dst, ErrMalformed
		}
		put(entry, len(dst)-start)
		binary.LittleEndian.PutUint16(dst[entry+width:], uint16(len(children[i].key)))
		dst, entry = append(dst, children[i].key...), entry+width+2
	}
	for i := range children {
		at := len(dst)
		out, code, err := e.encode(dst, &children[i])
		if err != nil {
			return dst, err
		}
		if len(out) > e.limit {
			return dst, ErrMalformed
		}
		dst = out
		dst[entry] = code
		if inline := code >= codeLiteral && code <= codeUint32 && len(dst)-at <= width; inline {
			if child := &children[i].value; child.Kind == Int {
				put(entry+1, int(child.Int()))
			} else {
				copy(dst[entry+1:], dst[at:])
			}
			dst = dst[:at]
		} else {
			put(entry+1, at-start)
		}
		entry += 1 + width
	}
	put(start, len(children))
	put(start+width, len(dst)-start)
	return dst, nil
}
