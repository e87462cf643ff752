package ddl

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/sqltext"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// columnName passes the table and database that old servers allow before a column.
func (p *parser) columnName() string {
	name := p.identifier()
	for p.Accept(".") {
		name = p.identifier()
	}
	return name
}

// columnChange reads a column's name, type, attributes and place.
func (p *parser) columnChange(change columnChange) {
	c := &change.column
	if c.Name = p.columnName(); change.action == changeColumn {
		change.old = cmp.Or(change.old, c.Name)
	}
	p.dataType(c)
	for !p.Done() && !p.Is(",", ")", "partition") {
		switch {
		case p.Accept("first"):
			change.first = true
		case p.Accept("after"):
			change.after = p.identifier()
		case p.typeAttribute(c), p.valueAttribute(c), p.keyAttribute(c):
		default:
			p.Skip()
		}
	}
	if c.Type == "timestamp" && p.dialect.ImplicitTimestamps && !c.saysNull && c.Generated == sdk.NotGenerated {
		c.NotNull = true
	}
	if c.Charset != Binary {
		for i, label := range c.Labels {
			c.Labels[i] = strings.TrimRight(label, " ")
		}
	}
	if p.dialect.Shown && strings.Contains(strings.Join(c.Labels, ""), "?") {
		c.LabelsLossy = true // servers show a character beyond U+FFFF as "?"
	}
	p.change.columns = append(p.change.columns, change)
	p.checkSize()
}

func (p *parser) typeAttribute(c *Column) bool {
	switch {
	case p.encodingOption(&c.Encoding):
	case p.Accept("unsigned"):
		c.Unsigned = true
	case p.Accept("zerofill"):
		c.Unsigned, c.Zerofill = true, true
	case p.Accept("binary"):
		c.binaryCollation = true
	case p.Accept("ascii"):
		c.Charset = "latin1"
	case p.Accept("unicode"):
		c.Charset = "ucs2"
	case p.Accept("byte"):
		c.Charset = Binary
	default:
		return false
	}
	return true
}

func (p *parser) valueAttribute(c *Column) bool {
	switch {
	case p.Accept("not", "null"):
		c.NotNull = true
	case p.Accept("null"):
		c.NotNull, c.saysNull = false, true
	case p.Accept("default"):
		c.hasDefault = true
		p.Skip()
	case p.Accept("on", "update"):
		c.OnUpdateNow = true
	case p.Accept("auto_increment"):
		c.AutoIncrement, c.NotNull = true, true
	case p.Accept("as", "row"):
		c.Generated, c.NotNull, c.RowEnd = sdk.GeneratedStored, true, p.Is("end")
	case p.Accept("as"):
		c.Generated = sdk.GeneratedVirtual
	case p.AcceptAny("stored", "persistent"):
		c.Generated = sdk.GeneratedStored
	case p.Accept("invisible"):
		c.Invisible = true
	case p.Accept("with", "system", "versioning"):
		p.change.versioning = new(true)
	default:
		return false
	}
	return true
}

func (p *parser) keyAttribute(c *Column) bool {
	switch {
	case p.Accept("primary", "key"), p.Accept("key"):
		p.addColumnKey(c, Index{Name: primaryName, Primary: true})
	case p.Accept("unique"):
		p.Accept("key")
		p.addColumnKey(c, Index{})
	case p.Accept("serial", "default", "value"):
		p.makeSerial(c)
	case p.Is("constraint", "references"):
		var name string
		if p.Accept("constraint") && !p.Is("check", "references") {
			name = p.identifier()
		}
		if p.Accept("references") {
			if key := p.references(name, []string{c.Name}); p.dialect.InlineReferences {
				p.change.addForeignKeys = append(p.change.addForeignKeys, key)
			}
		}
	default:
		return false
	}
	return true
}

func (p *parser) addColumnKey(c *Column, index Index) {
	index.Unique, index.Columns = true, []string{c.Name}
	// A column that asks twice gets one key, and the primary key makes another needless.
	if index.Primary && c.keyed {
		p.change.addIndexes[len(p.change.addIndexes)-1].Index = index
	} else if !c.keyed {
		p.change.addIndexes = append(p.change.addIndexes, indexAddition{Index: index})
	}
	c.keyed = true
}

func (p *parser) makeSerial(c *Column) {
	c.AutoIncrement, c.NotNull = true, true
	p.addColumnKey(c, Index{})
}

func (p *parser) dataType(c *Column) {
	if p.Kind != sqltext.Word && p.Kind != sqltext.Quoted {
		p.unexpected("the type of column " + strconv.Quote(c.Name))
		return
	}
	oracle := p.dialect.Oracle
	name := strings.ToLower(p.identifier())
	if p.Accept(".") { // MariaDB's mariadb_schema.date and oracle_schema.date
		oracle, name = name == "oracle_schema", strings.ToLower(p.identifier())
	}
	name = p.longTypeName(name, c)
	if name == "enum" || name == "set" {
		c.Type = name
		p.labels(c)
		return
	}
	p.size(c)
	if oracle {
		name = oracleType(name, c)
	}
	p.setType(name, c)
}

// longTypeName reduces a type of several words to one.
func (p *parser) longTypeName(name string, c *Column) string {
	switch name {
	case "national":
		c.Charset, name = "utf8mb3", strings.ToLower(p.identifier())
	case "nchar":
		if c.Charset, name = "utf8mb3", "char"; p.AcceptAny("varchar", "varcharacter") {
			return "varchar"
		}
	case "nvarchar":
		c.Charset, name = "utf8mb3", "varchar"
	case "long":
		if p.Accept("varbinary") {
			return "mediumblob"
		}
		_ = p.AcceptAny("varchar", "varcharacter") || p.Accept("char", "varying") || p.Accept("character", "varying")
		return "mediumtext"
	case "double":
		p.Accept("precision")
	}
	if (name == "char" || name == "character") && p.Accept("varying") {
		return "varchar"
	}
	return name
}

func (p *parser) size(c *Column) {
	if !p.Accept("(") {
		return
	}
	for more := true; more; more = p.Accept(",") {
		number, err := strconv.ParseUint(string(p.Raw), 10, 32)
		if err != nil || len(c.Size) == 2 {
			p.unexpected("the size of column " + strconv.Quote(c.Name))
		}
		c.Size = append(c.Size, int(min(number, 1<<28)))
		p.Next()
	}
	p.SkipTo(")")
	p.expect(")")
}

// oracleType is what a type stands for under MariaDB's sql_mode=ORACLE.
func oracleType(name string, c *Column) string {
	switch {
	case name == "date":
		return "datetime"
	case name == "number" && c.Size == nil:
		return "double"
	case name == "number":
		return "decimal"
	case name == "blob" && c.Size == nil:
		return "longblob"
	}
	return cmp.Or(map[string]string{"varchar2": "varchar", "raw": "varbinary", "clob": "longtext"}[name], name)
}

// maxFloatPrecision is the most bits for which FLOAT(p) stays a FLOAT.
const maxFloatPrecision = 24

func (p *parser) setType(name string, c *Column) {
	switch name = typeSynonym(name); name {
	case "bool":
		name, c.Size = "tinyint", []int{1}
	case "serial":
		name, c.Unsigned = "bigint", true
		p.makeSerial(c)
	case "real":
		if name = "double"; p.dialect.RealAsFloat {
			name = "float"
		}
	case "float":
		if len(c.Size) == 1 && c.Size[0] > maxFloatPrecision {
			name = "double"
		}
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		name, c.Charset = strings.NewReplacer("binary", "char", "blob", "text").Replace(name), Binary
	case "json":
		if p.Mode.MariaDB && !p.dialect.Shown {
			name, c.Encoding = "longtext", Encoding{"utf8mb4", "utf8mb4_bin"}
		}
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "double", "bit",
		"date", "time", "datetime", "timestamp", "year", "char", "varchar", "tinytext", "text", "mediumtext", "longtext",
		"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geomcollection",
		"vector", "inet4", "inet6", "uuid":
	default:
		p.failf("column %q has the unknown type %.40q", c.Name, name)
	}
	c.Type, c.AnyBlobSize = name, name == "text" && c.Size != nil
}

func typeSynonym(name string) string {
	switch name {
	case "boolean":
		return "bool"
	case "int1":
		return "tinyint"
	case "int2":
		return "smallint"
	case "int3", "middleint":
		return "mediumint"
	case "int4", "integer":
		return "int"
	case "int8":
		return "bigint"
	case "dec", "numeric", "fixed":
		return "decimal"
	case "float4":
		return "float"
	case "float8":
		return "double"
	case "character":
		return "char"
	case "varcharacter":
		return "varchar"
	case "geometrycollection":
		return "geomcollection"
	case "sql_tsi_year":
		return "year"
	}
	return name
}

func (p *parser) labels(c *Column) {
	p.expect("(")
	for more := true; more; more = p.Accept(",") {
		if p.Kind == sqltext.String {
			c.Labels, c.TextLabels = append(c.Labels, p.checkedText(p.Text())), true
			p.Next()
			continue
		}
		c.Labels, c.RawLabels = append(c.Labels, p.numericLabel()), true
	}
	p.expect(")")
}

// numericLabel reads 0x61, x'61', 0b1100001 or b'1100001'.
func (p *parser) numericLabel() string {
	literal := strings.ToLower(strings.TrimPrefix(string(p.Raw), "0"))
	if p.AcceptAny("x", "b") && p.Kind == sqltext.String {
		literal += p.Text()
	}
	digits, isHex := strings.CutPrefix(literal, "x")
	if bits, isBinary := strings.CutPrefix(literal, "b"); isBinary {
		number, err := strconv.ParseUint(bits, 2, 64)
		digits, isHex = strconv.FormatUint(number, 16), err == nil
	}
	label, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
	if !isHex || err != nil {
		p.unexpected("a label")
	}
	p.Next()
	return string(label)
}
