package text

import (
	"fmt"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/collation"
)

// This file is --print-table-metadata.

func hasInvisibleKey(table *decode.TableMap) bool { return table.Flags&tableHasInvisibleKey != 0 }

func (r *renderer) appendColumns(dst []byte, table *decode.TableMap) []byte {
	dst = append(dst, "# Columns("...)
	for i := range table.Columns {
		col := new(table.Columns[i])
		if col.Type = col.MetadataType(); col.Type == decode.TypeString {
			col.Length = int(col.Meta>>4&0x300^0x300) + int(col.Meta&0xff)
		}
		generatedKey := i == 0 && hasInvisibleKey(table)
		if i < len(table.Metadata.Names) {
			dst = append(appendQuotedName(dst, col.Name), ' ')
		} else if generatedKey {
			dst = append(dst, "`my_row_id` "...)
		}
		col.Invisible = col.Invisible || generatedKey
		name := r.columnTypeName(col)
		if name == "" {
			// With no separator after it: an oddity of the reference.
			dst = fmt.Appendf(dst, "INVALID_TYPE(%d)", col.Type)
			continue
		}
		dst = r.appendAttributes(append(dst, name...), col)
		if generatedKey {
			dst = append(dst, " AUTO_INCREMENT"...)
		}
		if i < len(table.Columns)-1 {
			dst = append(dst, ",\n#         "...)
		}
	}
	return append(dst, ")\n"...)
}

func appendQuotedName(dst []byte, name string) []byte {
	return append(appendEscaped(append(dst, '`'), []byte(strings.ReplaceAll(name, "`", "``")), literalEscapes()), '`')
}

func (r *renderer) appendAttributes(dst []byte, col *decode.Column) []byte {
	if col.Unsigned.Value && col.Type != decode.TypeYear {
		dst = append(dst, " UNSIGNED"...)
	}
	// Before the labels of an ENUM or SET: an oddity of the reference.
	if !col.Nullable {
		dst = append(dst, " NOT NULL"...)
	}
	for i, label := range col.Labels {
		separator := ", '"
		if i == 0 {
			separator = "('"
		}
		dst = append(appendEscaped(append(dst, separator...), []byte(label), literalEscapes()), '\'')
	}
	if len(col.Labels) > 0 {
		dst = append(dst, ')')
	}
	labelled := col.Type == decode.TypeEnum || col.Type == decode.TypeSet
	if charset, name, known := r.collation(col.Collation); known && (labelled || col.Collation != collation.Binary) {
		dst = fmt.Appendf(dst, " CHARSET %s COLLATE %s", charset, name)
	}
	if col.Invisible {
		dst = append(dst, " INVISIBLE"...)
	}
	return dst
}

var (
	geometryNames = [...]string{"GEOMETRY", "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMCOLLECTION"}
	blobSizes     = [...]string{1: "TINY", 2: "", 3: "MEDIUM", 4: "LONG"}
)

// columnTypeName is empty for a type that the reference has no name for.
func (r *renderer) columnTypeName(col *decode.Column) string {
	switch col.Type {
	case decode.TypeShort:
		return "SMALLINT"
	case decode.TypeLongLong:
		return "BIGINT"
	case decode.TypeEnum:
		return "ENUM"
	case decode.TypeSet:
		return "SET"
	case decode.TypeTime, decode.TypeDatetime, decode.TypeTimestamp:
		return ""
	case decode.TypeTime2, decode.TypeDatetime2, decode.TypeTimestamp2:
		return strings.TrimSuffix(TypeName(col), "(0)")
	case decode.TypeVarchar, decode.TypeVarString, decode.TypeString, decode.TypeBlob:
		return r.stringTypeName(col)
	case decode.TypeGeometry:
		if int(col.GeometryType) < len(geometryNames) {
			return geometryNames[col.GeometryType]
		}
		return fmt.Sprintf("INVALID_GEOMETRY_TYPE(%d)", col.GeometryType)
	case decode.TypeVector:
		if !r.Dialect.Vectors {
			return ""
		}
		return fmt.Sprintf("VECTOR(%d)", col.Dimensions)
	default:
		return TypeName(col)
	}
}

func (r *renderer) stringTypeName(col *decode.Column) string {
	blob, char, length := "BLOB", "BINARY", col.Length
	if _, _, known := r.collation(col.Collation); known && col.Collation != collation.Binary {
		c, _ := collation.ByID(col.Collation)
		blob, char, length = "TEXT", "CHAR", length/c.MaxCharSize()
	}
	switch {
	case col.Type == decode.TypeString:
		return fmt.Sprintf("%s(%d)", char, length)
	case col.Type != decode.TypeBlob:
		return fmt.Sprintf("VAR%s(%d)", char, length)
	case col.Meta < 1 || int(col.Meta) >= len(blobSizes):
		return fmt.Sprintf("INVALID_%s(%d)", blob, col.Meta)
	default:
		return blobSizes[col.Meta] + blob
	}
}

func (r *renderer) appendPrimaryKey(dst []byte, table *decode.TableMap) []byte {
	key, names := table.Metadata.PrimaryKey, table.Metadata.Names
	if hasInvisibleKey(table) {
		return append(dst, "# Primary Key(my_row_id)\n"...)
	}
	if len(key) == 0 {
		return dst
	}
	dst = append(dst, "# Primary Key("...)
	for i, part := range key {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if part.Column < len(names) {
			dst = append(dst, UpToNUL(names[part.Column])...)
		} else {
			dst = fmt.Appendf(dst, "%d", part.Column)
		}
		if part.Prefix != 0 {
			dst = fmt.Appendf(dst, "(%d)", part.Prefix)
		}
	}
	return append(dst, ")\n"...)
}
