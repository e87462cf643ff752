package decode

import (
	"encoding/binary"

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
func (col *Column) Temporal(value []byte) Temporal {
	switch col.Type {
	case TypeDate, TypeNewDate:
		n := uint32(Uint(value))
		return Temporal{Year: n >> 9, Month: n >> 5 & 15, Day: n & 31}
	case TypeTime:
		signed := Int(value)
		n := uint32(max(signed, -signed))
		return Temporal{Negative: signed < 0, Hour: n / 10000, Minute: n / 100 % 100, Second: n % 100}
	case TypeDatetime:
		date, clock := uint32(Uint(value)/1e6), uint32(Uint(value)%1e6)
		return Temporal{Year: date / 10000, Month: date / 100 % 100, Day: date % 100, Hour: clock / 10000, Minute: clock / 100 % 100, Second: clock % 100}
	case TypeTime2:
		return UnpackTime(repack(value, 3))
	case TypeDatetime2:
		return UnpackDatetime(repack(value, 5))
	default:
		return Temporal{}
	}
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
func UnpackTime(packed int64) Temporal {
	n := uint64(max(packed, -packed))
	clock := uint32(n >> 24)
	return Temporal{Negative: packed < 0, Hour: clock >> 12 & 1023, Minute: clock >> 6 & 63, Second: clock & 63, Microsecond: uint32(n & (1<<24 - 1))}
}

// UnpackDatetime reads the packed form of a DATE or DATETIME.
func UnpackDatetime(packed int64) Temporal {
	t := UnpackTime(packed)
	date := uint32(uint64(max(packed, -packed)) >> 41)
	t.Negative, t.Year, t.Month, t.Day, t.Hour = false, date>>5/13, date>>5%13, date&31, t.Hour&31
	return t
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
	dst = digits.AppendPadded(dst, uint64(t.Year), 4)
	dst = digits.AppendTwo(append(dst, '-'), t.Month)
	return digits.AppendTwo(append(dst, '-'), t.Day)
}

// AppendTime appends [-]hh:mm:ss, and a fraction of scale digits, at most 6.
func (t *Temporal) AppendTime(dst []byte, scale int) []byte {
	if t.Negative {
		dst = append(dst, '-')
	}
	dst = digits.AppendTwo(dst, t.Hour)
	dst = digits.AppendTwo(append(dst, ':'), t.Minute)
	dst = digits.AppendTwo(append(dst, ':'), t.Second)
	if scale == 0 {
		return dst
	}
	return digits.AppendPadded(append(dst, '.'), uint64(t.Microsecond/uint32(digits.PowersOfTen[maxFractionDigits-scale])), scale)
}

// AppendDatetime appends the date, a space and the time.
func (t *Temporal) AppendDatetime(dst []byte, scale int) []byte {
	return t.AppendTime(append(t.AppendDate(dst), ' '), scale)
}
