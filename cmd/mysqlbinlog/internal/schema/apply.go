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

// execution is where and how a statement ran.
type execution struct {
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

func (c *catalog) apply(statement ddl.Statement, in execution) {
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
			c.dropTable(name.In(in.database), in)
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

func (c *catalog) createTable(s ddl.CreateTable, in execution) {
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

// maxDropped bounds memory for an application that keeps making new tables.
const maxDropped = 1 << 16

func (c *catalog) dropTable(name ddl.Name, in execution) {
	if old := c.find(name); c.complete && old.table != nil && old.name != name {
		c.distinguishCase() // a dump spells each name one way
	}
	if c.drops++; c.drops%maxDropped == 0 {
		maps.DeleteFunc(c.tables, func(_ ddl.Name, e *entry) bool { return e.dropped })
	}
	c.put(&entry{name: name, dropped: !in.failed, lost: "DROP TABLE " + in.at + " removed it"})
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

func (c *catalog) alterTable(s ddl.AlterTable, in execution) {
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

func (c *catalog) renameTable(from, to ddl.Name, ifExists bool, in execution) {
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

func (c *catalog) defineDatabase(s ddl.DefineDatabase, in execution) {
	name := cmp.Or(s.Name, in.database)
	old := c.databases[c.databaseKey(name)]
	switch {
	case s.Alter && s.Encoding == ddl.Encoding{}:
	case s.Alter && old != nil:
		old.encoding = s.Encoding
	case s.Alter:
		c.databases[c.databaseKey(name)] = &database{name: name, encoding: s.Encoding}
	case !s.IfNotExists || in.createdDatabase || old != nil && old.dropped || old == nil && c.complete:
		c.emptyDatabase(&database{name: name, encoding: cmp.Or(s.Encoding, in.serverEncoding), emptied: "CREATE DATABASE " + in.at})
	}
}

func (c *catalog) emptyDatabase(d *database) {
	if old := c.databases[c.databaseKey(d.name)]; old != nil && !old.dropped && old.name != d.name && (c.complete || !d.dropped) {
		c.distinguishCase()
	}
	key := c.databaseKey(d.name)
	c.databases[key] = d
	maps.DeleteFunc(c.tables, func(name ddl.Name, _ *entry) bool { return name.Database == key })
}

func (c *catalog) createTrigger(s ddl.CreateTrigger, in execution) {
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
