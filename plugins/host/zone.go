package host

import (
	"encoding/binary"
	"slices"
	"time"
)

// zoneRules returns a TZif file (RFC 8536) that agrees with location at every
// time that a log can hold. The name alone would not do: TZ may be a POSIX rule.
func zoneRules(location *time.Location) []byte {
	var times, indexes, names []byte
	var kinds [][6]byte
	nameOffsets := make(map[string]byte)
	for at := time.Unix(0, 0).In(location); at.Unix() < 1<<32; {
		name, offset := at.Zone()
		if _, known := nameOffsets[name]; !known {
			nameOffsets[name], names = byte(len(names)), append(append(names, name...), 0)
		}
		kind := [6]byte{5: nameOffsets[name]}
		binary.BigEndian.PutUint32(kind[:], uint32(offset))
		if at.IsDST() {
			kind[4] = 1
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
		times, indexes = binary.BigEndian.AppendUint64(times, uint64(at.Unix())), append(indexes, byte(slices.Index(kinds, kind)))
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(at) {
			end = at.Add(time.Hour) // ZoneBounds stands still on the last day of a leap year
		}
		at = end
	}
	// Readers of version 2 skip the first block, which may be a single empty zone.
	file := append(appendZoneHeader(nil, 0, 1, 1), make([]byte, 7)...)
	file = append(append(appendZoneHeader(file, len(indexes), len(kinds), len(names)), times...), indexes...)
	for _, kind := range kinds {
		file = append(file, kind[:]...)
	}
	return append(append(file, names...), "\n\n"...)
}

func appendZoneHeader(dst []byte, transitions, kinds, nameBytes int) []byte {
	dst = append(append(dst, "TZif2"...), make([]byte, 15+3*4)...)
	for _, count := range []int{transitions, kinds, nameBytes} {
		dst = binary.BigEndian.AppendUint32(dst, uint32(count))
	}
	return dst
}
