package text

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/decode/jsonb"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
)

// jsonText is the document's text in the renderer's scratch space. A document
// that is one string, date or blob has no quotes of its own.
func (r *renderer) jsonText(out *ordered.Output, document *jsonb.Value) (text []byte, ok bool) {
	if document.Kind == jsonb.String || document.Kind == jsonb.Opaque && document.SQLType == decode.TypeVarString {
		return document.Data, true
	}
	text, err := document.AppendText(r.scratch[:0])
	if cap(text) <= longTextChunk {
		r.scratch = text
	}
	if err != nil {
		switch {
		case errors.Is(err, jsonb.ErrMalformedKey):
			r.failure = err // The reference crashes.
		case errors.Is(err, jsonb.ErrMalformedDecimal) && out.Flush():
			r.Complain("Unknown error 3142")
		case errors.Is(err, jsonb.ErrMalformed) && out.Flush():
			r.Complain("Unknown error 1815")
		}
		return nil, false
	}
	if text[0] == '"' {
		text = bytes.ReplaceAll(text[1:len(text)-1], []byte(`\n`), []byte("\n"))
	}
	return text, true
}

func (r *renderer) appendJSON(out *ordered.Output, dst, value []byte) (_ []byte, ok bool) {
	document, err := jsonb.Parse(value)
	if err != nil {
		return append(dst, "Invalid JSON\n"...), false
	}
	out.Buffer = dst
	text, ok := r.jsonText(out, &document)
	if !ok {
		return append(out.Buffer, "Failed to format JSON object as string.\n"...), true
	}
	return r.appendQuoted(out, out.Buffer, text), true
}

func changeFunction(change *jsonb.Change) string {
	switch {
	case change.Operation == jsonb.Replace:
		return "JSON_REPLACE("
	case change.Operation == jsonb.Remove:
		return "JSON_REMOVE("
	case bytes.HasSuffix(bytes.TrimRight(change.Path, " \t\r\n"), []byte("]")):
		return "JSON_ARRAY_INSERT("
	default:
		return "JSON_INSERT("
	}
}

const (
	changeBreak     = "\n###      "
	changeErrorTail = " while printing JSON diff\n"
)

// appendJSONChanges prints a partial update as nested calls, in which
// neighbouring changes of one kind share a call.
func (r *renderer) appendJSONChanges(out *ordered.Output, dst, value []byte, columnNumber int) []byte {
	changes, err := jsonb.Changes(r.changes[:0], value)
	if r.changes = changes; err != nil {
		return append(append(append(dst, "Error "...), changesFault(err)...), changeErrorTail...)
	}
	// Each call but the outermost starts where the kind of change does.
	startsCall := func(i int) bool { return i == 0 || changeFunction(&changes[i]) != changeFunction(&changes[i-1]) }
	for i := range slices.Backward(changes) {
		if startsCall(i) {
			if dst = append(dst, changeFunction(&changes[i])...); i > 0 {
				dst = append(dst, changeBreak...)
			}
		}
	}
	dst = digits.Append(append(dst, '@'), uint64(columnNumber))
	for i := range changes {
		switch {
		case i == 0:
			dst = append(dst, ", "...)
		case startsCall(i):
			dst = append(dst, "),"+changeBreak...)
		default:
			dst = append(dst, ","+changeBreak...)
		}
		if dst = r.appendQuoted(out, dst, changes[i].Path); changes[i].Operation != jsonb.Remove {
			var fault string
			if dst, fault = r.appendChangeValue(out, append(dst, ", "...), changes[i].Document); fault != "" {
				return append(append(append(dst, "Error "...), fault...), changeErrorTail...)
			}
		}
	}
	if len(changes) > 0 {
		dst = append(dst, ')')
	}
	return dst
}

func changesFault(err error) string {
	switch {
	case errors.Is(err, jsonb.ErrCutPath):
		return "skipping path"
	case errors.Is(err, jsonb.ErrCutDocument):
		return "skipping value"
	default:
		return "reading operation type (invalid operation code)"
	}
}

func (r *renderer) appendChangeValue(out *ordered.Output, dst, value []byte) (_ []byte, fault string) {
	document, err := jsonb.Parse(value)
	if err != nil {
		return dst, "parsing json value"
	}
	out.Buffer = dst
	text, ok := r.jsonText(out, &document)
	switch dst = out.Buffer; {
	case !ok:
		return dst, "converting json to string"
	case document.Kind == jsonb.Array || document.Kind == jsonb.Object:
		return append(r.appendQuoted(out, append(dst, "CAST("...), text), " AS JSON)"...), ""
	case document.Kind == jsonb.String || document.Kind == jsonb.Opaque && document.SQLType != decode.TypeDecimal:
		return r.appendQuoted(out, dst, text), ""
	default:
		return append(dst, text...), ""
	}
}
