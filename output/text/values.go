package text

import (
	"strconv"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
)

// appendValue appends a value to dst, which is out's buffer. ok is false if the
// reference gives up on the event there.
func (r *renderer) appendValue(out *ordered.Output, dst []byte, col *column, value []byte) (_ []byte, ok bool) {
	switch col.Type {
	case decode.TypeVarchar, decode.TypeVarString, decode.TypeString, decode.TypeBlob:
		return r.appendQuoted(out, dst, value), true
	case decode.TypeJSON:
		if r.Dialect.Rows80 {
			return r.appendJSON(out, dst, value)
		}
		return r.appendQuoted(out, dst, value), true
	case decode.TypeVector:
		return appendVector(out, dst, value), true
	default:
		return AppendScalar(dst, &col.Column, value, r.Dialect.Rows80), true
	}
}

func (r *renderer) appendQuoted(out *ordered.Output, dst, text []byte) []byte {
	return append(AppendEscaped(out, append(dst, '\''), text, r.escapes), '\'')
}

// floatWidth is what FLOAT values are padded to.
const floatWidth = 20

// AppendScalar appends a value that is not a string, with the reference's
// oddities: both readings of a negative integer, six digits of a FLOAT, colons
// in a DATE, 1900 for the zero YEAR, and an old TIME read as unsigned.
func AppendScalar(dst []byte, col *decode.Column, value []byte, unsignedTimestamps bool) []byte {
	switch col.Type {
	case decode.TypeTiny, decode.TypeShort, decode.TypeInt24, decode.TypeLong, decode.TypeLongLong:
		if value[len(value)-1] < 0x80 {
			return digits.Append(dst, decode.Uint(value))
		}
		return append(digits.Append(append(digits.AppendInt(dst, decode.Int(value)), " ("...), decode.Uint(value)), ')')
	case decode.TypeDecimal:
		return AppendDecimal(dst, value, col.Length, col.Scale)
	case decode.TypeDouble:
		return AppendG(dst, decode.Double(value), doubleDigits)
	case decode.TypeFloat:
		end := len(dst) + floatWidth
		for dst = AppendG(dst, float64(decode.Float(value)), 6); len(dst) < end; {
			dst = append(dst, ' ')
		}
		return dst
	case decode.TypeEnum:
		return digits.Append(dst, decode.Uint(value))
	case decode.TypeSet:
		return appendBits(dst, value, 8*len(value))
	case decode.TypeBit:
		return appendBits(dst, value, col.Length)
	case decode.TypeYear:
		return digits.Append(dst, 1900+uint64(value[0]))
	case decode.TypeTimestamp, decode.TypeTimestamp2:
		seconds, microseconds := col.Timestamp(value)
		if unsignedTimestamps && col.Type == decode.TypeTimestamp2 {
			dst = digits.Append(dst, uint64(seconds))
		} else {
			dst = digits.AppendInt(dst, int64(int32(seconds)))
		}
		return decode.AppendFraction(dst, microseconds, col.Scale)
	default:
		return appendTemporal(dst, col, value)
	}
}

func appendTemporal(dst []byte, col *decode.Column, value []byte) []byte {
	var t decode.Temporal
	t.Parse(col, value)
	switch col.Type {
	case decode.TypeDatetime:
		return t.AppendDatetime(dst, 0)
	case decode.TypeDatetime2:
		dst = t.AppendDatetime(append(dst, '\''), col.Scale)
	case decode.TypeTime2:
		dst = t.AppendTime(append(dst, '\''), col.Scale)
	case decode.TypeTime:
		n := uint32(decode.Uint(value))
		t = decode.Temporal{Hour: n / 10000, Minute: n / 100 % 100, Second: n % 100}
		dst = t.AppendTime(append(dst, '\''), 0)
	default:
		dst = t.AppendDate(append(dst, '\''))
		dst[len(dst)-6], dst[len(dst)-3] = ':', ':'
	}
	return append(dst, '\'')
}

// appendBits appends the last count bits of value.
func appendBits(dst, value []byte, count int) []byte {
	dst = append(dst, "b'"...)
	for bit := 8*len(value) - count; bit < 8*len(value); bit++ {
		dst = append(dst, '0'+value[bit/8]>>(7-bit%8)&1)
	}
	return append(dst, '\'')
}

func appendVector(out *ordered.Output, dst, value []byte) []byte {
	dst = append(dst, '[')
	for ; len(value) >= 4; value = value[4:] {
		if dst = strconv.AppendFloat(out.Keep(dst), float64(decode.Float(value)), 'e', 5, 64); len(value) >= 8 {
			dst = append(dst, ',')
		}
	}
	return append(dst, ']')
}
