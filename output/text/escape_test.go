package text

import (
	"math/rand/v2"
	"testing"
)

func TestEscapingByWordsEqualsEscapingByBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const neighbours = "\x00\x1f !&'([\\]\x7f\x80\x9f\xa7\xdc\xff"
	for range 20000 {
		text := make([]byte, random.IntN(100))
		for i := range text {
			if text[i] = 'a'; random.IntN(6) == 0 {
				text[i] = neighbours[random.IntN(len(neighbours))]
			}
		}
		for _, escapes := range []*Escapes{valueEscapes(), commentEscapes()} {
			var want string
			for _, b := range text {
				want += string(escapes.texts[b][:escapes.sizes[b]])
			}
			if got := appendEscaped(nil, text, escapes); string(got) != want {
				t.Fatalf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}
