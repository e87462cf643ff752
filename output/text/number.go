package text

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
)

// AppendDecimal appends a DECIMAL, or 0 for bytes that are not one, as the reference does.
func AppendDecimal(dst, value []byte, precision, scale int) []byte {
	dst, valid := decode.AppendDecimal(dst, value, precision, scale)
	if !valid {
		return append(dst, '0')
	}
	return dst
}

// doubleDigits is the precision of DOUBLE values in row comments.
const doubleDigits = 20

// AppendG appends number as C's printf does for %.*g.
func AppendG(dst []byte, number float64, precision int) []byte {
	if math.Signbit(number) {
		dst, number = append(dst, '-'), -number
	}
	switch {
	case number == 0:
		return append(dst, '0')
	case math.IsInf(number, 0):
		return append(dst, "inf"...)
	case math.IsNaN(number):
		return append(dst, "nan"...)
	}
	var buffer [40]byte
	figures, exponent := significantDigits(buffer[:0], number, precision)
	for figures[len(figures)-1] == '0' {
		figures = figures[:len(figures)-1]
	}
	switch {
	case exponent < -4 || exponent >= precision:
		if dst = append(dst, figures[0]); len(figures) > 1 {
			dst = append(append(dst, '.'), figures[1:]...)
		}
		sign := byte('+')
		if exponent < 0 {
			sign, exponent = '-', -exponent
		}
		return digits.AppendTwo(append(dst, 'e', sign), uint32(exponent))
	case exponent < 0:
		return append(append(dst, "0.000"[:1-exponent]...), figures...)
	case len(figures) <= exponent+1:
		return append(dst, figures[:exponent+1]...) // with the zeros that were trimmed
	default:
		return append(append(append(dst, figures[:exponent+1]...), '.'), figures[exponent+1:]...)
	}
}

// significantDigits rounds a positive number to d.ddd × 10^exponent.
func significantDigits(buffer []byte, number float64, precision int) (figures []byte, exponent int) {
	if precision == doubleDigits && number >= 1e-7 && number < 1e19 {
		return twentyDigits(buffer, number)
	}
	text := strconv.AppendFloat(buffer, number, 'e', precision-1, 64)
	end := bytes.IndexByte(text, 'e')
	for _, b := range text[end+2:] {
		exponent = exponent*10 + int(b-'0')
	}
	if text[end+1] == '-' {
		exponent = -exponent
	}
	text[1] = text[0]
	return text[1:end], exponent
}

// powersOfFive reaches the largest that fits in 64 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// twentyDigits is exact in 128-bit arithmetic for numbers from 1e-7 to 1e19.
// strconv needs big numbers for this many digits, and takes ten times as long.
func twentyDigits(buffer []byte, number float64) (figures []byte, exponent int) {
	const half = 1e10
	mantissa, binary := math.Float64bits(number)&(1<<52-1)|1<<52, int(math.Float64bits(number)>>52)-1075
	// This is log10 of the leading bit, rounded down: right or one too low.
	for exponent = (binary + 52) * 78913 >> 18; ; exponent++ {
		scale := doubleDigits - 1 - exponent
		high, low := bits.Mul64(mantissa, powersOfFive[scale])
		high, low = shiftRounded(high, low, -(binary + scale))
		if first, second := bits.Div64(high, low, half); first < half {
			return digits.AppendPadded(digits.AppendPadded(buffer, first, 10), second, 10), exponent
		}
	}
}

// shiftRounded divides a 128-bit number by 2^shift, rounding half to even. shift is below 64.
func shiftRounded(high, low uint64, shift int) (uint64, uint64) {
	if shift <= 0 {
		return high<<-shift | low>>(64+shift), low << -shift
	}
	dropped := low << (64 - shift)
	high, low = high>>shift, low>>shift|high<<(64-shift)
	if dropped > 1<<63 || dropped == 1<<63 && low&1 != 0 {
		low, carry := bits.Add64(low, 1, 0)
		return high + carry, low
	}
	return high, low
}
