package gtid

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// ErrMalformed is the error for bytes or text that are not a GTID set.
var ErrMalformed = errors.New("malformed GTID set")

// In the tagged encoding the first and last byte of the count are this marker.
const taggedEncoding = 1

// Decode reads a set as logs and the dump command hold it:
//
//	sources 8 | (uuid 16 [| tag] | intervals 8 | (start 8 | end 8)...)...
func Decode(data []byte) (*Set, error) {
	c := cursor.New(data)
	count := c.Uint64()
	tagged := count>>56 == taggedEncoding
	if tagged {
		count = count << 8 >> 16
	}
	var members []member
	for ; count > 0 && !c.Failed(); count-- {
		members = append(members, decodeMember(&c, tagged))
	}
	if c.Failed() {
		return nil, ErrMalformed
	}
	// Adding in order keeps a set of many sources from taking quadratic time.
	slices.SortFunc(members, func(a, b member) int { return a.source.compare(b.source) })
	set := new(Set)
	set.AddSet(&Set{members})
	return set, nil
}

func decodeMember(c *cursor.Cursor, tagged bool) (m member) {
	copy(m.source.UUID[:], c.Bytes(16))
	if tagged {
		if m.source.Tag = string(c.Bytes(c.Varlen())); m.source.Tag != "" && !ValidTag(m.source.Tag) {
			c.Fail()
		}
	}
	var previousEnd int64
	for count := c.Uint64(); count > 0 && !c.Failed(); count-- {
		span := interval{int64(c.Uint64()), int64(c.Uint64())}
		if span.start <= previousEnd || span.end <= span.start {
			c.Fail()
		}
		m.intervals, previousEnd = append(m.intervals, span), span.end
	}
	return m
}

// Encode is the reverse of Decode. It uses the encoding that servers before
// MySQL 8.3 know unless the set has tags.
func (s *Set) Encode() []byte {
	count, tagged := uint64(len(s.members)), s.HasTags()
	if tagged {
		count = taggedEncoding<<56 | count<<8 | taggedEncoding
	}
	data := binary.LittleEndian.AppendUint64(nil, count)
	for _, m := range s.members {
		data = append(data, m.source.UUID[:]...)
		if tagged {
			data = append(append(data, byte(len(m.source.Tag)<<1)), m.source.Tag...)
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(len(m.intervals)))
		for _, span := range m.intervals {
			data = binary.LittleEndian.AppendUint64(data, uint64(span.start))
			data = binary.LittleEndian.AppendUint64(data, uint64(span.end))
		}
	}
	return data
}
