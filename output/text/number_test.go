package text

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestTwentyDigitsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var numbers []float64
	for exponent := -7; exponent < 19; exponent++ {
		power := math.Pow10(exponent)
		numbers = append(numbers, power, math.Nextafter(power, 1e30), math.Nextafter(10*power, 0))
		for range 500 {
			// Short fractions in binary end in a 5, which tests the rounding of ties.
			n := power * (1 + 8*random.Float64())
			numbers = append(numbers, n, math.Float64frombits(math.Float64bits(n)>>(20+exponent)<<(20+exponent)))
		}
	}
	for _, n := range numbers {
		if n < 1e-7 || n >= 1e19 {
			continue
		}
		mantissa, exponent, _ := strings.Cut(big.NewFloat(n).Text('e', doubleDigits-1), "e")
		wantExponent, _ := strconv.Atoi(exponent)
		if got, gotExponent := twentyDigits(nil, n); string(got) != strings.Replace(mantissa, ".", "", 1) || gotExponent != wantExponent {
			t.Fatalf("%v: got %s e%d, want %s e%d", n, got, gotExponent, mantissa, wantExponent)
		}
	}
}

// The expected text is what C's printf gives.
func TestAppendG(t *testing.T) {
	for _, c := range []struct {
		number    float64
		precision int
		want      string
	}{
		{0.1, 20, "0.10000000000000000555"}, {1e19, 20, "10000000000000000000"}, {1e20, 20, "1e+20"},
		{0.0001, 6, "0.0001"}, {0.00001, 6, "1e-05"}, {100000, 6, "100000"}, {999999.5, 6, "1e+06"},
		{5e-324, 20, "4.9406564584124654418e-324"}, {math.Copysign(0, -1), 14, "-0"}, {math.Inf(-1), 6, "-inf"},
	} {
		if got := AppendG(nil, c.number, c.precision); string(got) != c.want {
			t.Errorf("%%.%dg of %v: got %s, want %s", c.precision, c.number, got, c.want)
		}
	}
}
