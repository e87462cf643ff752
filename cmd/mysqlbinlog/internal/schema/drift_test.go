package schema

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// model is the columns of a table, each "name INT" or "name INT UNSIGNED",
// which a table map without metadata cannot tell apart.
type model []string

// change returns a random change of one or two columns, and the table after it.
func (m model) change(random *rand.Rand) (sql string, after model) {
	after = slices.Clone(m)
	i, j := random.IntN(len(m)), random.IntN(len(m))
	kind := []string{" INT", " INT UNSIGNED"}[random.IntN(2)]
	unused := slices.DeleteFunc([]string{"a", "b", "c", "d", "e"}, func(name string) bool {
		return slices.ContainsFunc(m, func(column string) bool { return column[:1] == name })
	})
	fresh := unused[random.IntN(len(unused))] + kind
	switch choice := random.IntN(8); {
	case choice == 0 && len(m) < 4:
		return "ADD " + fresh, append(after, fresh)
	case choice == 1 && len(m) > 1:
		return "DROP " + m[i][:1], slices.Delete(after, i, i+1)
	case choice == 2:
		after[i] = fresh
		return "CHANGE " + m[i][:1] + " " + fresh, after
	case choice == 3 && i != j:
		after[i], after[j] = m[j], m[i]
		return fmt.Sprintf("CHANGE %s %s, CHANGE %s %s", m[i][:1], m[j], m[j][:1], m[i]), after
	case choice == 5:
		return "DROP " + m[i][:1] + ", ADD " + m[i][:1] + kind, append(slices.Delete(after, i, i+1), m[i][:1]+kind)
	case choice == 6 && i > j:
		return "MODIFY " + m[i] + " AFTER " + m[j][:1], slices.Insert(slices.Delete(after, i, i+1), j+1, m[i])
	case choice == 4:
		return "MODIFY " + m[i] + " FIRST", slices.Insert(slices.Delete(after, i, i+1), 0, m[i])
	}
	after[i] = m[i][:1] + kind
	return "MODIFY " + after[i], after
}

// A file from any moment of a log never gives rows a wrong definition without a word.
func TestDriftIsNeverSilent(t *testing.T) {
	const seeds = 5000
	served := 0
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		states, changes := []model{{"a INT", "b INT", "c INT UNSIGNED"}}, []string(nil)
		for range 1 + random.IntN(7) {
			sql, after := states[len(states)-1].change(random)
			states, changes = append(states, after), append(changes, "ALTER TABLE t "+sql)
		}
		dump := "CREATE TABLE t (" + strings.Join(states[random.IntN(len(states))], ", ") + ")"
		file, err := parseFile("file", strings.NewReader(dump))
		if err != nil {
			t.Fatal(err)
		}
		r := start(t)
		r.outside = append(r.outside, schemaFiles{file})
		unexplained := -1
		for i, state := range states {
			if table := r.Resolve(ints("t", len(state))); table.Rejected == "" {
				var got model
				for _, column := range table.Columns {
					got = append(got, column.Name+" "+strings.ToUpper(column.FullType))
				}
				if slices.Equal(got, state) {
					served++
				} else {
					unexplained = i
				}
			}
			if doubts := len(r.Doubts()); i < len(changes) {
				if r.observe(changes[i]); len(r.Doubts()) > doubts {
					unexplained = -1
				}
			}
		}
		if unexplained >= 0 {
			t.Fatalf("seed %d: %s is wrong for the rows after %d of %q", seed, dump, unexplained, changes)
		}
	}
	if served < seeds {
		t.Errorf("only %d definitions were served", served)
	}
}
