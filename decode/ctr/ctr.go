// Package ctr is AES in counter mode, from any offset.
package ctr

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

// Stream is a key stream. Its counter is Nonce and then the number of the block.
type Stream struct {
	Block cipher.Block
	Nonce uint64
}

// Apply encrypts or decrypts in place data that lies at offset. Many goroutines may call it.
func (s *Stream) Apply(data []byte, offset int64) {
	var counter [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[:], s.Nonce)
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.Block, counter[:])
	skipped := make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	stream.XORKeyStream(data, data)
}
