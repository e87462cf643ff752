package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/ddl"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// outsideSource holds definitions from some time that the log does not tell.
type outsideSource interface {
	fmt.Stringer
	// lookUp gives a definition with no table if there is none, and an error if there is one that cannot be used.
	lookUp(name ddl.Name) (definition, error)
	// childrenOf lists tables that may have a foreign key to parent.
	childrenOf(parent ddl.Name) []ddl.Name
}

// definition is a table as one source has it.
type definition struct {
	table *ddl.Table
	// name is as the source spells it.
	name        ddl.Name
	source      string
	triggers    []sdk.Trigger
	allTriggers bool
	// loan is set if any of it came from outside the log.
	loan *loan
}

// choose returns the first definition that holds here and fits m, or else why
// none does. With no m it is asked only for keys, and an outdated one will do.
func (r *Resolver) choose(e *entry, m *decode.TableMap) (d definition, rejected string) {
	var reasons []string
	try := func(candidate definition, err error) bool {
		if err == nil && candidate.table != nil && m != nil {
			if candidate.table, err = fit(candidate.table, m, r.mariaDB); err != nil {
				err = fmt.Errorf("the one from %s does not fit the log: %w", candidate.source, err)
			}
		}
		if err != nil {
			reasons = append(reasons, err.Error())
		}
		d = candidate
		return candidate.table != nil && (err == nil || m == nil)
	}
	if e.table != nil {
		if try(r.withCharsets(e), nil) {
			return d, ""
		}
		// The table was changed in a log that we were not given, or with logging off.
		e = &entry{name: e.name, origin: e.name}
	}
	for _, source := range r.outside {
		if try(r.fromOutside(source, e)) {
			return d, ""
		}
	}
	switch {
	case len(reasons) > 0:
	case e.unreadable:
		reasons = append(reasons, e.lost)
	case e.unproven != "" && m != nil && len(m.Metadata.Names) == 0:
		reasons = append(reasons, e.unproven)
	}
	return definition{}, strings.Join(reasons, "; ")
}

// withCharsets completes a definition from the log, which lacks the character
// sets that came from a database older than the log.
func (r *Resolver) withCharsets(e *entry) definition {
	d := definition{table: e.table, name: e.name, source: e.source}
	lacks := func(c ddl.Column) bool { return c.HasCharset() && c.Charset == "" }
	if !slices.ContainsFunc(d.table.Columns, lacks) {
		return d
	}
	for _, source := range r.outside {
		other, err := r.lookUp(source, e.name)
		if err != nil || other.table == nil {
			continue
		}
		d.table = d.table.Clone()
		for i, column := range d.table.Columns {
			if j := other.table.Find(column.Name); j >= 0 && lacks(column) && other.table.Columns[j].Charset != ddl.Binary {
				d.table.Columns[i].Encoding = other.table.Columns[j].Encoding
			}
		}
		d.loan = &loan{name: e.name, source: other.source, shown: other.table, onlyCharsets: true}
		break
	}
	return d
}

// lookUp tries the databases that were rewritten to the table's, and then its own.
func (r *Resolver) lookUp(source outsideSource, name ddl.Name) (d definition, err error) {
	for _, database := range r.namesBeforeRewriting(name.Database) {
		wanted := ddl.Name{Database: database, Table: name.Table}
		if d, err = source.lookUp(wanted); err != nil {
			return definition{}, err
		}
		if d.table != nil && r.log.key(d.name) == r.log.key(wanted) {
			d.name.Database = r.rewrite(d.name.Database)
			return d, nil
		}
	}
	return definition{}, nil
}

func (r *Resolver) namesBeforeRewriting(database string) (names []string) {
	for from, to := range r.options.Rewrites {
		if to == database {
			names = append(names, from)
		}
	}
	slices.Sort(names)
	return append(names, database)
}

// fromOutside finds the definition of a table that is older than the log.
//
// The source may be from before or after what the log did to the table. It
// holds from here on if doing those things to it again leaves it as it is.
func (r *Resolver) fromOutside(source outsideSource, e *entry) (definition, error) {
	isServer := source == outsideSource(r.server)
	d, err := r.lookUp(source, e.name)
	if e.lost != "" && d.table != nil && !isServer {
		return definition{}, fmt.Errorf("the one from %s may be outdated: %s", d.source, e.lost)
	}
	if err == nil && e.lost == "" && r.log.key(e.origin) != r.log.key(e.name) && (d.table == nil || !isServer) {
		d, err = r.underEitherName(source, e, d)
	}
	if err != nil || d.table == nil {
		return definition{}, err
	}
	shown, history := d.table, e.history
	if last := lastReuseOfNames(history); last >= 0 && isServer {
		history = history[last+1:]
	} else if last >= 0 {
		err = fmt.Errorf("the one from %s may be from before or after %s, which gives one column the name of another", d.source, history[last].cause)
	}
	var outdatedBy string
	if d.table, outdatedBy = replay(shown, history); outdatedBy != "" && err == nil {
		err = fmt.Errorf("the one from %s is outdated by %s, whose result it does not show", d.source, outdatedBy)
	}
	d.loan = &loan{name: d.name, source: d.source, shown: shown, current: d.table}
	return d, err
}

func lastReuseOfNames(history []alteration) int {
	for i, a := range slices.Backward(history) {
		if a.ReusesNames() {
			return i
		}
	}
	return -1
}

// underEitherName chooses for a table that was renamed or copied, given what
// the source has under its present name.
func (r *Resolver) underEitherName(source outsideSource, e *entry, own definition) (definition, error) {
	original, err := r.lookUp(source, e.origin)
	if own.table == nil {
		return original, err
	}
	if original.table != nil {
		if altered, _ := replay(original.table, e.history); !ddl.SameMeaning(altered, own.table) {
			return definition{}, fmt.Errorf("it came from %s, and %s has different definitions under the two names", quote(e.origin), source)
		}
	}
	return own, nil
}

// replay applies history to a table, and names the statement since which the
// result no longer means the same, if it does not.
func replay(shown *ddl.Table, history []alteration) (current *ddl.Table, outdatedBy string) {
	current = shown
	for _, a := range history {
		if current, _ = a.Apply(current, ddl.Encoding{}); ddl.SameMeaning(current, shown) {
			outdatedBy = ""
		} else {
			outdatedBy = cmp.Or(outdatedBy, a.cause)
		}
	}
	return current, outdatedBy
}

// addRelations adds triggers and foreign keys.
func (r *Resolver) addRelations(table *sdk.Table, e *entry, d definition) {
	if e.allTriggers || d.allTriggers {
		table.Known |= sdk.KnownTriggers
	}
	for _, trigger := range d.triggers {
		if !e.allTriggers && !r.log.redefined[foldName(ddl.Name{Database: table.Database, Table: trigger.Name})] {
			table.Triggers = append(table.Triggers, trigger)
		}
	}
	table.Triggers = append(table.Triggers, e.triggers...)
	name := ddl.Name{Database: table.Database, Table: table.Name}
	table.ForeignKeys = r.foreignKeys(name, d)
	for _, child := range r.childrenOf(name) {
		childDefinition, _ := r.choose(r.log.find(child), nil)
		for _, key := range r.foreignKeys(child, childDefinition) {
			if r.log.key(ddl.Name{Database: key.ParentDatabase, Table: key.ParentTable}) == r.log.key(name) {
				table.ReferencedBy = append(table.ReferencedBy, key)
			}
		}
	}
}

func (r *Resolver) childrenOf(parent ddl.Name) []ddl.Name {
	children := r.log.childrenOf(parent)
	for _, source := range r.outside {
		for _, database := range r.namesBeforeRewriting(parent.Database) {
			for _, child := range source.childrenOf(ddl.Name{Database: database, Table: parent.Table}) {
				children = append(children, ddl.Name{Database: r.rewrite(child.Database), Table: child.Table})
			}
		}
	}
	slices.SortFunc(children, func(a, b ddl.Name) int {
		a, b = r.log.key(a), r.log.key(b)
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Table, b.Table))
	})
	return slices.CompactFunc(children, func(a, b ddl.Name) bool { return r.log.key(a) == r.log.key(b) })
}

func (r *Resolver) foreignKeys(child ddl.Name, d definition) (keys []sdk.ForeignKey) {
	if d.table == nil {
		return nil
	}
	for _, key := range d.table.ForeignKeys {
		if d.loan != nil && !d.loan.onlyCharsets {
			key.Parent.Database = r.rewrite(key.Parent.Database)
		}
		parent := key.Parent.In(child.Database)
		if key.ParentColumns == nil { // MySQL 9 lets the parent's primary key go without saying
			parentDefinition, _ := r.choose(r.log.find(parent), nil)
			key.ParentColumns = parentDefinition.table.PrimaryKey()
		}
		keys = append(keys, sdk.ForeignKey{
			Name: key.Name, Database: child.Database, Table: child.Table, Columns: key.Columns,
			ParentDatabase: parent.Database, ParentTable: parent.Table, ParentColumns: key.ParentColumns,
			OnDelete: key.OnDelete, OnUpdate: key.OnUpdate,
		})
	}
	return keys
}
