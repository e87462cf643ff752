package json_test

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/randomsql"
)

// Values are compared in a canonical text, which the server computes from what
// it holds, and the test from what docs/json.md says of each style.

type column struct {
	name, kind, charset, fullType string
	scale                         int
}

func columnsOf(t *testing.T, s *harness.Server, database string) map[string][]column {
	t.Helper()
	tables := map[string][]column{}
	for _, row := range s.Query(t, `SELECT table_name, column_name, data_type, IFNULL(character_set_name, ''), column_type, IFNULL(datetime_precision, 0)
		FROM information_schema.columns WHERE table_schema = '`+database+`' ORDER BY ordinal_position`) {
		c := column{name: row[1], kind: row[2], charset: row[3], fullType: row[4]}
		c.scale, _ = strconv.Atoi(row[5])
		switch {
		case strings.HasSuffix(c.kind, "text") || strings.HasSuffix(c.kind, "char"):
			c.kind = "text"
		case strings.HasSuffix(c.kind, "blob") || strings.HasSuffix(c.kind, "binary"):
			c.kind = "binary"
		case slices.ContainsFunc([]string{"geom", "point", "linestring", "polygon"}, func(part string) bool { return strings.Contains(c.kind, part) }):
			c.kind = "geometry"
		}
		tables[row[0]] = append(tables[row[0]], c)
	}
	return tables
}

func (c column) serverForm(style string) string {
	name := randomsql.QuoteName(c.name)
	switch c.kind {
	case "text":
		return fmt.Sprintf(`IF(HEX(CONVERT(CONVERT(%[1]s USING utf8mb4) USING %[2]s)) = HEX(%[1]s),
			HEX(CONVERT(%[1]s USING utf8mb4)), CONCAT('marked ', HEX(%[1]s)))`, name, c.charset)
	case "enum", "set":
		if style == "canal" {
			return "CAST(" + name + " AS UNSIGNED)"
		}
		return "HEX(CONVERT(" + name + " USING utf8mb4))"
	case "binary", "geometry", "vector":
		return "HEX(" + name + ")"
	case "float", "double":
		return name + " * 1e0"
	case "bit", "year":
		return "CAST(" + name + " AS UNSIGNED)"
	case "json":
		return "CONCAT(' ', " + name + ")"
	case "date", "time", "datetime", "timestamp":
		return name
	default:
		return name + " + 0" // without ZEROFILL's zeros
	}
}

func (c column) fromServer(t *testing.T, cell string) string {
	t.Helper()
	switch {
	case cell == "NULL":
		return cell
	case c.kind == "json":
		// Servers leave the line breaks of base64 unescaped, and 5.7 also U+001F.
		return canonicalDocument(t, []byte(strings.NewReplacer("\n", `\n`, "\x1f", `\u001f`).Replace(cell)))
	case c.kind == "float" || c.kind == "double":
		return canonicalFloat(t, cell, 64)
	default:
		return cell
	}
}

func canonicalDocument(t *testing.T, text []byte) string {
	t.Helper()
	return wholeDouble.ReplaceAllString(string(must(json.Marshal(parse[any](t, text)))(t)), "$1")
}

// MySQL 5.7 shows the double 1.0 as 1.
var wholeDouble = regexp.MustCompile(`\.0([],}]|$)`)

func canonicalFloat(t *testing.T, text string, size int) string {
	t.Helper()
	return fmt.Sprint(must(strconv.ParseFloat(text, size))(t))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (c column) fromRecord(t *testing.T, style string, value json.RawMessage) string {
	t.Helper()
	embeds := style == "native" || style == "maxwell"
	switch {
	case string(value) == "null":
		return "NULL"
	case c.kind == "json" && embeds:
		return canonicalDocument(t, value)
	case c.kind == "json":
		return canonicalDocument(t, []byte(parse[string](t, value)))
	case c.kind == "text" && value[0] == '{':
		return fmt.Sprintf("marked %X", parse[struct{ Base64 []byte }](t, value).Base64)
	case c.kind == "text":
		return fmt.Sprintf("%X", parse[string](t, value))
	case style == "canal":
		return c.fromCanal(t, parse[string](t, value))
	case style == "debezium" && slices.Contains([]string{"bit", "date", "time", "datetime"}, c.kind):
		return c.fromDebezium(t, value)
	}
	switch c.kind {
	case "set":
		if embeds {
			return fmt.Sprintf("%X", strings.Join(parse[[]string](t, value), ","))
		}
		fallthrough
	case "enum":
		return fmt.Sprintf("%X", parse[string](t, value))
	case "binary":
		return fmt.Sprintf("%X", parse[[]byte](t, value))
	case "geometry":
		g := parse[struct {
			SRID uint32
			WKB  []byte
		}](t, value)
		return fmt.Sprintf("%X%X", binary.LittleEndian.AppendUint32(nil, g.SRID), g.WKB)
	case "timestamp":
		if text := parse[string](t, value); style != "maxwell" && !strings.HasPrefix(text, "0000") {
			must(time.Parse(time.RFC3339, text))(t)
			return strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1)
		}
		fallthrough
	case "date", "time", "datetime":
		return parse[string](t, value)
	case "decimal":
		if style != "maxwell" {
			return parse[string](t, value)
		}
	}
	return c.fromNumbers(t, string(value))
}

func (c column) fromNumbers(t *testing.T, text string) string {
	t.Helper()
	switch c.kind {
	case "float":
		return canonicalFloat(t, text, 32)
	case "double":
		return canonicalFloat(t, text, 64)
	case "vector":
		var stored []byte
		for _, element := range parse[[]float32](t, []byte(text)) {
			stored = binary.LittleEndian.AppendUint32(stored, math.Float32bits(element))
		}
		return fmt.Sprintf("%X", stored)
	default:
		return text
	}
}

func (c column) fromCanal(t *testing.T, text string) string {
	t.Helper()
	if c.kind != "binary" && c.kind != "geometry" {
		return c.fromNumbers(t, text)
	}
	var digits strings.Builder
	for _, r := range text {
		fmt.Fprintf(&digits, "%02X", r)
	}
	return digits.String()
}

func (c column) fromDebezium(t *testing.T, value json.RawMessage) string {
	t.Helper()
	switch {
	case c.fullType == "bit(1)":
		return map[bool]string{false: "0", true: "1"}[parse[bool](t, value)]
	case c.kind == "bit":
		stored := must(base64.StdEncoding.DecodeString(parse[string](t, value)))(t)
		return fmt.Sprint(binary.LittleEndian.Uint64(append(stored, make([]byte, 8)...)))
	case value[0] == '"':
		text := parse[string](t, value)
		if _, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)]); err == nil {
			t.Errorf("%s is a real date, and should be a number", text)
		}
		return text
	}
	n, fraction := parse[int64](t, value), strings.TrimSuffix("."+strings.Repeat("0", c.scale), ".")
	switch {
	case c.kind == "date":
		return time.Unix(n*86400, 0).UTC().Format(time.DateOnly)
	case c.kind == "time":
		size := max(n, -n)
		return fmt.Sprintf("%s%02d%s", map[bool]string{true: "-"}[n < 0], size/3600e6, time.UnixMicro(size).UTC().Format(":04:05"+fraction))
	case c.scale <= 3:
		return time.UnixMilli(n).UTC().Format(time.DateTime + fraction)
	default:
		return time.UnixMicro(n).UTC().Format(time.DateTime + fraction)
	}
}
