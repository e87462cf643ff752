package script

import (
	"fmt"

	"github.com/mysqlbinlog/mysqlbinlog/output/tempfile"
)

// Spool keeps bytes in memory up to a limit, and in a temporary file beyond it.
// The zero value is empty.
type Spool struct {
	// The bytes are those of the file, then those of tail.
	file     *tempfile.File
	fileSize int64
	tail     []byte
}

const spoolMemory = 2 << 20

// Size is the number of bytes appended.
func (s *Spool) Size() int64 { return s.fileSize + int64(len(s.tail)) }

// Append adds data at the end.
func (s *Spool) Append(data []byte) error {
	if len(s.tail)+len(data) <= spoolMemory {
		s.tail = append(s.tail, data...)
		return nil
	}
	if s.file == nil {
		file, err := tempfile.Create("mysqlbinlog-")
		if err != nil {
			return fmt.Errorf("cannot hold a large statement: %w", err)
		}
		s.file = file
	}
	for _, part := range [][]byte{s.tail, data} {
		if _, err := s.file.WriteAt(part, s.fileSize); err != nil {
			return fmt.Errorf("cannot hold a large statement: %w", err)
		}
		s.fileSize += int64(len(part))
	}
	s.tail = s.tail[:0]
	return nil
}

// ReadAt reads bytes that were written. It may be called from many goroutines.
func (s *Spool) ReadAt(data []byte, offset int64) (n int, err error) {
	if offset < s.fileSize {
		if n, err = s.file.ReadAt(data[:min(int64(len(data)), s.fileSize-offset)], offset); err != nil {
			return n, err
		}
	}
	if start := offset + int64(n) - s.fileSize; n < len(data) && start < int64(len(s.tail)) {
		n += copy(data[n:], s.tail[start:])
	}
	return n, nil
}

// Close empties the spool, which can then be used again.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
	*s = Spool{}
}
