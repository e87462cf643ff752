package source

import (
	"errors"
	"io"
	"os"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/report"
)

// stream is the plain bytes of a log.
type stream struct {
	io.Reader
	// file is set if the bytes are those of a regular file, from its start, so
	// that they can be skipped and read again.
	file  *os.File
	close func()
}

// openStream opens a file, or stdin for "-". idle is called before a wait for input.
func openStream(name string, stdin *os.File, idle func()) (stream, error) {
	if name == "-" {
		return stream{Reader: &fileReader{stdin, name, idle}, close: func() {}}, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return stream{}, &report.SystemError{What: "File '" + name + "' not found", Err: err}
	}
	s := stream{Reader: &fileReader{file, name, idle}, close: func() { _ = file.Close() }}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		s.Reader, s.file = &fileReader{file, name, nil}, file
	}
	return s, nil
}

// size is asked each time, since a server may still be writing the file.
func (s *stream) size() (uint64, bool) {
	if s.file == nil {
		return 0, false
	}
	info, err := s.file.Stat()
	if err != nil {
		return 0, false
	}
	return uint64(info.Size()), true
}

type fileReader struct {
	file *os.File
	name string
	idle func()
}

func (r *fileReader) Read(data []byte) (int, error) {
	if r.idle != nil && wouldBlock(r.file) {
		r.idle()
	}
	n, err := r.file.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &report.SystemError{What: "Error reading file '" + r.name + "'", Err: err}
	}
	return n, err
}
