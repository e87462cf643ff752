package json_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

var styles = []string{"native", "debezium", "maxwell", "canal"}

// An image is a row's values by column, as they were written.
type image map[string]json.RawMessage

// A change is a changed row, whichever style gave it.
type change struct {
	table         string
	before, after image
}

// A record has the members of all styles that the tests read.
type record struct {
	Op, Type, Table, Name, XA string
	Source                    struct{ Table string }
	Before, After             image
	Data, Old                 json.RawMessage

	BeforeNull []string `json:"before_json_null"`
	AfterNull  []string `json:"after_json_null"`
	DataNull   []string `json:"data_json_null"`
	OldNull    []string `json:"old_json_null"`
}

func parse[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || decoder.More() || !utf8.Valid(text) {
		t.Fatalf("not one JSON value (%v): %.500s", err, text)
	}
	return value
}

func format(t *testing.T, style string, args ...string) harness.Command {
	t.Helper()
	return harness.Ours(t, "--format=json", "--format-option=style="+style).With(args...)
}

// nullDocument stands for JSON's null in an image, where null is SQL's.
const nullDocument = "null "

func (i image) withNullDocuments(names []string) image {
	for _, name := range names {
		i[name] = json.RawMessage(nullDocument)
	}
	return i
}

func (i image) overlaid(other image) image {
	merged := maps.Clone(i)
	maps.Copy(merged, other)
	return merged
}

// committedChanges reads the output as a consumer of the style would.
func committedChanges(t *testing.T, style string, output []byte) (changes []change) {
	t.Helper()
	var records []record
	for line := range bytes.Lines(output) {
		records = append(records, parse[record](t, line))
	}
	if style == "native" {
		return nativeChanges(records)
	}
	for _, r := range records {
		switch {
		case style == "debezium" && r.Op != "":
			changes = append(changes, change{r.Source.Table, r.Before, r.After})
		case style == "maxwell" && r.Data != nil:
			var old image
			if r.Old != nil {
				old = parse[image](t, r.Old).withNullDocuments(r.OldNull)
			}
			changes = append(changes, flatChange(r, parse[image](t, r.Data).withNullDocuments(r.DataNull), old))
		case style == "canal":
			data := parse[[]image](t, r.Data)
			old := append(parse[[]image](t, r.Old), make([]image, len(data))...)
			for i := range data {
				changes = append(changes, flatChange(r, data[i], old[i]))
			}
		}
	}
	return changes
}

func flatChange(r record, data, old image) change {
	switch strings.ToLower(r.Type) {
	case "insert":
		return change{r.Table, nil, data}
	case "delete":
		return change{r.Table, data, nil}
	default:
		return change{r.Table, data.overlaid(old), data}
	}
}

// nativeChanges follows the rules of docs/json.md.
func nativeChanges(records []record) (committed []change) {
	var pending []change
	savepoints, prepared := map[string]int{}, map[string][]change{}
	for _, r := range records {
		switch r.Op {
		case "insert", "update", "delete":
			pending = append(pending, change{r.Table, r.Before.withNullDocuments(r.BeforeNull), r.After.withNullDocuments(r.AfterNull)})
		case "savepoint":
			savepoints[strings.ToLower(r.Name)] = len(pending)
		case "rollback_to_savepoint":
			pending = pending[:savepoints[strings.ToLower(r.Name)]]
		case "commit":
			committed, pending = append(committed, pending...), nil
		case "xa_prepare":
			prepared[r.XA], pending = pending, nil
		case "xa_commit":
			committed = append(committed, prepared[r.XA]...)
		case "rollback", "unfinished":
			pending = nil
		}
	}
	return committed
}
