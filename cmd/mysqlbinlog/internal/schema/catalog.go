package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/ddl"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// catalog is what a series of statements, in a log or a schema file, has said about tables.
type catalog struct {
	tables    map[ddl.Name]*entry
	databases map[string]*database
	// children may list, under a table, others that no longer point at it.
	children map[ddl.Name]map[ddl.Name]bool
	// redefined holds the triggers that were created or dropped, by their own names.
	redefined map[ddl.Name]bool
	// exactCase is set once the server is seen to tell T from t. Until then
	// the keys of the maps are in lower case.
	exactCase bool
	// complete says that tables with no entry do not exist.
	complete bool
	// changed, if set, hears of each table that is created, altered or renamed to.
	changed func(name ddl.Name, cause string, alteration *ddl.Alteration)
}

// entry is a table in one of three states: defined by the statements, older
// than they are and so to be looked up elsewhere, or lost.
type entry struct {
	name ddl.Name
	// table and source are set if the statements define the table.
	table  *ddl.Table
	source string
	// origin is the name that an older table first had, and history what was done to it since.
	origin  ddl.Name
	history []alteration
	// lost says why no definition from before it holds.
	lost string
	// unreadable is set if lost is about a definition that could not be read.
	unreadable, dropped bool
	// unproven says why a CREATE TABLE was passed over.
	unproven string
	// triggers are those that the statements created, which are all of them if allTriggers is set.
	triggers    []sdk.Trigger
	allTriggers bool
}

type alteration struct {
	*ddl.Alteration
	cause string
}

type database struct {
	name     string
	encoding ddl.Encoding
	// emptied says where the database was dropped or created, if it was.
	emptied string
	dropped bool
}

// context is where and how a statement ran.
type context struct {
	// at is its place, in words.
	at       string
	database string
	// serverEncoding is the default for a new database.
	serverEncoding ddl.Encoding
	// createdTable and createdDatabase are set if an IF NOT EXISTS is known to have taken effect.
	createdTable, createdDatabase bool
	// failed is set if the statement was logged with an error.
	failed bool
}

func newCatalog() *catalog {
	return &catalog{
		tables:    make(map[ddl.Name]*entry),
		databases: make(map[string]*database),
		children:  make(map[ddl.Name]map[ddl.Name]bool),
		redefined: make(map[ddl.Name]bool),
	}
}

func foldName(name ddl.Name) ddl.Name {
	return ddl.Name{Database: strings.ToLower(name.Database), Table: strings.ToLower(name.Table)}
}

func (c *catalog) key(name ddl.Name) ddl.Name {
	if c.exactCase {
		return name
	}
	return foldName(name)
}

func (c *catalog) databaseKey(name string) string { return c.key(ddl.Name{Database: name}).Database }

// distinguishCase files everything under the spelling that it came with.
func (c *catalog) distinguishCase() {
	if c.exactCase {
		return
	}
	c.exactCase = true
	tables, databases := c.tables, c.databases
	c.tables, c.databases = make(map[ddl.Name]*entry), make(map[string]*database)
	for _, e := range tables {
		c.tables[e.name] = e
	}
	for _, d := range databases {
		c.databases[d.name] = d
	}
}

// find never returns nil. The entry of a table that no statement named is not kept.
func (c *catalog) find(name ddl.Name) *entry {
	if e := c.tables[c.key(name)]; e != nil {
		return e
	}
	if d := c.databases[c.databaseKey(name.Database)]; d != nil && d.emptied != "" {
		return &entry{name: name, dropped: true, lost: d.emptied + " left the database without it"}
	}
	return &entry{name: name, origin: name, dropped: c.complete}
}

func (c *catalog) put(e *entry) {
	c.tables[c.key(e.name)] = e
	if e.table != nil {
		for _, key := range e.table.ForeignKeys {
			c.noteChild(key.Parent.In(e.name.Database), e.name)
		}
	}
	for _, a := range e.history {
		for _, parent := range a.Parents() {
			c.noteChild(parent.In(e.name.Database), e.name)
		}
	}
}

func (c *catalog) noteChild(parent, child ddl.Name) {
	if parent = foldName(parent); c.children[parent] == nil {
		c.children[parent] = make(map[ddl.Name]bool)
	}
	c.children[parent][child] = true
}

func (c *catalog) childrenOf(parent ddl.Name) []ddl.Name {
	return slices.Collect(maps.Keys(c.children[foldName(parent)]))
}

func (c *catalog) announce(name ddl.Name, cause string, a *ddl.Alteration) {
	if c.changed != nil {
		c.changed(name, cause, a)
	}
}

func (c *catalog) apply(statement ddl.Statement, in context) {
	switch s := statement.(type) {
	case ddl.CreateTable:
		c.createTable(s, in)
	case ddl.AlterTable:
		c.alterTable(s, in)
	case ddl.RenameTables:
		for _, pair := range s.Pairs {
			c.renameTable(pair[0].In(in.database), pair[1].In(in.database), s.IfExists, in)
		}
	case ddl.DropTables:
		for _, name := range s.Names {
			c.put(&entry{name: name.In(in.database), dropped: !in.failed, lost: "DROP TABLE " + in.at + " removed it"})
		}
	case ddl.DefineDatabase:
		c.defineDatabase(s, in)
	case ddl.DropDatabase:
		c.emptyDatabase(&database{name: s.Name, emptied: "DROP DATABASE " + in.at, dropped: true})
	case ddl.CreateTrigger:
		c.createTrigger(s, in)
	case ddl.DropTrigger:
		c.dropTrigger(s.Name.In(in.database))
	}
}

func (c *catalog) defaultEncoding(name string) ddl.Encoding {
	if d := c.databases[c.databaseKey(name)]; d != nil {
		return d.encoding
	}
	return ddl.Encoding{}
}

func (c *catalog) createTable(s ddl.CreateTable, in context) {
	name, cause := s.Name.In(in.database), "CREATE TABLE "+in.at
	old := c.find(name)
	if s.IfNotExists && !in.createdTable && !old.dropped {
		// Servers log the statement even if the table existed, perhaps with other columns.
		old.unproven = "CREATE TABLE IF NOT EXISTS " + in.at + " does not show whether the table existed already"
		c.put(old)
		return
	}
	if old.table != nil && old.name != name {
		c.distinguishCase()
	}
	e := &entry{name: name, source: cause, allTriggers: true}
	switch {
	case s.Err != nil:
		e.lost, e.unreadable = fmt.Sprintf("%s cannot be used: %v", cause, s.Err), true
	case in.failed:
		e.lost = cause + " failed on the server"
	case s.Definition != nil:
		encoding := c.defaultEncoding(name.Database)
		e.table, _ = s.Definition.Apply(&ddl.Table{Encoding: encoding}, encoding)
	default:
		like := c.find(s.Like.In(in.database))
		e.table, e.origin, e.history = like.table, like.origin, like.history
		if like.lost != "" {
			e.lost = cause + " copies a table whose definition is not known"
		}
		e.alter(alteration{ddl.WithoutForeignKeys(), cause}, ddl.Encoding{})
	}
	c.put(e)
	c.announce(name, cause, nil)
}

func (e *entry) alter(a alteration, database ddl.Encoding) {
	if e.table == nil {
		if e.lost == "" {
			e.history = append(slices.Clip(e.history), a)
		}
		return
	}
	var accepted bool
	if e.table, accepted = a.Apply(e.table, database); !accepted {
		e.lose(fmt.Sprintf("%s does not suit the definition from %s", a.cause, e.source))
	}
}

func (e *entry) lose(reason string) {
	e.unreadable = e.unreadable || e.table != nil
	e.table, e.history, e.lost = nil, nil, reason
}

func (c *catalog) alterTable(s ddl.AlterTable, in context) {
	name, cause := s.Name.In(in.database), "ALTER TABLE "+in.at
	e := c.find(name)
	switch {
	case s.IfExists && e.dropped:
		return
	case s.Err != nil || in.failed:
		e.lose(fmt.Sprintf("%s has outdated it: %v", cause, cmp.Or(s.Err, errFailedOnServer)))
		c.put(e)
		c.announce(name, cause, nil)
	case !s.Alteration.IsEmpty():
		e.alter(alteration{s.Alteration, cause}, c.defaultEncoding(name.Database))
		c.put(e)
		c.editReferences(name, func(key *ddl.ForeignKey) { key.ParentColumns = s.Alteration.RenameColumns(key.ParentColumns) })
		c.announce(name, cause, s.Alteration)
	}
	if s.RenameTo.Table != "" {
		c.renameTable(name, s.RenameTo.In(in.database), s.IfExists, in)
	}
}

func (c *catalog) renameTable(from, to ddl.Name, ifExists bool, in context) {
	cause := "the renaming " + in.at
	e := c.find(from)
	if ifExists && e.dropped {
		return
	}
	c.editReferences(from, func(key *ddl.ForeignKey) { key.Parent = to })
	for _, child := range c.childrenOf(from) {
		c.noteChild(to, child)
	}
	if e.table != nil {
		e.table = e.table.Renamed(from, to)
	}
	if in.failed {
		e.lose(cause + " failed on the server")
	}
	c.put(&entry{name: from, dropped: !in.failed, lost: cause + " took its name away"})
	if e.name = to; e.dropped {
		e.dropped, e.lost = false, cause+" brought a table whose definition is not known"
	}
	c.put(e)
	c.announce(to, cause, nil)
}

// editReferences edits the foreign keys that point at parent.
func (c *catalog) editReferences(parent ddl.Name, edit func(*ddl.ForeignKey)) {
	for _, name := range c.childrenOf(parent) {
		if child := c.find(name); child.table != nil {
			child.table = child.table.Clone()
			for i, key := range child.table.ForeignKeys {
				if c.key(key.Parent.In(name.Database)) == c.key(parent) {
					edit(&child.table.ForeignKeys[i])
				}
			}
		}
	}
}

func (c *catalog) defineDatabase(s ddl.DefineDatabase, in context) {
	name := cmp.Or(s.Name, in.database)
	old := c.databases[c.databaseKey(name)]
	switch {
	case s.Alter && s.Encoding == ddl.Encoding{}:
	case s.Alter && old != nil:
		old.encoding = s.Encoding
	case s.Alter:
		c.databases[c.databaseKey(name)] = &database{name: name, encoding: s.Encoding}
	case !s.IfNotExists || in.createdDatabase || old != nil && old.dropped || old == nil && c.complete:
		if old != nil && !old.dropped && old.name != name {
			c.distinguishCase()
		}
		c.emptyDatabase(&database{name: name, encoding: cmp.Or(s.Encoding, in.serverEncoding), emptied: "CREATE DATABASE " + in.at})
	}
}

func (c *catalog) emptyDatabase(d *database) {
	key := c.databaseKey(d.name)
	c.databases[key] = d
	maps.DeleteFunc(c.tables, func(name ddl.Name, _ *entry) bool { return name.Database == key })
}

func (c *catalog) createTrigger(s ddl.CreateTrigger, in context) {
	e := c.find(s.Table.In(in.database))
	if s.IfNotExists && slices.ContainsFunc(e.triggers, func(t sdk.Trigger) bool { return t.Name == s.Trigger.Name }) {
		return
	}
	c.dropTrigger(ddl.Name{Database: e.name.Database, Table: s.Trigger.Name})
	e.triggers = append(slices.Clip(e.triggers), s.Trigger)
	c.put(e)
}

func (c *catalog) dropTrigger(name ddl.Name) {
	seen := c.redefined[foldName(name)]
	if c.redefined[foldName(name)] = true; !seen {
		return
	}
	database := c.databaseKey(name.Database)
	for key, e := range c.tables {
		if key.Database == database && len(e.triggers) > 0 {
			e.triggers = slices.DeleteFunc(slices.Clone(e.triggers), func(t sdk.Trigger) bool { return strings.EqualFold(t.Name, name.Table) })
		}
	}
}
