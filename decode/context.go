package decode

import "github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"

// This file has the events that give the next statement its context.

// afterPostHeader returns a cursor at the variable part of the body.
func (e *Event) afterPostHeader() cursor.Cursor {
	c := cursor.New(e.Body())
	c.Bytes(e.Format.postHeaderLength(e.Type))
	return c
}

// Intvar gives the next statement an auto-increment value.
//
//	kind 1 | value 8
type Intvar struct {
	Kind  uint8
	Value uint64
}

// The kinds of Intvar.
const (
	LastInsertID = 1
	InsertID     = 2
)

// Intvar parses an IntvarEvent.
func (e *Event) Intvar() (Intvar, error) {
	c := e.afterPostHeader()
	return result(Intvar{c.Uint8(), c.Uint64()}, &c)
}

// Rand parses a RandEvent into the two seeds of RAND().
func (e *Event) Rand() ([2]uint64, error) {
	c := e.afterPostHeader()
	return result([2]uint64{c.Uint64(), c.Uint64()}, &c)
}

// UserVar is the value of a user variable that the next statement reads.
//
//	name length 4 | name | null 1 | kind 1 | collation 4 | length 4 | value | flags 1
type UserVar struct {
	Name      []byte
	Null      bool
	Kind      UserVarKind
	Collation uint32
	// Value is text, or eight bytes of a double or an integer, or a decimal's
	// precision, scale and packed digits.
	Value    []byte
	Unsigned bool
}

// UserVarKind is the type of a user variable.
type UserVarKind uint8

// The types of user variables.
const (
	UserVarString  UserVarKind = 0
	UserVarDouble  UserVarKind = 1
	UserVarInteger UserVarKind = 2
	UserVarDecimal UserVarKind = 4
)

// UserVar parses a UserVarEvent.
func (e *Event) UserVar() (UserVar, error) {
	c := e.afterPostHeader()
	v := UserVar{Name: c.Bytes(uint64(c.Uint32())), Null: c.Uint8() != 0}
	if len(v.Name) == 0 {
		c.Fail()
	}
	if v.Null {
		return result(v, &c)
	}
	v.Kind, v.Collation = UserVarKind(c.Uint8()), c.Uint32()
	v.Value = c.Bytes(uint64(c.Uint32()))
	v.Unsigned = c.Len() > 0 && c.Uint8()&1 != 0
	switch v.Kind {
	case UserVarDouble, UserVarInteger:
		if len(v.Value) != 8 {
			c.Fail()
		}
	case UserVarDecimal:
		if len(v.Value) < 2 || v.Value[1] > v.Value[0] || len(v.Value)-2 < DecimalSize(int(v.Value[0]), int(v.Value[1])) {
			c.Fail()
		}
	case UserVarString:
	}
	return result(v, &c)
}

// LoadBlock is a piece of the file of a LOAD DATA statement.
//
//	file 4 | data
type LoadBlock struct {
	FileID uint32
	Data   []byte
}

// LoadBlock parses a BeginLoadEvent, an AppendBlockEvent or a DeleteFileEvent.
func (e *Event) LoadBlock() (LoadBlock, error) {
	c := cursor.New(e.Body())
	return result(LoadBlock{c.Uint32(), c.Rest()}, &c)
}
