package ddl

import (
	"cmp"
	"slices"
	"strings"
)

// Alteration is what one ALTER TABLE does. A CREATE TABLE is the Alteration of an empty table.
type Alteration struct {
	table          string
	columns        []columnChange
	visibility     []visibilityChange
	addIndexes     []indexAddition
	dropIndexes    []string
	renameIndexes  [][2]string
	addForeignKeys []ForeignKey
	dropForeign    []string
	dropAllForeign bool
	// encoding is the new default; without a charset, that of the database.
	encoding   *Encoding
	converts   bool
	engine     string
	versioning *bool
	// implicitTimestamps is explicit_defaults_for_timestamp=OFF.
	implicitTimestamps bool
}

type action uint8

const (
	addColumn action = iota
	dropColumn
	changeColumn
	renameColumn
)

type columnChange struct {
	action action
	old    string
	column Column
	first  bool
	after  string
	// optional is IF EXISTS or IF NOT EXISTS.
	optional bool
}

type visibilityChange struct {
	column    string
	invisible bool
}

type indexAddition struct {
	Index
	optional bool
}

// ChangesColumns reports whether rows before and after may have to be read differently.
func (a *Alteration) ChangesColumns() bool {
	return len(a.columns) > 0 || a.converts || a.versioning != nil
}

// ChangesCharsets reports whether a column's character set may have changed.
func (a *Alteration) ChangesCharsets() bool {
	return a.converts || slices.ContainsFunc(a.columns, func(change columnChange) bool {
		return change.action != addColumn && change.action != dropColumn
	})
}

// IsEmpty reports whether no definition is any different afterwards.
func (a *Alteration) IsEmpty() bool {
	return !a.ChangesColumns() && a.encoding == nil && a.engine == "" &&
		len(a.visibility)+len(a.addIndexes)+len(a.dropIndexes)+len(a.renameIndexes)+len(a.addForeignKeys)+len(a.dropForeign) == 0
}

// Parents are the tables at which new foreign keys point.
func (a *Alteration) Parents() (parents []Name) {
	for _, key := range a.addForeignKeys {
		parents = append(parents, key.Parent)
	}
	return parents
}

// Apply returns the altered table, and whether a server would have accepted
// the change. Where it would not, the result is as if the change had been
// made already, so a table that shows the alteration comes back the same.
func (a *Alteration) Apply(before *Table, database Encoding) (after *Table, accepted bool) {
	t := before.Clone()
	if a.encoding != nil {
		t.Encoding = a.encoding.within(database)
	}
	t.Engine = cmp.Or(a.engine, t.Engine)
	if a.versioning != nil {
		t.Versioned = *a.versioning
	}
	edit := columnEdit{table: t, accepted: true}
	edit.apply(a.columns)
	for _, change := range a.visibility {
		if i := t.Find(change.column); i >= 0 {
			t.Columns[i].Invisible = change.invisible
		}
	}
	if a.converts {
		t.convert()
	}
	a.applyKeys(t)
	t.implyAttributes(a.implicitTimestamps)
	return t, edit.accepted
}

// within completes an encoding with the default of what holds it.
func (e Encoding) within(outer Encoding) Encoding {
	if e == (Encoding{}) {
		return outer
	}
	if e.Charset == "" && outer.Charset != "" { // one of MariaDB's collations that suit several character sets
		return Encoding{outer.Charset, outer.Charset + "_" + e.Collation}
	}
	return e
}

func (t *Table) convert() {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.HasCharset() && c.Charset != Binary {
			c.Encoding, c.AnyBlobSize = t.Encoding, true
		}
	}
}

func (a *Alteration) applyKeys(t *Table) {
	for _, name := range a.dropIndexes {
		t.dropIndex(name)
	}
	old := Table{Indexes: slices.Clone(t.Indexes)}
	for _, names := range a.renameIndexes {
		if i := old.findIndex(names[0]); i >= 0 {
			t.Indexes[i].Name, t.Indexes[i].guessedName = names[1], false
		}
	}
	for _, index := range a.addIndexes {
		if !index.optional || t.findIndex(cmp.Or(index.Name, index.Columns[0])) < 0 {
			t.addIndex(index.Index)
		}
	}
	for _, key := range a.addForeignKeys {
		// Numbers go on from those of keys that the same statement drops.
		if key.Name == "" {
			t.addForeignKey(key, a.table)
		}
	}
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(key ForeignKey) bool { return containsName(a.dropForeign, key.Name) })
	for _, key := range a.addForeignKeys {
		if key.Name != "" {
			t.addForeignKey(key, a.table)
		}
	}
	if a.dropAllForeign || containsName([]string{"MyISAM", "MEMORY", "Aria", "CSV", "ARCHIVE", "BLACKHOLE"}, t.Engine) {
		t.ForeignKeys = nil // these engines accept and ignore them
	}
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// implyAttributes adds what servers add unasked.
func (t *Table) implyAttributes(implicitTimestamps bool) {
	if i := t.findIndex(primaryName); i >= 0 {
		for _, name := range t.Indexes[i].Columns {
			if place := t.Find(name); place >= 0 {
				t.Columns[place].NotNull = true
			}
		}
	}
	first := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Type == "timestamp" })
	if implicitTimestamps && first >= 0 {
		if c := &t.Columns[first]; !c.saysNull && !c.hasDefault && c.Generated == 0 {
			c.OnUpdateNow = true
		}
	}
}

// columnEdit changes columns in the order that servers do: drops and changes
// all refer to the old names, and then new and moved columns take their places.
type columnEdit struct {
	table    *Table
	accepted bool
	// newNames maps old names in lower case to new ones, or to "" if dropped.
	newNames map[string]string
}

func (e *columnEdit) apply(changes []columnChange) {
	e.newNames = make(map[string]string)
	old := slices.Clone(e.table.Columns)
	var placed []columnChange
	for _, change := range changes {
		if change.action == addColumn || change.action == changeColumn {
			change.column.inherit(e.table.Encoding)
		}
		if change.action == addColumn || e.changeInPlace(change, old, changes) {
			placed = append(placed, change)
		}
	}
	e.table.Columns = slices.DeleteFunc(e.table.Columns, func(c Column) bool { return c.Name == "" })
	e.renameInKeys()
	for _, change := range placed {
		e.place(change)
	}
}

func (c *Column) inherit(table Encoding) {
	if !c.HasCharset() {
		c.Encoding = Encoding{}
		return
	}
	if c.Encoding = c.within(table); c.Charset == Binary {
		c.Collation = Binary
	} else if c.binaryCollation && c.Charset != "" {
		c.Collation = c.Charset + "_bin"
	}
}

// changeInPlace reports whether the column has yet to be given a place.
func (e *columnEdit) changeInPlace(change columnChange, old []Column, all []columnChange) bool {
	from := findColumn(old, change.old)
	if from < 0 && change.optional {
		return false
	}
	if change.action == dropColumn {
		e.accepted = e.accepted && from >= 0
		e.drop(from, old)
		return false
	}
	if to := findColumn(old, change.column.Name); to >= 0 && to != from && !vacated(old[to].Name, all) {
		e.accepted = false
		e.drop(from, old)
		from = to
	}
	if from < 0 {
		return true
	}
	if change.action == renameColumn {
		name := change.column.Name
		change.column = old[from]
		change.column.Name = name
	}
	change.column.phantom = old[from].phantom
	e.table.Columns[from] = change.column
	e.newNames[strings.ToLower(old[from].Name)] = change.column.Name
	return change.first || change.after != ""
}

func vacated(name string, changes []columnChange) bool {
	return slices.ContainsFunc(changes, func(change columnChange) bool { return strings.EqualFold(change.old, name) })
}

func (e *columnEdit) drop(i int, old []Column) {
	if i >= 0 {
		e.table.Columns[i].Name, e.newNames[strings.ToLower(old[i].Name)] = "", ""
	}
}

func (e *columnEdit) place(change columnChange) {
	t, column := e.table, change.column
	place := len(t.Columns)
	switch i := t.Find(column.Name); {
	case i >= 0 && change.action == addColumn && change.optional:
		return
	case i >= 0:
		e.accepted = e.accepted && change.action != addColumn
		column.phantom = t.Columns[i].phantom && change.action != addColumn
		t.Columns = slices.Delete(t.Columns, i, i+1)
		if place = i; change.action == addColumn {
			place = len(t.Columns)
		}
	case change.action != addColumn:
		e.accepted, column.phantom = false, true
	}
	if change.first {
		place = 0
	} else if i := t.Find(change.after); i >= 0 {
		place = i + 1
	} else if change.after != "" {
		e.accepted = false
	}
	t.Columns = slices.Insert(t.Columns, place, column)
}

func (e *columnEdit) renameInKeys() {
	t := e.table
	for i := range t.Indexes {
		t.Indexes[i].Columns = renameAll(t.Indexes[i].Columns, e.newNames)
	}
	t.Indexes = slices.DeleteFunc(t.Indexes, func(index Index) bool { return len(index.Columns) == 0 })
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = renameAll(t.ForeignKeys[i].Columns, e.newNames)
	}
}

func renameAll(names []string, newNames map[string]string) (renamed []string) {
	for _, name := range names {
		if newName, changed := newNames[strings.ToLower(name)]; !changed {
			renamed = append(renamed, name)
		} else if newName != "" {
			renamed = append(renamed, newName)
		}
	}
	return renamed
}

// RenameColumns returns a list of the table's columns under the names that they have afterwards.
func (a *Alteration) RenameColumns(names []string) []string {
	newNames := make(map[string]string)
	for _, change := range a.columns {
		if change.action == changeColumn || change.action == renameColumn {
			newNames[strings.ToLower(change.old)] = change.column.Name
		}
	}
	return renameAll(names, newNames)
}

// WithoutForeignKeys is what CREATE TABLE ... LIKE does to its copy.
func WithoutForeignKeys() *Alteration { return &Alteration{dropAllForeign: true} }
