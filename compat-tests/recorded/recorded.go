// Package recorded holds what the real tools did with the logs in testdata, so
// that we can be compared with them where they are not installed. The record
// command writes it.
package recorded

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"

	"github.com/klauspost/compress/zstd"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
)

// File is the recording's name in testdata.
const File = "expected.gob.zst"

// Entry is a case, with paths relative to testdata, and the real tool's outcome.
type Entry struct {
	Case differential.Case
	Want differential.Outcome
}

// Save writes a recording. Outcomes repeat each other, so together they
// compress to a small part of their size.
func Save(path string, entries []Entry) error {
	var packed bytes.Buffer
	writer, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(writer).Encode(entries), writer.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

// Load reads a recording.
func Load(path string) ([]Entry, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := zstd.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var entries []Entry
	err = gob.NewDecoder(reader).Decode(&entries)
	return entries, err
}
