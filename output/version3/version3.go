// Package version3 parses the events that only MySQL 4.0 and 4.1 wrote, in
// version 3 of the log format. Of the tools that we mimic, 5.7 reads them.
package version3

import (
	"bytes"
	"sync"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// The events that later versions replaced.
const (
	StartEvent      decode.EventType = 1
	CreateFileEvent decode.EventType = 8
	ExecLoadEvent   decode.EventType = 10
)

// StartSize is the size of the StartEvent that opens a log.
const StartSize = decode.HeaderSize + 2 + 50 + 4

// Format is that of every such log, which has no event to describe it.
var Format = sync.OnceValue(func() *decode.Format {
	return &decode.Format{
		BinlogVersion: 3, HeaderLength: decode.HeaderSize,
		PostHeaderLengths: []byte{56, 11, 0, 8, 0, 18, 0, 4, 4, 4, 4, 18, 0, 0},
	}
})

// Owns reports whether this package parses events of the type.
func Owns(t decode.EventType) bool {
	return t == StartEvent || t == CreateFileEvent || t == ExecLoadEvent
}

// Validate parses an event of a type that this package owns.
func Validate(event *decode.Event) (err error) {
	switch event.Type {
	case StartEvent:
		_, err = ParseStart(event)
	case CreateFileEvent:
		_, err = ParseLoad(event)
	default:
		_, err = event.LoadBlock()
	}
	return err
}

// ParseStart returns what a StartEvent says of its server.
//
//	log version 2 | server version 50 | created 4
func ParseStart(event *decode.Event) (*decode.Format, error) {
	if len(event.Raw) < StartSize {
		return nil, decode.ErrMalformed
	}
	body, format := event.Body(), *event.Format
	version, _, _ := bytes.Cut(body[2:51], []byte{0})
	format.BinlogVersion, format.ServerVersion, format.Created = uint16(decode.Uint(body[:2])), string(version), uint32(decode.Uint(body[52:56]))
	return &format, nil
}

// Load is a LOAD DATA statement in parts, with the first block of its file.
//
//	thread 4 | seconds 4 | skipped lines 4 | table length 1 | database length 1 | columns 4 | file 4 |
//	five counted strings | flags 1 | a length for each column | columns, table, database and path, each with a NUL | data
type Load struct {
	decode.LoadBlock
	ExecSeconds, SkipLines                          uint32
	FieldEnd, Enclosure, LineEnd, LineStart, Escape []byte
	OptionallyEnclosed, Replace, Ignore             bool
	Columns                                         []string
	Table, Database, Path                           string
}

// ParseLoad parses a CreateFileEvent.
func ParseLoad(event *decode.Event) (Load, error) {
	rest, whole := event.Body(), true
	take := func(size uint64) (taken []byte) {
		if whole = whole && size <= uint64(len(rest)); whole {
			taken, rest = rest[:size], rest[size:]
		}
		return taken
	}
	number := func(size uint64) uint64 { return decode.Uint(take(size)) }
	name := func(size uint64) string {
		defer take(1)
		return string(take(size))
	}

	var l Load
	take(4)
	l.ExecSeconds, l.SkipLines = uint32(number(4)), uint32(number(4))
	tableSize, databaseSize, columns := number(1), number(1), number(4)
	l.FileID = uint32(number(4))
	for _, text := range []*[]byte{&l.FieldEnd, &l.Enclosure, &l.LineEnd, &l.LineStart, &l.Escape} {
		*text = take(number(1))
	}
	flags := number(1)
	l.OptionallyEnclosed, l.Replace, l.Ignore = flags&2 != 0, flags&4 != 0, flags&8 != 0
	for _, size := range take(columns) {
		l.Columns = append(l.Columns, name(uint64(size)))
	}
	l.Table, l.Database = name(tableSize), name(databaseSize)
	path, data, ended := bytes.Cut(rest, []byte{0})
	if l.Path, l.Data = string(path), data; !whole || !ended {
		return Load{}, decode.ErrMalformed
	}
	return l, nil
}
