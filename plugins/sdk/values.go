package sdk

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/charset"
	"github.com/mysqlbinlog/mysqlbinlog/decode/jsonb"
)

// The types of Values that Go lacks.
type (
	// Absent is a column that the row image does not hold.
	Absent struct{}
	// Decimal is a DECIMAL with all of its scale: "-12.50".
	Decimal string
	// Temporal is a DATE, TIME or DATETIME as MySQL writes it, or a TIMESTAMP
	// likewise in UTC. It may be a zero date or a negative time.
	Temporal string
	// JSON is the text of a document.
	JSON string
	// JSONChange is one step of a partial update of a JSON document.
	JSONChange struct {
		// Operation is "replace", "insert" or "remove".
		Operation, Path string
		Value           JSON
	}
)

// Values returns the current row as plain values, which the caller may keep.
// Both lists have one for each column:
//
//	nil           NULL
//	Absent        not in the image, or the operation has no such image
//	int64         signed integers and YEAR
//	uint64        unsigned integers, BIT, and ENUM and SET with unknown labels
//	float32       FLOAT
//	float64       DOUBLE
//	Decimal       DECIMAL
//	Temporal      DATE, TIME, DATETIME and TIMESTAMP
//	string        text in UTF-8; an ENUM's label; a SET's labels, joined by commas
//	[]byte        binary strings; text that does not convert or whose character set
//	              is unknown; geometry, as a little-endian SRID of 4 bytes and WKB
//	JSON          JSON
//	[]JSONChange  a partial update of JSON
//	[]float32     VECTOR
//
// It allocates; a format that must be fast reads Before and After itself.
func (r *Rows) Values() (before, after []any, err error) {
	if before, err = r.imageValues(r.Before); err != nil {
		return nil, nil, err
	}
	after, err = r.imageValues(r.After)
	return before, after, err
}

func (r *Rows) imageValues(image []decode.Cell) (values []any, err error) {
	values = make([]any, len(r.Table.Columns))
	for i := range values {
		switch {
		case image == nil || image[i].State == decode.Absent:
			values[i] = Absent{}
		case image[i].State == decode.JSONChanges:
			values[i], err = jsonChanges(image[i].Value)
		case image[i].State == decode.Present:
			values[i], err = plainValue(&r.Table.Columns[i], &r.Map.Columns[i], image[i].Value)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s of %s.%s: %w", r.Table.Columns[i].Name, r.Table.Database, r.Table.Name, err)
		}
	}
	return values, nil
}

func plainValue(column *Column, logged *decode.Column, value []byte) (any, error) {
	switch logged.Type {
	case decode.TypeTiny, decode.TypeShort, decode.TypeInt24, decode.TypeLong, decode.TypeLongLong:
		if column.Unsigned {
			return decode.Uint(value), nil
		}
		return decode.Int(value), nil
	case decode.TypeYear:
		return int64(decode.Year(value)), nil
	case decode.TypeBit:
		return decode.Bits(value), nil
	case decode.TypeFloat:
		return decode.Float(value), nil
	case decode.TypeDouble:
		return decode.Double(value), nil
	case decode.TypeDecimal:
		text, ok := decode.AppendDecimal(nil, value, logged.Length, logged.Scale)
		if !ok {
			return nil, decode.ErrMalformed
		}
		return Decimal(text), nil
	case decode.TypeDate, decode.TypeNewDate, decode.TypeTime, decode.TypeTime2,
		decode.TypeDatetime, decode.TypeDatetime2, decode.TypeTimestamp, decode.TypeTimestamp2:
		return temporalValue(logged, value), nil
	case decode.TypeEnum, decode.TypeSet:
		return labelValue(column, logged.Type, decode.Uint(value)), nil
	case decode.TypeJSON:
		return jsonValue(value)
	case decode.TypeVector:
		elements := make([]float32, len(value)/4)
		_, err := binary.Decode(value, binary.LittleEndian, elements)
		return elements, err
	default:
		return stringValue(column, logged, value)
	}
}

func temporalValue(logged *decode.Column, value []byte) Temporal {
	t := logged.Temporal(value)
	switch logged.Type {
	case decode.TypeDate, decode.TypeNewDate:
		return Temporal(t.AppendDate(nil))
	case decode.TypeTime, decode.TypeTime2:
		return Temporal(t.AppendTime(nil, logged.Scale))
	case decode.TypeTimestamp, decode.TypeTimestamp2:
		if seconds, microseconds := logged.Timestamp(value); seconds != 0 || microseconds != 0 {
			layout := strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", logged.Scale), ".")
			return Temporal(time.Unix(int64(seconds), int64(microseconds)*1000).UTC().Format(layout))
		}
	default:
	}
	return Temporal(t.AppendDatetime(nil, logged.Scale))
}

// labelValue falls back on the number unless every label that it needs is known.
func labelValue(column *Column, kind decode.ColumnType, number uint64) any {
	count := uint64(len(column.Labels))
	if count == 0 || kind == decode.TypeEnum && number > count || kind == decode.TypeSet && number>>count != 0 {
		return number
	}
	var chosen []string
	for i, label := range column.Labels {
		if kind == decode.TypeEnum && number == uint64(i+1) || kind == decode.TypeSet && number>>i&1 != 0 {
			text, ok := charset.ByName(column.LabelCharset).ToUTF8([]byte(label))
			if !ok {
				return number
			}
			chosen = append(chosen, text)
		}
	}
	return strings.Join(chosen, ",")
}

func stringValue(column *Column, logged *decode.Column, value []byte) (any, error) {
	if logged.Compressed() {
		plain, err := decode.AppendUncompressed(nil, value)
		if err != nil {
			return nil, err
		}
		value = plain
	}
	if text, ok := charset.ByName(column.Charset).ToUTF8(value); ok {
		return text, nil
	}
	value = bytes.Clone(value)
	if logged.Type == decode.TypeString && column.Charset == "binary" {
		value = append(value, make([]byte, max(logged.Length-len(value), 0))...) // the log drops the padding
	}
	return value, nil
}

func jsonValue(document []byte) (JSON, error) {
	root, err := jsonb.Parse(document)
	if err != nil {
		return "", err
	}
	text, err := root.AppendText(nil)
	return JSON(text), err
}

func jsonChanges(cell []byte) ([]JSONChange, error) {
	logged, err := jsonb.Changes(nil, cell)
	changes := make([]JSONChange, len(logged))
	for i := 0; i < len(logged) && err == nil; i++ {
		names := [...]string{jsonb.Replace: "replace", jsonb.Insert: "insert", jsonb.Remove: "remove"}
		changes[i] = JSONChange{Operation: names[logged[i].Operation], Path: string(logged[i].Path)}
		if logged[i].Operation != jsonb.Remove {
			changes[i].Value, err = jsonValue(logged[i].Document)
		}
	}
	return changes, err
}
