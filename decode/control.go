package decode

import (
	"bytes"

	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// This file has the events about the log itself and about its replication group.

// Rotate names the next log.
//
//	position 8 | name
type Rotate struct {
	Position uint64
	Name     []byte
}

const maxLogNameLength = 511

// Rotate parses a RotateEvent.
func (e *Event) Rotate() (Rotate, error) {
	// Its header has the smallest size in every format.
	c := cursor.New(e.Raw[HeaderSize : len(e.Raw)-e.Format.checksumSize()])
	r := Rotate{Position: uint64(len(Magic))}
	if e.Format.postHeaderLength(RotateEvent) > 0 {
		r.Position = c.Uint64()
	}
	if c.Len() == 0 {
		c.Fail()
	}
	r.Name = c.Bytes(uint64(min(c.Len(), maxLogNameLength)))
	return result(r, &c)
}

// Incident records that the log misses changes that the server made.
//
//	code 2 | length 1 | message
type Incident struct {
	Code    uint16
	Message []byte
}

// LostEvents is the only code of an Incident.
const LostEvents = 1

// Incident parses an IncidentEvent.
func (e *Event) Incident() (Incident, error) {
	c := cursor.New(e.Body())
	incident := Incident{c.Uint16(), c.ShortBytes()}
	if incident.Code != LostEvents {
		c.Fail()
	}
	return result(incident, &c)
}

// ViewChange returns the id of the group's new membership.
//
//	view id 40 | sequence 8 | entries 4 | (key length 2 | key | value length 4 | value)...
func (e *Event) ViewChange() (viewID []byte, err error) {
	c := cursor.New(e.Body())
	viewID, _, _ = bytes.Cut(c.Bytes(40), []byte{0})
	c.Uint64()
	for entries := c.Uint32(); entries > 0 && !c.Failed(); entries-- {
		c.Bytes(uint64(c.Uint16()))
		c.Bytes(uint64(c.Uint32()))
	}
	if len(viewID) == 0 {
		c.Fail()
	}
	return result(viewID, &c)
}

// TransactionContext is what group replication certifies a transaction by.
//
//	uuid length 1 | thread 4 | has GTID 1 | snapshot length 4 | writes 4 | reads 4 |
//	uuid | snapshot | (length 2 | item)...
type TransactionContext struct {
	ServerUUID []byte
	ThreadID   uint32
}

// TransactionContext parses a TransactionContextEvent.
func (e *Event) TransactionContext() (TransactionContext, error) {
	c := cursor.New(e.Body())
	uuidLength, thread := c.Uint8(), c.Uint32()
	c.Uint8()
	snapshotLength := c.Uint32()
	items := uint64(c.Uint32()) + uint64(c.Uint32())
	context := TransactionContext{c.Bytes(uint64(uuidLength)), thread}
	c.Bytes(uint64(snapshotLength))
	for ; items > 0 && !c.Failed(); items-- {
		c.Bytes(uint64(c.Uint16()))
	}
	return result(context, &c)
}
