package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/ddl"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/sqltext"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// describe merges a table map with a definition that fits it, which may be nil.
// Where both speak, the log's word is kept.
func describe(m *decode.TableMap, t *ddl.Table, mariaDB bool) *sdk.Table {
	table := &sdk.Table{Database: m.Database, Name: m.Table, Columns: make([]sdk.Column, len(m.Columns))}
	table.Known = sdk.KnownNames | sdk.KnownSignedness | sdk.KnownCharsets | sdk.KnownLabels
	for i := range m.Columns {
		logged, column := &m.Columns[i], &table.Columns[i]
		if t == nil {
			*column = describeColumn(logged, nil, mariaDB)
		} else {
			*column = describeColumn(logged, &t.Columns[i], mariaDB)
		}
		table.Known &^= unknownFacts(column, logged, t != nil)
		if column.Name == "" {
			column.Name = "@" + strconv.Itoa(i+1)
		}
	}
	if len(m.Metadata.Names) > 0 {
		table.Known |= sdk.KnownPrimaryKey
	}
	if len(m.Metadata.Visible) > 0 {
		table.Known |= sdk.KnownVisibility
	}
	if t != nil {
		table.Known |= sdk.KnownPrimaryKey | sdk.KnownUniqueKeys | sdk.KnownGenerated | sdk.KnownVisibility | sdk.KnownForeignKeys
		table.Engine = t.Engine
	}
	table.Keys = describeKeys(m, t)
	return table
}

func unknownFacts(column *sdk.Column, logged *decode.Column, defined bool) (unknown sdk.Facts) {
	if column.Name == "" {
		unknown = sdk.KnownNames
	}
	switch {
	case isNumber(logged.Type) && !defined && !logged.Unsigned.Set:
		unknown |= sdk.KnownSignedness
	case isString(logged.Type) && column.Charset == "":
		unknown |= sdk.KnownCharsets
	case hasLabels(logged.Type) && column.Labels == nil:
		unknown |= sdk.KnownLabels
	}
	return unknown
}

func describeKeys(m *decode.TableMap, t *ddl.Table) (keys []sdk.Key) {
	// Where a table has no primary key, the log names the unique key that the server uses as one.
	primary := loggedPrimaryKey(m)
	if primary == nil && t.PrimaryKey() != nil {
		primary = keyColumns(t, t.PrimaryKey())
	}
	if primary != nil {
		keys = append(keys, sdk.Key{Name: "PRIMARY", Primary: true, Columns: primary})
	}
	if t == nil {
		return keys
	}
	promoted := t.PrimaryKey() == nil && primary != nil
	for _, index := range t.Indexes {
		switch columns := keyColumns(t, index.Columns); {
		case !index.Unique || index.Primary || columns == nil:
		case promoted && slices.Equal(columns, primary):
			keys[0].Name, promoted = index.Name, false
		default:
			keys = append(keys, sdk.Key{Name: index.Name, Columns: columns})
		}
	}
	return keys
}

func isNumber(t decode.ColumnType) bool {
	return slices.Contains([]decode.ColumnType{
		decode.TypeTiny, decode.TypeShort, decode.TypeInt24, decode.TypeLong, decode.TypeLongLong, decode.TypeFloat, decode.TypeDouble, decode.TypeDecimal,
	}, t)
}

func isString(t decode.ColumnType) bool {
	return slices.Contains([]decode.ColumnType{
		decode.TypeString, decode.TypeVarchar, decode.TypeVarString, decode.TypeVarcharCompressed,
		decode.TypeTinyBlob, decode.TypeBlob, decode.TypeMediumBlob, decode.TypeLongBlob, decode.TypeBlobCompressed,
	}, t)
}

func hasLabels(t decode.ColumnType) bool { return t == decode.TypeEnum || t == decode.TypeSet }

func describeColumn(logged *decode.Column, declared *ddl.Column, mariaDB bool) sdk.Column {
	if declared == nil {
		declared = &ddl.Column{}
	}
	column := sdk.Column{
		Name:     cmp.Or(logged.Name, declared.Name),
		Unsigned: isNumber(logged.Type) && (logged.Unsigned.Value || declared.Unsigned),
		Nullable: logged.Nullable,

		Generated:     declared.Generated,
		Invisible:     logged.Invisible || declared.Invisible,
		AutoIncrement: declared.AutoIncrement,
		OnUpdateNow:   declared.OnUpdateNow,
	}
	if isString(logged.Type) || hasLabels(logged.Type) {
		encoding := cmp.Or(encodingOf(logged.Collation, mariaDB), declared.Encoding)
		column.Charset, column.Collation = encoding.Charset, encoding.Collation
	}
	addLabels(&column, logged, declared)
	column.Type = typeName(logged, column.Charset == ddl.Binary || column.Charset == "" && !declared.HasCharset())
	switch {
	case column.Type == "char" && column.Charset == ddl.Binary, column.Type == "varchar" && column.Charset == ddl.Binary:
		column.Type = strings.Replace(column.Type, "char", "binary", 1)
	case column.Type == "geometry":
		column.Type = cmp.Or(declared.Type, column.Type)
	}
	switch declared.Type {
	case "inet4", "inet6", "uuid":
		column.Type, column.Charset, column.Collation = declared.Type, ddl.Binary, ddl.Binary
	case "json":
		if column.Type != "json" {
			column.Type, column.Charset, column.Collation = "longtext", "utf8mb4", "utf8mb4_bin"
		}
	}
	column.FullType = fullType(&column, logged, declared)
	return column
}

func addLabels(column *sdk.Column, logged *decode.Column, declared *ddl.Column) {
	switch {
	case logged.Labels != nil:
		column.Labels, column.LabelCharset = logged.Labels, column.Charset
	case declared.Labels == nil, declared.LabelsLossy && mayHoldAnyCharacter(column.Charset):
	case column.Charset == ddl.Binary:
		column.Labels, column.LabelCharset = declared.Labels, ddl.Binary
	case !declared.RawLabels:
		column.Labels, column.LabelCharset = declared.Labels, "utf8mb4"
	case column.Charset != "" && (strings.HasPrefix(column.Charset, "utf8") || !declared.TextLabels):
		column.Labels, column.LabelCharset = declared.Labels, column.Charset
	}
}

func mayHoldAnyCharacter(charset string) bool {
	return charSize(charset) == maxCharSize || charset == ddl.Binary
}

var geometryTypes = [...]string{"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geomcollection"}

// typeName names strings as text, except blobs if asBlob is set.
func typeName(logged *decode.Column, asBlob bool) string {
	switch logged.Type {
	case decode.TypeTiny:
		return "tinyint"
	case decode.TypeShort:
		return "smallint"
	case decode.TypeInt24:
		return "mediumint"
	case decode.TypeLong:
		return "int"
	case decode.TypeLongLong:
		return "bigint"
	case decode.TypeFloat:
		return "float"
	case decode.TypeDouble:
		return "double"
	case decode.TypeDecimal, decode.TypeOldDecimal:
		return "decimal"
	case decode.TypeBit:
		return "bit"
	case decode.TypeYear:
		return "year"
	case decode.TypeDate, decode.TypeNewDate:
		return "date"
	case decode.TypeTime, decode.TypeTime2:
		return "time"
	case decode.TypeDatetime, decode.TypeDatetime2:
		return "datetime"
	case decode.TypeTimestamp, decode.TypeTimestamp2:
		return "timestamp"
	case decode.TypeString:
		return "char"
	case decode.TypeVarchar, decode.TypeVarString, decode.TypeVarcharCompressed:
		return "varchar"
	case decode.TypeEnum:
		return "enum"
	case decode.TypeSet:
		return "set"
	case decode.TypeJSON, decode.TypeArray:
		return "json"
	case decode.TypeVector:
		return "vector"
	case decode.TypeGeometry:
		return geometryTypes[logged.GeometryType%uint32(len(geometryTypes))]
	case decode.TypeTinyBlob, decode.TypeBlob, decode.TypeMediumBlob, decode.TypeLongBlob, decode.TypeBlobCompressed:
		size := [...]string{"", "tiny", "", "medium", "long"}[min(logged.Meta, 4)]
		if asBlob {
			return size + "blob"
		}
		return size + "text"
	default:
		return fmt.Sprintf("type%d", logged.Type)
	}
}

// fullType is COLUMN_TYPE as MySQL 8.4 writes it, with a display width only where that has a meaning.
func fullType(column *sdk.Column, logged *decode.Column, declared *ddl.Column) string {
	text := column.Type
	if size := typeSize(column, logged, declared); size != "" {
		text += "(" + size + ")"
	}
	if column.Unsigned {
		text += " unsigned"
	}
	if declared.Zerofill && isNumber(logged.Type) {
		text += " zerofill"
	}
	return text
}

func typeSize(column *sdk.Column, logged *decode.Column, declared *ddl.Column) string {
	var size int
	switch column.Type {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		if width := declared.SizeOr(0, 0); declared.Zerofill {
			size = cmp.Or(width, map[string]int{"tinyint": 3, "smallint": 5, "mediumint": 8, "int": 10, "bigint": 20}[column.Type])
		} else if column.Type == "tinyint" && width == 1 && !column.Unsigned {
			size = 1
		}
	case "float", "double":
		if len(declared.Size) == 2 {
			return fmt.Sprintf("%d,%d", declared.Size[0], declared.Size[1])
		}
	case "decimal":
		return fmt.Sprintf("%d,%d", logged.Length, logged.Scale)
	case "bit":
		size = logged.Length
	case "time", "datetime", "timestamp":
		size = logged.Scale
	case "vector":
		size = cmp.Or(int(logged.Dimensions), declared.SizeOr(0, 0))
	case "char", "varchar", "binary", "varbinary":
		if column.Charset != "" {
			return strconv.Itoa(valueBytes(logged) / max(charSize(column.Charset), 1))
		} else if declared.Type != "" {
			return strconv.Itoa(declared.SizeOr(0, 1))
		}
	case "enum", "set":
		return labelList(column)
	}
	if size == 0 {
		return ""
	}
	return strconv.Itoa(size)
}

func labelList(column *sdk.Column) string {
	escaper := strings.NewReplacer("'", "''", `\`, `\\`, "\x00", `\0`, "\n", `\n`, "\r", `\r`)
	quoted := make([]string, len(column.Labels))
	for i, label := range column.Labels {
		if text, converted := sqltext.ToUTF8(column.LabelCharset, []byte(label)); converted {
			quoted[i] = "'" + escaper.Replace(text) + "'"
		} else {
			quoted[i] = fmt.Sprintf("x'%x'", label)
		}
	}
	return strings.Join(quoted, ",")
}
