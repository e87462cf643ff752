package decode

import (
	"encoding/binary"
	"fmt"

	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// Temporal is a DATE, TIME or DATETIME. Unlike time.Time it holds zero dates,
// invalid dates and negative times as they are.
type Temporal struct {
	Negative             bool
	Year, Month, Day     uint32
	Hour, Minute, Second uint32
	Microsecond          uint32
}

// Temporal reads a value of a DATE, TIME or DATETIME column, in either format.
func (col *Column) Temporal(value []byte) (t Temporal) {
	t.Parse(col, value)
	return t
}

// Parse is Column.Temporal in place.
func (t *Temporal) Parse(col *Column, value []byte) {
	*t = Temporal{}
	switch col.Type {
	case TypeDatetime2:
		t.unpackDatetime(repack(value, 5))
	case TypeDate, TypeNewDate:
		n := uint32(Uint(value))
		t.Year, t.Month, t.Day = n>>9, n>>5&15, n&31
	case TypeTime2:
		t.unpackTime(repack(value, 3))
	case TypeTime:
		signed := Int(value)
		t.Negative = signed < 0
		t.Hour, t.Minute, t.Second = splitDigits(uint32(max(signed, -signed)))
	case TypeDatetime:
		t.Year, t.Month, t.Day = splitDigits(uint32(Uint(value) / 1e6))
		t.Hour, t.Minute, t.Second = splitDigits(uint32(Uint(value) % 1e6))
	default:
	}
}

// splitDigits takes apart the decimal number that the old formats store.
func splitDigits(n uint32) (rest, secondLastPair, lastPair uint32) {
	return n / 10000, n / 100 % 100, n % 100
}

// microsecondsPerUnit is indexed by the bytes that a fraction takes.
var microsecondsPerUnit = [...]uint64{0, 10000, 100, 1}

// repack turns a stored value, which is offset so that it sorts as bytes, into
// a signed number with 24 bits of microseconds.
func repack(value []byte, wholeSize int) int64 {
	signed := int64(cursor.BigEndian(value) - 1<<(8*len(value)-1))
	magnitude := uint64(max(signed, -signed))
	fractionSize := len(value) - wholeSize
	fraction := magnitude & (1<<(8*fractionSize) - 1)
	packed := int64(magnitude>>(8*fractionSize)<<24 + fraction*microsecondsPerUnit[fractionSize])
	if signed < 0 {
		return -packed
	}
	return packed
}

// UnpackTime reads the packed form of a TIME, which JSON documents also use.
func UnpackTime(packed int64) (t Temporal) {
	t.unpackTime(packed)
	return t
}

func (t *Temporal) unpackTime(packed int64) {
	n := uint64(max(packed, -packed))
	clock := uint32(n >> 24)
	t.Negative, t.Hour, t.Minute, t.Second, t.Microsecond = packed < 0, clock>>12&1023, clock>>6&63, clock&63, uint32(n&(1<<24-1))
}

// UnpackDatetime reads the packed form of a DATE or DATETIME.
func UnpackDatetime(packed int64) (t Temporal) {
	t.unpackDatetime(packed)
	return t
}

func (t *Temporal) unpackDatetime(packed int64) {
	t.unpackTime(packed)
	date := uint32(uint64(max(packed, -packed)) >> 41)
	t.Negative, t.Year, t.Month, t.Day, t.Hour = false, date>>5/13, date>>5%13, date&31, t.Hour&31
}

// Timestamp reads a TIMESTAMP as Unix time. Zero stands for the zero date.
func (col *Column) Timestamp(value []byte) (seconds, microseconds uint32) {
	if col.Type == TypeTimestamp {
		return uint32(Uint(value)), 0
	}
	return binary.BigEndian.Uint32(value), uint32(cursor.BigEndian(value[4:]) * microsecondsPerUnit[len(value)-4])
}

// AppendDate appends YYYY-MM-DD.
func (t *Temporal) AppendDate(dst []byte) []byte {
	if t.Year > 9999 || t.Month > 99 || t.Day > 99 {
		return fmt.Appendf(dst, "%04d-%02d-%02d", t.Year, t.Month, t.Day)
	}
	d := digits.Eight(t.Year*10000 + t.Month*100 + t.Day)
	dst = binary.LittleEndian.AppendUint64(dst, d&0xffffffff|'-'<<32|d>>32&0xffff<<40|'-'<<56)
	return binary.LittleEndian.AppendUint16(dst, uint16(d>>48))
}

// AppendTime appends [-]hh:mm:ss, and a fraction of scale digits, at most 6.
func (t *Temporal) AppendTime(dst []byte, scale int) []byte {
	if t.Negative {
		dst = append(dst, '-')
	}
	if t.Hour > 99 {
		dst = digits.Append(dst, uint64(t.Hour/100))
	}
	d := digits.Eight(t.Hour%100*10000+t.Minute*100+t.Second) >> 16
	dst = binary.LittleEndian.AppendUint64(dst, d&0xffff|':'<<16|d>>16&0xffff<<24|':'<<40|d>>32<<48)
	return AppendFraction(dst, t.Microsecond, scale)
}

// AppendFraction appends a point and the first scale digits of microseconds, unless scale is 0.
func AppendFraction(dst []byte, microseconds uint32, scale int) []byte {
	if scale == 0 {
		return dst
	}
	if microseconds >= 1e6 {
		// Only a damaged value has more digits.
		return digits.Append(append(dst, '.'), uint64(microseconds)/digits.PowersOfTen[maxFractionDigits-scale])
	}
	return binary.LittleEndian.AppendUint64(dst, digits.Eight(microseconds)>>16<<8|'.')[:len(dst)+1+scale]
}

// AppendDatetime appends the date, a space and the time.
func (t *Temporal) AppendDatetime(dst []byte, scale int) []byte {
	return t.AppendTime(append(t.AppendDate(dst), ' '), scale)
}
