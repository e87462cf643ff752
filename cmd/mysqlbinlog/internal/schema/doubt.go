package schema

import (
	"fmt"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/schema/ddl"
)

// Doubt says that rows of a table that were resolved earlier may have been
// given a definition that is newer than they are.
type Doubt struct {
	Database, Table string
	Reason          string
}

// Doubts returns all so far. The list only grows, and only when Version changes.
func (r *Resolver) Doubts() []Doubt { return r.doubts }

// Provisional reports whether a later statement could still raise a Doubt.
func (r *Resolver) Provisional() bool { return len(r.loans) > 0 }

// loan is an outside definition on which the names or values of rows depend.
type loan struct {
	name   ddl.Name
	source string
	// shown is as the source has it. current is what the log would have made of
	// that by now, if the source is older than the log.
	shown, current *ddl.Table
	onlyCharsets   bool
	borrowers      []ddl.Name
}

func (r *Resolver) lend(borrower ddl.Name, d definition) {
	if d.loan == nil {
		return
	}
	key := foldName(d.loan.name)
	l := r.loans[key]
	if l == nil || l.onlyCharsets && !d.loan.onlyCharsets {
		if l != nil {
			d.loan.borrowers = l.borrowers
		}
		l, r.loans[key] = d.loan, d.loan
	}
	if !slices.Contains(l.borrowers, borrower) {
		l.borrowers = append(l.borrowers, borrower)
	}
}

// tableChanged asks whether a definition that earlier rows borrowed could be
// the result of this statement. alteration is nil if the whole table is new.
func (r *Resolver) tableChanged(name ddl.Name, cause string, alteration *ddl.Alteration) {
	if r.server != nil {
		for _, database := range r.namesBeforeRewriting(name.Database) {
			r.server.forget(ddl.Name{Database: database, Table: name.Table})
		}
	}
	l := r.loans[foldName(name)]
	if l == nil || r.log.key(l.name) != r.log.key(name) {
		return
	}
	if alteration != nil && !l.survives(alteration) || alteration == nil && !r.survivesReplacement(l, r.log.find(name)) {
		delete(r.loans, foldName(name))
		for _, borrower := range l.borrowers {
			reason := fmt.Sprintf("its earlier rows were read with the definition from %s, which may show the table as it is after %s", l.source, cause)
			r.doubts = append(r.doubts, Doubt{borrower.Database, borrower.Table, reason})
			r.warn(fmt.Sprintf("Names or values of %s may be wrong: %s.", quote(borrower), reason))
		}
	}
}

func (l *loan) survives(a *ddl.Alteration) bool {
	if l.onlyCharsets {
		return !a.ChangesCharsets()
	}
	if !a.ChangesColumns() {
		return true
	}
	var accepted bool
	l.current, accepted = a.Apply(l.current, ddl.Encoding{})
	once, _ := a.Apply(l.shown, ddl.Encoding{})
	return accepted && !a.ReusesNames() && !ddl.SameColumns(l.current, l.shown) && !ddl.SameColumns(once, l.shown)
}

func (r *Resolver) survivesReplacement(l *loan, e *entry) bool {
	if l.onlyCharsets || e.table == nil && e.lost != "" {
		return false
	}
	if e.table != nil {
		l.current = e.table
		return !ddl.SameColumns(e.table, l.shown)
	}
	if r.log.key(e.origin) == r.log.key(e.name) { // the same table again, or an altered copy of it
		l.current = l.shown
		return !slices.ContainsFunc(e.history, func(a alteration) bool { return !l.survives(a.Alteration) })
	}
	return false
}
