package json

import (
	"fmt"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

const (
	spoolMemory = 4 << 20
	spoolPiece  = 256 << 10
)

// A spool holds a transaction's messages: the first in a temporary file if
// there are many, and the rest in buf, to which they are appended.
type spool struct {
	buf     []byte
	file    *sdk.TempFile
	written int64
}

func (s *spool) size() int64 { return s.written + int64(len(s.buf)) }

func (s *spool) spill() error {
	if len(s.buf) < spoolMemory {
		return nil
	}
	return s.flush()
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = sdk.CreateTemp("mysqlbinlog-json-"); err != nil {
			return spoolError(err)
		}
	}
	_, err = s.file.WriteAt(s.buf, s.written)
	s.written, s.buf = s.size(), s.buf[:0]
	return spoolError(err)
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot hold a large transaction until it commits (TMPDIR chooses the folder): %w", err)
}

func (s *spool) truncate(size int64) {
	s.written = min(s.written, size)
	s.buf = s.buf[:size-s.written]
}

// each visits all that is held, in pieces that may end inside a line.
func (s *spool) each(visit func(piece []byte) error) error {
	buffer := make([]byte, min(s.written, spoolPiece))
	for at := int64(0); at < s.written; at += spoolPiece {
		piece := buffer[:min(s.written-at, spoolPiece)]
		if _, err := s.file.ReadAt(piece, at); err != nil {
			return spoolError(err)
		}
		if err := visit(piece); err != nil {
			return err
		}
	}
	return visit(s.buf)
}

func (s *spool) clear() {
	if s.file != nil {
		_ = s.file.Close()
	}
	if s.file, s.written, s.buf = nil, 0, s.buf[:0]; cap(s.buf) > 2*spoolMemory {
		s.buf = nil // a huge value has passed
	}
}
