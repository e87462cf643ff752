package jsonb

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// ErrMisfit says that a change was made for another document than the one given.
var ErrMisfit = errors.New("JSON change does not fit the document")

// An Editor applies partial updates. The zero Editor is ready, and reusing one
// saves allocation. It is not safe for concurrent use.
type Editor struct {
	changes []Change
	// nodes[0] is the document. The children of an opened container lie side by side.
	nodes []node
	// names holds the member names that had to be unescaped.
	names []byte
	// limit stops a forged document, whose entries share one value, from filling memory.
	limit int
}

// A node is a value as it was stored, or an opened container.
type node struct {
	key    []byte
	value  Value
	opened bool
	// first and count place an opened container's children in Editor.nodes.
	first, count int
}

// Apply appends to dst the binary document that results from the changes in a
// cell whose state is decode.JSONChanges. Every value keeps its type. The bytes
// may differ from a server's, which leaves gaps where it edits in place.
func (e *Editor) Apply(dst, document, cell []byte) ([]byte, error) {
	root, err := Parse(document)
	if err != nil {
		return dst, err
	}
	if e.changes, err = Changes(e.changes[:0], cell); err != nil {
		return dst, err
	}
	e.nodes, e.names = append(e.nodes[:0], node{value: root}), e.names[:0]
	e.limit = len(dst) + maxGrowth*(len(document)+len(cell)) + 1024
	for i := range e.changes {
		if err := e.apply(&e.changes[i]); err != nil {
			return dst, err
		}
	}
	out, code, err := e.encode(append(dst, 0), &e.nodes[0])
	if err != nil {
		return dst, err
	}
	out[len(dst)] = code
	return out, nil
}

func (e *Editor) apply(change *Change) error {
	value, err := Parse(change.Document)
	if err != nil {
		return err
	}
	path, rooted := bytes.CutPrefix(change.Path, []byte("$"))
	if !rooted {
		return ErrMalformed
	}
	parent, at := -1, 0
	for depth := 0; len(path) > 0; depth++ {
		var step leg
		if step, path, err = e.cutLeg(path); err != nil {
			return err
		}
		if depth == MaxDepth {
			return ErrTooDeep
		}
		inserts := len(path) == 0 && change.Operation == Insert
		kind := e.nodes[at].value.Kind
		if !step.isMember && kind != Array && step.index == 0 && !inserts {
			continue // a value that is no array is its own first and last element
		}
		if step.isMember && kind != Object || !step.isMember && kind != Array {
			return ErrMisfit
		}
		if err := e.open(at); err != nil {
			return err
		}
		position, found := e.find(at, step)
		if inserts && (!found || !step.isMember) {
			e.insert(at, position, node{key: step.name, value: value})
			return nil
		}
		if !found {
			return ErrMisfit
		}
		parent, at = at, e.nodes[at].first+position
	}
	return e.overwrite(parent, at, change.Operation, value)
}

func (e *Editor) overwrite(parent, at int, operation Operation, value Value) error {
	switch {
	case operation == Replace:
		e.nodes[at] = node{key: e.nodes[at].key, value: value}
	case operation == Remove && parent >= 0:
		container := &e.nodes[parent]
		copy(e.nodes[at:], e.nodes[at+1:container.first+container.count])
		container.count--
	default:
		return ErrMisfit
	}
	return nil
}

func (e *Editor) open(at int) (err error) {
	if e.nodes[at].opened {
		return nil
	}
	container, first := e.nodes[at].value, len(e.nodes)
	for i := range container.Len() {
		var child node
		if container.Kind == Object {
			if child.key, err = container.Key(i); err != nil {
				return err
			}
		}
		if child.value, err = container.Element(i); err != nil {
			return err
		}
		e.nodes = append(e.nodes, child)
	}
	e.nodes[at].opened, e.nodes[at].first, e.nodes[at].count = true, first, container.Len()
	return nil
}

func (e *Editor) children(n *node) []node { return e.nodes[n.first : n.first+n.count] }

// find gives the position that a leg names in an opened container, or where it would be inserted.
func (e *Editor) find(at int, step leg) (position int, found bool) {
	children := e.children(&e.nodes[at])
	if step.isMember {
		// Members are stored shortest name first.
		return slices.BinarySearchFunc(children, step.name, func(child node, name []byte) int {
			return cmp.Or(cmp.Compare(len(child.key), len(name)), bytes.Compare(child.key, name))
		})
	}
	if position = step.index; step.fromEnd {
		position = len(children) - 1 - position
	}
	return min(max(position, 0), len(children)), position >= 0 && position < len(children)
}

// insert first moves the container's children to the end of nodes, where they can grow.
func (e *Editor) insert(at, position int, child node) {
	if container := e.nodes[at]; container.first+container.count != len(e.nodes) {
		e.nodes[at].first = len(e.nodes)
		e.nodes = append(e.nodes, e.children(&container)...)
	}
	e.nodes[at].count++
	e.nodes = slices.Insert(e.nodes, e.nodes[at].first+position, child)
}
