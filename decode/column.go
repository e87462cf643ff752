package decode

import (
	"encoding/binary"

	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// ColumnType is the code by which servers know a column's type.
type ColumnType uint8

// The column types. Timestamp, Time and Datetime are the formats before MySQL
// 5.6.4, without fractions. Text and binary types share their codes.
const (
	TypeOldDecimal        ColumnType = 0
	TypeTiny              ColumnType = 1
	TypeShort             ColumnType = 2
	TypeLong              ColumnType = 3
	TypeFloat             ColumnType = 4
	TypeDouble            ColumnType = 5
	TypeNull              ColumnType = 6
	TypeTimestamp         ColumnType = 7
	TypeLongLong          ColumnType = 8
	TypeInt24             ColumnType = 9
	TypeDate              ColumnType = 10
	TypeTime              ColumnType = 11
	TypeDatetime          ColumnType = 12
	TypeYear              ColumnType = 13
	TypeNewDate           ColumnType = 14
	TypeVarchar           ColumnType = 15
	TypeBit               ColumnType = 16
	TypeTimestamp2        ColumnType = 17
	TypeDatetime2         ColumnType = 18
	TypeTime2             ColumnType = 19
	TypeArray             ColumnType = 20 // the hidden column of a multi-valued index
	TypeBlobCompressed    ColumnType = 140
	TypeVarcharCompressed ColumnType = 141
	TypeVector            ColumnType = 242
	TypeJSON              ColumnType = 245
	TypeDecimal           ColumnType = 246
	TypeEnum              ColumnType = 247
	TypeSet               ColumnType = 248
	TypeTinyBlob          ColumnType = 249
	TypeMediumBlob        ColumnType = 250
	TypeLongBlob          ColumnType = 251
	TypeBlob              ColumnType = 252
	TypeVarString         ColumnType = 253
	TypeString            ColumnType = 254
	TypeGeometry          ColumnType = 255
)

// Column is one column of a TableMap.
type Column struct {
	// Type is the real type: ENUM and SET are logged as TypeString.
	Type ColumnType
	// LoggedType and Meta are the type and its parameters as the log has them.
	LoggedType ColumnType
	Meta       uint32
	// ElementType is the type that a TypeArray column indexes.
	ElementType ColumnType
	Nullable    bool
	// Length is the most bytes of a CHAR or VARCHAR, the bits of a BIT, or the
	// digits of a DECIMAL.
	Length int
	// Scale is the digits after the point of a DECIMAL or a temporal type.
	Scale int

	// The rest comes from optional metadata, and is zero without it.
	Name      string
	Unsigned  Optional[bool]
	Collation uint32
	// Labels are the members of an ENUM or SET, in the column's character set.
	Labels       []string
	GeometryType uint32
	Dimensions   uint32
	Invisible    bool

	// A value has size bytes, or follows a length of prefix bytes. With
	// neither, the type is one whose values cannot be measured.
	size, prefix int
}

// readMeta consumes the column's parameters and derives the size of its values.
func (col *Column) readMeta(c *cursor.Cursor) {
	col.Type = col.LoggedType
	switch col.LoggedType {
	case TypeTiny, TypeYear:
		col.size = 1
	case TypeShort:
		col.size = 2
	case TypeInt24, TypeDate, TypeNewDate, TypeTime:
		col.size = 3
	case TypeLong, TypeTimestamp:
		col.size = 4
	case TypeLongLong, TypeDatetime:
		col.size = 8
	case TypeFloat:
		col.Meta, col.size = uint32(c.Uint8()), 4
	case TypeDouble:
		col.Meta, col.size = uint32(c.Uint8()), 8
	case TypeTime2:
		col.readFraction(c, 3)
	case TypeTimestamp2:
		col.readFraction(c, 4)
	case TypeDatetime2:
		col.readFraction(c, 5)
	case TypeBit:
		col.Meta = uint32(c.Uint16())
		col.Length = int(col.Meta>>8*8 + col.Meta&0xff)
		col.size = (col.Length + 7) / 8
	case TypeDecimal:
		col.Length, col.Scale = int(c.Uint8()), int(c.Uint8())
		if col.Meta = uint32(col.Length<<8 | col.Scale); col.Scale <= col.Length {
			col.size = DecimalSize(col.Length, col.Scale)
		}
	case TypeVarchar, TypeVarcharCompressed:
		col.Meta = uint32(c.Uint16())
		col.setMaxLength(int(col.Meta))
	case TypeString, TypeEnum, TypeSet:
		col.readStringMeta(c)
	case TypeTinyBlob, TypeMediumBlob, TypeLongBlob, TypeBlob, TypeBlobCompressed, TypeGeometry, TypeJSON, TypeVector:
		if col.Meta = uint32(c.Uint8()); col.Meta <= 4 {
			col.prefix = int(col.Meta)
		}
	case TypeArray:
		col.readArrayMeta(c)
	default:
	}
}

const maxFractionDigits = 6

func (col *Column) readFraction(c *cursor.Cursor, wholeSize int) {
	if col.Meta = uint32(c.Uint8()); col.Meta <= maxFractionDigits {
		col.Scale = int(col.Meta)
		col.size = wholeSize + (col.Scale+1)/2
	}
}

func (col *Column) setMaxLength(length int) {
	if col.Length, col.prefix = length, 1; length > 255 {
		col.prefix = 2
	}
}

// readStringMeta reads a real type and a length, whose two high bits are
// stored inverted in bits 4 and 5 of the type.
func (col *Column) readStringMeta(c *cursor.Cursor) {
	realType, length := c.Uint8(), c.Uint8()
	col.Meta = uint32(realType)<<8 | uint32(length)
	if col.LoggedType == TypeString && realType != 0 {
		col.Type = ColumnType(realType | 0x30)
	}
	switch col.Type {
	case TypeEnum, TypeSet:
		if length <= 8 {
			col.size = int(length)
		}
	case TypeString, TypeVarString:
		if realType == 0 {
			col.setMaxLength(int(length))
		} else {
			col.setMaxLength(int(realType&0x30^0x30)<<4 | int(length))
		}
	default:
	}
}

func (col *Column) readArrayMeta(c *cursor.Cursor) {
	col.ElementType, col.prefix = ColumnType(c.Uint8()), 4
	switch col.ElementType {
	case TypeVarchar:
		col.Meta = uint32(c.Uint(3))
	case TypeDecimal:
		col.Meta = uint32(cursor.BigEndian(c.Bytes(2)))
	case TypeTime2, TypeDatetime2, TypeTimestamp2:
		col.Meta = uint32(c.Uint8())
	default:
	}
}

// Measurable reports whether the size of the column's values can be known.
func (col *Column) Measurable() bool { return col.size > 0 || col.prefix > 0 }

// Cut splits the column's value, without its length, from the start of data.
func (col *Column) Cut(data []byte) (value, rest []byte, ok bool) {
	size := uint64(col.size)
	if size == 0 {
		if col.prefix == 0 || len(data) < col.prefix {
			return nil, nil, false
		}
		switch col.prefix {
		case 1:
			size = uint64(data[0])
		case 2:
			size = uint64(binary.LittleEndian.Uint16(data))
		default:
			size = cursor.LittleEndian(data[:col.prefix])
		}
		data = data[col.prefix:]
	}
	if size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], true
}

// ValueSize is how many bytes the value at the start of data claims, with its length.
func (col *Column) ValueSize(data []byte) uint64 {
	return uint64(col.size+col.prefix) + cursor.LittleEndian(data[:min(col.prefix, len(data))])
}

// Element describes the elements of a TypeArray column.
func (col *Column) Element() Column {
	element := Column{LoggedType: col.ElementType, Nullable: col.Nullable}
	meta := cursor.New([]byte{byte(col.Meta), byte(col.Meta >> 8)})
	if col.ElementType == TypeDecimal {
		meta = cursor.New([]byte{byte(col.Meta >> 8), byte(col.Meta)})
	}
	element.readMeta(&meta)
	return element
}

// AppendValue is the reverse of Cut: it appends value with its length.
func (col *Column) AppendValue(dst, value []byte) []byte {
	for i := range col.prefix {
		dst = append(dst, byte(len(value)>>(8*i)))
	}
	return append(dst, value...)
}
