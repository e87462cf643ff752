package jsonb_test

import (
	"errors"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode/jsonb"
)

// {"a": [1]}, and the document true.
const (
	editedDocument = "\x00\x01\x00\x13\x00\x0b\x00\x01\x00\x02\x0c\x00a\x01\x00\x07\x00\x05\x01\x00"
	newValue       = "\x04\x01"
)

func changeCell(operation jsonb.Operation, path string) []byte {
	cell := append([]byte{byte(operation), byte(len(path))}, path...)
	if operation != jsonb.Remove {
		cell = append(append(cell, byte(len(newValue))), newValue...)
	}
	return cell
}

func TestChangesThatDoNotFitAreRefused(t *testing.T) {
	cases := []struct {
		operation jsonb.Operation
		path      string
		want      error
	}{
		{jsonb.Replace, "$.a[0]", nil},
		{jsonb.Replace, "$.b", jsonb.ErrMisfit},
		{jsonb.Replace, "$.a.b", jsonb.ErrMisfit},
		{jsonb.Remove, "$.a[1]", jsonb.ErrMisfit},
		{jsonb.Remove, "$", jsonb.ErrMisfit},
		{jsonb.Insert, "$.a", jsonb.ErrMisfit},
		{jsonb.Replace, "$.a[*]", jsonb.ErrMalformed},
		{jsonb.Replace, `$."a`, jsonb.ErrMalformed},
	}
	var editor jsonb.Editor
	for _, c := range cases {
		if _, err := editor.Apply(nil, []byte(editedDocument), changeCell(c.operation, c.path)); !errors.Is(err, c.want) {
			t.Errorf("operation %d at %s: got %v, want %v", c.operation, c.path, err, c.want)
		}
	}
}

func FuzzApply(f *testing.F) {
	f.Add([]byte(editedDocument), append(changeCell(jsonb.Insert, `$."b\n"`), changeCell(jsonb.Remove, "$.a[last]")...))
	f.Fuzz(func(t *testing.T, document, cell []byte) {
		var editor jsonb.Editor
		if edited, err := editor.Apply(nil, document, cell); err == nil {
			if _, err := jsonb.Parse(edited); err != nil {
				t.Errorf("the result %q does not parse: %v", edited, err)
			}
		}
	})
}
