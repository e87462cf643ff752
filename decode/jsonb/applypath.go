package jsonb

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// A leg is one step of a path: .name, ."name", [index] or [last-index].
type leg struct {
	name              []byte
	index             int
	isMember, fromEnd bool
}

func (e *Editor) cutLeg(path []byte) (step leg, rest []byte, err error) {
	switch {
	case path[0] == '[':
		return cutIndex(path[1:])
	case bytes.HasPrefix(path, []byte(`."`)):
		return e.cutQuotedName(path[1:])
	case path[0] == '.':
		end := bytes.IndexAny(path[1:], ".[") + 1
		if end == 0 {
			end = len(path)
		}
		return leg{name: path[1:end], isMember: true}, path[end:], nil
	default:
		return step, nil, ErrMalformed
	}
}

func cutIndex(path []byte) (step leg, rest []byte, err error) {
	number, rest, closed := bytes.Cut(path, []byte("]"))
	if closed && string(number) == "last" {
		return leg{fromEnd: true}, rest, nil
	}
	number, step.fromEnd = bytes.CutPrefix(number, []byte("last-"))
	index, err := strconv.ParseUint(string(number), 10, 32)
	if err != nil || !closed {
		return step, nil, ErrMalformed
	}
	step.index = int(min(index, 1<<31-1))
	return step, rest, nil
}

func (e *Editor) cutQuotedName(path []byte) (step leg, rest []byte, err error) {
	end, escaped := 1, false
	for ; end < len(path) && path[end] != '"'; end++ {
		if path[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if end >= len(path) {
		return step, nil, ErrMalformed
	}
	step = leg{name: path[1:end], isMember: true}
	if escaped {
		var name string
		if json.Unmarshal(path[:end+1], &name) != nil {
			return step, nil, ErrMalformed
		}
		e.names = append(e.names, name...)
		step.name = e.names[len(e.names)-len(name):]
	}
	return step, path[end+1:], nil
}
