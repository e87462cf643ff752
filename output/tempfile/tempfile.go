// Package tempfile keeps what outgrows memory in a file that no one else can
// find, and that on request no one else can read.
package tempfile

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"os"

	"github.com/mysqlbinlog/mysqlbinlog/decode/ctr"
)

// EncryptVariable is set in the environment to have files encrypted with a key
// that is never stored. Being a variable, it reaches plugins too.
const EncryptVariable = "MYSQLBINLOG_ENCRYPT_TEMP"

// File is a temporary file that is written at its end.
type File struct {
	file     *os.File
	unlinked bool

	// block is nil unless the file is encrypted.
	block cipher.Block
	// Bytes that are written again start a new run, so that no key stream is used twice.
	runs    []run
	size    int64
	scratch []byte
}

// run is the part of the file from start up to the next run.
type run struct {
	start int64
	ctr.Stream
}

const scratchSize = 128 << 10

// Create makes an empty file in the system's temporary folder.
func Create(prefix string) (*File, error) {
	file, err := os.CreateTemp("", prefix)
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	f := &File{file: file, unlinked: os.Remove(file.Name()) == nil}
	if os.Getenv(EncryptVariable) != "" {
		var key [32]byte
		rand.Read(key[:])
		f.block, _ = aes.NewCipher(key[:]) // Only a key's size can be wrong.
		f.runs, f.scratch = []run{{Stream: ctr.Stream{Block: f.block}}}, make([]byte, scratchSize)
	}
	return f, nil
}

// WriteAt replaces all from offset on, which must not lie past the end, with data.
func (f *File) WriteAt(data []byte, offset int64) (n int, err error) {
	if f.block == nil {
		return f.file.WriteAt(data, offset)
	}
	if offset < f.size {
		f.startRun(offset)
	}
	f.size = offset + int64(len(data))
	for n < len(data) && err == nil {
		piece := f.scratch[:copy(f.scratch, data[n:])]
		f.runs[len(f.runs)-1].Apply(piece, offset+int64(n))
		var written int
		written, err = f.file.WriteAt(piece, offset+int64(n))
		n += written
	}
	return n, err
}

func (f *File) startRun(start int64) {
	next := run{start, ctr.Stream{Block: f.block, Nonce: f.runs[len(f.runs)-1].Nonce + 1}}
	for len(f.runs) > 0 && f.runs[len(f.runs)-1].start >= start {
		f.runs = f.runs[:len(f.runs)-1]
	}
	f.runs = append(f.runs, next)
}

// ReadAt reads bytes that were written. Many goroutines may call it, but not during a WriteAt.
func (f *File) ReadAt(data []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(data, offset)
	data = data[:n]
	for i := len(f.runs) - 1; i >= 0 && len(data) > 0; i-- {
		if from := max(f.runs[i].start-offset, 0); from < int64(len(data)) {
			f.runs[i].Apply(data[from:], offset+from)
			data = data[:from]
		}
	}
	return n, err
}

// Close removes the file.
func (f *File) Close() error {
	err := f.file.Close()
	if !f.unlinked {
		_ = os.Remove(f.file.Name())
	}
	return err
}
