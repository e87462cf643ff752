package randomsql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Dump gives every row of every table in any database, one a line and sorted,
// for harness.DiffBytes. Two dumps differ if any stored value does: strings are
// in hex, floats have all their digits, and JSON comes with its members' types.
// The database's own name is left out, so that two databases can be compared.
func Dump(t harness.T, server *harness.Server, database string) []byte {
	t.Helper()
	cells := map[string][]string{}
	for _, row := range server.Query(t, fmt.Sprintf(`
		SELECT table_name, column_name, data_type FROM information_schema.columns
		WHERE table_schema = %s ORDER BY ordinal_position`, quoteText(database))) {
		table, column, kind := row[0], row[1], row[2]
		cells[table] = append(cells[table], quoteText(column+"="), exactForm(QuoteName(column), kind))
	}
	script := "SET time_zone = '+00:00';\n"
	for table, forms := range cells {
		script += fmt.Sprintf("SELECT %s, %s FROM %s.%s;\n", quoteText(table), strings.Join(forms, ", "), QuoteName(database), QuoteName(table))
	}
	output := string(server.Client(t).WithStdin([]byte(script)).Output(t))
	lines := slices.Sorted(strings.Lines(strings.ReplaceAll(output, "=\t", "=")))
	return []byte(strings.Join(lines, ""))
}

func exactForm(column, kind string) string {
	switch kind {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year", "date", "time", "datetime", "timestamp":
		return column
	case "float", "double":
		return column + " * 1e0"
	case "enum":
		return column + " + 0"
	case "json":
		return fmt.Sprintf("%[1]s, CONCAT_WS(',', JSON_TYPE(%[1]s), %[2]s, %[3]s)", column, memberTypes(column, "$**.*"), memberTypes(column, "$**[*]"))
	}
	return "HEX(" + column + ")"
}

// memberTypes tells a DATE from a string and a DECIMAL from a double, which
// JSON's text does not.
func memberTypes(column, wildcard string) string {
	return list(jsonNodes+4, func(i int) string {
		return fmt.Sprintf("JSON_TYPE(JSON_EXTRACT(JSON_EXTRACT(%s, '%s'), '$[%d]'))", column, wildcard, i)
	})
}
