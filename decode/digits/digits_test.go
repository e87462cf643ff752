package digits

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAgreesWithStrconv(t *testing.T) {
	numbers := []uint64{0, math.MaxUint64, 1 << 63}
	for _, power := range PowersOfTen {
		numbers = append(numbers, power-1, power, power+1)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		numbers = append(numbers, random.Uint64()>>random.IntN(64))
	}
	for i, n := range numbers {
		width := 1 + i%19
		for _, c := range []struct {
			got  []byte
			want string
		}{
			{Append([]byte("x"), n), "x" + strconv.FormatUint(n, 10)},
			{AppendInt(nil, int64(n)), strconv.FormatInt(int64(n), 10)},
			{AppendPadded(nil, n, width), fmt.Sprintf("%0*d", width, n)},
			{AppendTwo(nil, uint32(n%150)), fmt.Sprintf("%02d", n%150)},
		} {
			if string(c.got) != c.want {
				t.Fatalf("got %s, want %s", c.got, c.want)
			}
		}
	}
}
