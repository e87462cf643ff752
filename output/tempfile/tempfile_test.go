package tempfile

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func create(t *testing.T, variable string) *File {
	t.Setenv(EncryptVariable, variable)
	f, err := Create("test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestReadsWhatWasLastWritten(t *testing.T) {
	for _, variable := range []string{"", "1"} {
		f, source := create(t, variable), rand.NewChaCha8([32]byte{})
		random := rand.New(source)
		var want []byte
		for range 100 {
			if random.IntN(3) == 0 {
				want = want[:random.IntN(len(want)+1)]
			}
			data := make([]byte, 1+random.IntN(2*scratchSize))
			_, _ = source.Read(data)
			if _, err := f.WriteAt(data, int64(len(want))); err != nil {
				t.Fatal(err)
			}
			want = append(want, data...)
			from := random.IntN(len(want))
			got := make([]byte, random.IntN(len(want)-from+1))
			if _, err := f.ReadAt(got, int64(from)); err != nil || !bytes.Equal(got, want[from:from+len(got)]) {
				t.Fatalf("%q: wrong bytes from %d: %v", variable, from, err)
			}
		}
	}
}

func TestTheSameTextNeverLooksTheSameOnDisk(t *testing.T) {
	text := bytes.Repeat([]byte("secret"), 10)
	seen := map[string]bool{string(text): true}
	for range 2 {
		f := create(t, "1")
		for range 3 {
			stored := make([]byte, len(text))
			if _, err := f.WriteAt(text, 0); err != nil {
				t.Fatal(err)
			}
			if _, err := f.file.ReadAt(stored, 0); err != nil || seen[string(stored)] {
				t.Fatalf("stored %q: %v", stored, err)
			}
			seen[string(stored)] = true
		}
	}
}
