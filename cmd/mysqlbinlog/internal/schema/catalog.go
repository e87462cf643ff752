package schema

import (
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
	drops    int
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
