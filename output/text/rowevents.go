package text

import (
	"bytes"
	"fmt"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

// This file has the comments of the events that make up a row-logged statement.

// tableHasInvisibleKey is a bit of a table map's flags.
const tableHasInvisibleKey = 4

func (r *renderer) tableMap(out *ordered.Output, record *script.Record) {
	table := record.Table
	dst := append(append(r.header(out, record), "\tTable_map: `"...), UpToNUL(table.Database)...)
	dst = append(append(dst, "`.`"...), UpToNUL(table.Table)...)
	dst = append(digits.Append(append(dst, "` mapped to number "...), table.ID), '\n')
	if record.Note&noteInvisibleKeys != 0 {
		dst = append(append(dst, "# has_generated_invisible_primary_key="...), '0'+byte(table.Flags/tableHasInvisibleKey&1), '\n')
	}
	if r.TableMetadata {
		l := r.layout(table)
		if l.metadata == nil {
			l.metadata = r.appendPrimaryKey(r.appendColumns(nil, table), table)
		}
		dst = append(dst, l.metadata...)
	}
	out.Buffer = dst
}

func (r *renderer) rowsQuery(out *ordered.Output, record *script.Record) {
	sql, _ := record.RowsQuery()
	dst := append(r.header(out, record), "\tRows_query\n"...)
	if r.Dialect.EscapesRowsQuery {
		out.Buffer = append(AppendEscaped(out, append(dst, "# "...), sql, commentEscapes()), '\n')
		return
	}
	sql, _, _ = bytes.Cut(sql, []byte{0})
	for line := range bytes.SplitSeq(sql, []byte{'\n'}) {
		if len(line) > 0 {
			dst = out.Keep(append(AppendLong(out, append(dst, "# "...), line), '\n'))
		}
	}
	out.Buffer = dst
}

// rowFlagNames is in the order in which they are printed.
var rowFlagNames = [...]struct {
	flag uint16
	name string
}{
	{decode.RowsEndStatement, " STMT_END_F"},
	{decode.RowsNoForeignKeyChecks, " NO_FOREIGN_KEY_CHECKS_F"},
	{decode.RowsRelaxedUniqueChecks, " RELAXED_UNIQUE_CHECKS_F"},
	{decode.RowsSQLForeignKeys, " USE_SQL_FOREIGN_KEY_F"},
	{decode.RowsComplete, " COMPLETE_ROWS_F"},
}

func (r *renderer) rowsComment(out *ordered.Output, record *script.Record) {
	rows := &r.parsed.Rows
	_ = rows.Parse(&record.Event)
	name, flags := record.Type.String(), rows.Flags
	isV1 := record.Type <= decode.DeleteRowsV1Event
	if isV1 && !r.Dialect.NamesV1Rows {
		name = name[:len(name)-len("_v1")]
	}
	if isV1 || !r.Dialect.ListsRowFlags {
		flags &= decode.RowsEndStatement
	}
	dst := append(append(r.header(out, record), '\t'), name...)
	dst = digits.Append(append(dst, ": table id "...), rows.TableID)
	if flags != 0 {
		dst = append(dst, " flags:"...)
		known := flags & (r.Dialect.RowFlags | decode.RowsEndStatement)
		for _, named := range rowFlagNames {
			if known&named.flag != 0 {
				dst = append(dst, named.name...)
			}
		}
		if known != flags {
			dst = fmt.Appendf(dst, " UNKNOWN_FLAG(%#x)", flags&^known)
		}
	}
	out.Buffer = append(dst, '\n')
}
