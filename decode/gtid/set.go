package gtid

import (
	"slices"
	"sort"

	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
)

// Set is a set of GTIDs. The zero value is empty and ready.
type Set struct {
	// Sorted by source; none is empty.
	members []member
}

type member struct {
	source Source
	// Sorted, and neither overlapping nor touching.
	intervals []interval
}

// interval includes start and excludes end.
type interval struct{ start, end int64 }

func (s *Set) find(source Source) (index int, found bool) {
	if len(s.members) == 1 && s.members[0].source == source {
		return 0, true
	}
	return slices.BinarySearchFunc(s.members, source, func(m member, source Source) int { return m.source.compare(source) })
}

// Empty reports whether the set has no GTID.
func (s *Set) Empty() bool { return len(s.members) == 0 }

// HasTags reports whether any GTID of the set is tagged.
func (s *Set) HasTags() bool {
	return slices.ContainsFunc(s.members, func(m member) bool { return m.source.Tag != "" })
}

// Contains reports whether id is in the set.
func (s *Set) Contains(id GTID) bool {
	index, found := s.find(id.Source)
	if !found {
		return false
	}
	intervals := s.members[index].intervals
	i := sort.Search(len(intervals), func(i int) bool { return intervals[i].end > id.Number })
	return i < len(intervals) && intervals[i].start <= id.Number
}

// Add adds id, whose number is from 1 to MaxNumber.
func (s *Set) Add(id GTID) { s.add(id.Source, interval{id.Number, id.Number + 1}) }

// AddSet adds all of other.
func (s *Set) AddSet(other *Set) {
	for _, m := range other.members {
		for _, span := range m.intervals {
			s.add(m.source, span)
		}
	}
}

func (s *Set) add(source Source, span interval) {
	index, found := s.find(source)
	if !found {
		s.members = slices.Insert(s.members, index, member{source: source})
	}
	intervals := s.members[index].intervals
	first := sort.Search(len(intervals), func(i int) bool { return intervals[i].end >= span.start })
	last := first
	for ; last < len(intervals) && intervals[last].start <= span.end; last++ {
		span = interval{min(span.start, intervals[last].start), max(span.end, intervals[last].end)}
	}
	s.members[index].intervals = slices.Replace(intervals, first, last, span)
}

// Without returns the GTIDs of s that other lacks.
func (s *Set) Without(other *Set) *Set {
	rest := new(Set)
	for _, m := range s.members {
		var holes []interval
		if index, found := other.find(m.source); found {
			holes = other.members[index].intervals
		}
		for _, span := range m.intervals {
			for len(holes) > 0 && holes[0].start < span.end {
				if holes[0].start > span.start {
					rest.add(m.source, interval{span.start, holes[0].start})
				}
				if span.start = max(span.start, holes[0].end); span.start >= span.end {
					break
				}
				holes = holes[1:]
			}
			if span.start < span.end {
				rest.add(m.source, span)
			}
		}
	}
	return rest
}

// Append appends the set as a server writes it, with separator between UUIDs.
func (s *Set) Append(dst []byte, separator string) []byte {
	for i, m := range s.members {
		if i == 0 {
			dst = m.source.UUID.Append(dst)
		} else if m.source.UUID != s.members[i-1].source.UUID {
			dst = m.source.UUID.Append(append(dst, separator...))
		}
		if m.source.Tag != "" {
			dst = append(append(dst, ':'), m.source.Tag...)
		}
		for _, span := range m.intervals {
			if dst = digits.AppendInt(append(dst, ':'), span.start); span.end > span.start+1 {
				dst = digits.AppendInt(append(dst, '-'), span.end-1)
			}
		}
	}
	return dst
}

// String is the set on one line.
func (s *Set) String() string { return string(s.Append(nil, ",")) }
