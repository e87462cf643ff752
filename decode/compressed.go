package decode

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"
)

// Compressed reports whether the column is one of MariaDB's COMPRESSED ones,
// whose values are read through AppendUncompressed.
func (col *Column) Compressed() bool {
	return col.Type == TypeBlobCompressed || col.Type == TypeVarcharCompressed
}

// AppendUncompressed appends what a value of a COMPRESSED column stands for. A
// value is empty, or a zero and the plain bytes, or
//
//	0x80 + 8 if zlib's frame is left off + size of the length 1 | length, highest byte first | stream
func AppendUncompressed(dst, value []byte) ([]byte, error) {
	c := cursor.New(value)
	marker := c.Uint8()
	if marker == 0 {
		return append(dst, value[min(1, len(value)):]...), nil
	}
	size := cursor.BigEndian(c.Bytes(uint64(marker & 7)))
	if c.Failed() || marker&0xf0 != 0x80 || size > MaxInflatedSize {
		return dst, ErrMalformed
	}
	open, out := inflate, bytes.NewBuffer(dst)
	if marker&8 != 0 {
		open = inflateBare
	}
	if err := open(out, c.Rest(), int64(size)); err != nil {
		return dst, err
	}
	return out.Bytes(), nil
}

var bareInflaters sync.Pool

func inflateBare(out *bytes.Buffer, stream []byte, size int64) error {
	reader, pooled := bareInflaters.Get().(io.Reader)
	if resetter, resets := reader.(flate.Resetter); !pooled || !resets || resetter.Reset(bytes.NewReader(stream), nil) != nil {
		reader = flate.NewReader(bytes.NewReader(stream))
	}
	defer bareInflaters.Put(reader)
	if n, err := out.ReadFrom(io.LimitReader(reader, size+1)); err != nil || n != size {
		return ErrMalformed
	}
	return nil
}
