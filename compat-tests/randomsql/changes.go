package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// Fill is a script that inserts up to so many rows into each table.
func (g *Generator) Fill(schema *Schema, rows int) string {
	script := session
	for _, table := range schema.Tables {
		script += g.tick() + g.insert("INSERT IGNORE", table, rows) + ";\n"
	}
	return script
}

// Changes is a script of so many transactions that insert, update and delete
// rows. It has no DDL, and a statement may happen to change nothing.
func (g *Generator) Changes(schema *Schema, transactions int) string {
	var script strings.Builder
	script.WriteString(session + "USE " + QuoteName(schema.Name) + ";\n")
	for range transactions {
		script.WriteString(g.tick() + g.transaction(schema))
	}
	return script.String()
}

func (g *Generator) tick() string {
	if g.Clock == 0 {
		return ""
	}
	g.Clock += pick[int64](g, 0, 1, 1, 7, 60, 3600, -5)
	return fmt.Sprintf("SET timestamp = %d%s;\n", g.Clock, pick(g, "", ".250000"))
}

func (g *Generator) transaction(schema *Schema) string {
	if g.oneIn(2) {
		return g.Statement(schema)
	}
	script := "BEGIN;\n"
	for range g.between(1, 4) {
		script += g.Statement(schema)
	}
	if g.sometimes(Rollbacks, 10) {
		return script + pick(g, "ROLLBACK;\n", "SAVEPOINT s;\n"+g.Statement(schema)+"ROLLBACK TO s;\nCOMMIT;\n")
	}
	return script + "COMMIT;\n"
}

// Statement is one change, with its semicolon. It needs the session state that
// the other scripts set.
func (g *Generator) Statement(schema *Schema) string {
	table, other := pick(g, schema.Tables...), pick(g, schema.Tables...)
	name := table.QuotedName()
	var statement string
	switch kind := g.rand.IntN(12); {
	case kind < 3:
		statement = g.insert("INSERT IGNORE", table, g.between(1, 5))
	case kind < 4:
		statement = g.insert("REPLACE", table, g.between(2, 3))
	case kind < 5:
		statement = g.insert("INSERT IGNORE", table, 2) + " ON DUPLICATE KEY UPDATE " + g.assignments(table, "")
	case kind < 7:
		statement = "DELETE FROM " + name + g.where()
	case kind < 8 && table != other && table.joinable() && other.joinable():
		statement = fmt.Sprintf("UPDATE IGNORE %s a, %s b SET %s, %s", name, other.QuotedName(), g.assignments(table, "a."), g.assignments(other, "b."))
	default:
		statement = "UPDATE IGNORE " + name + " SET " + g.assignments(table, "") + g.where()
	}
	return statement + ";\n"
}

func (g *Generator) where() string {
	some := fmt.Sprintf(" WHERE RAND(%d) < 0.4", g.rand.Uint32())
	return pick(g, some, some, " LIMIT 1", " LIMIT 1", " LIMIT 2", "")
}

// joinable is false where a multi-table UPDATE could lose its way, by changing
// a key that holds more than a plain id.
func (t *Table) joinable() bool {
	return len(t.keys) == 0 || len(t.PrimaryKey) == 1 && t.PrimaryKey[0].Name == "id"
}

func (t *Table) writable() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Generated })
}

func (g *Generator) value(column *Column) string {
	if !column.NotNull && g.oneIn(7) {
		return "NULL"
	}
	return column.literal()
}

func (g *Generator) insert(verb string, table *Table, rows int) string {
	columns := table.writable()
	var row string
	return fmt.Sprintf("%s INTO %s (%s) VALUES %s", verb, table.QuotedName(),
		list(len(columns), func(i int) string { return QuoteName(columns[i].Name) }),
		list(rows, func(int) string {
			// Equal rows are the hard case in a keyless table.
			if row == "" || !g.oneIn(8) {
				row = "\n  (" + list(len(columns), func(i int) string { return g.value(columns[i]) }) + ")"
			}
			return row
		}))
}

func (g *Generator) assignments(table *Table, alias string) string {
	columns := table.writable()
	order := g.rand.Perm(len(columns))
	return list(min(len(columns), g.between(1, 4)), func(i int) string {
		column := columns[order[i]]
		name := alias + QuoteName(column.Name)
		if column.Kind == "JSON" && !g.oneIn(4) {
			return name + " = " + g.jsonEdit(name)
		}
		return name + " = " + g.value(column)
	})
}
