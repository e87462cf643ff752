package schema_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// randomAlteration is an ALTER TABLE that the server may well refuse.
func randomAlteration(random *rand.Rand, table string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string { return pick("a", "b", "c", "d", "e", "f", "g") }
	column := func() string {
		return name() + pick(" INT", " INT UNSIGNED", " BIGINT NOT NULL", " VARCHAR(5)", " CHAR(3) CHARSET ascii", " ENUM('x', 'y')", " INT UNIQUE") +
			pick("", "", " FIRST", " AFTER "+name())
	}
	clauses := make([]string, 1+random.IntN(3))
	for i := range clauses {
		clauses[i] = pick("ADD "+column(), "ADD "+column(), "DROP "+name(), "MODIFY "+column(), "CHANGE "+name()+" "+column(),
			"RENAME COLUMN "+name()+" TO "+name(), "ADD UNIQUE ("+name()+", "+name()+")", "ADD KEY ("+name()+")", "DROP KEY "+name()+pick("", "_2"),
			pick("ADD PRIMARY KEY ("+name()+")", "DROP PRIMARY KEY", "RENAME KEY "+name()+" TO "+name()),
			pick("DEFAULT CHARSET cp1251", "CONVERT TO CHARSET utf8mb4", "DEFAULT CHARSET latin1"))
	}
	return fmt.Sprintf("ALTER TABLE %s %s;\n", table, strings.Join(clauses, ", "))
}

func TestRandomAlterations(t *testing.T) {
	eachServer(t, func(t *testing.T, s *harness.Server) {
		random := rand.New(rand.NewPCG(harness.Seed(), 0))
		script, rows := "SET sql_mode = ''; DROP DATABASE IF EXISTS shuffled; CREATE DATABASE shuffled; USE shuffled;\n", "SET sql_mode = '';"
		for i := range harness.Scale(3) {
			table := fmt.Sprint("t", i)
			script += "CREATE TABLE " + table + " (a INT, b INT UNIQUE, c VARCHAR(5), d INT) ENGINE=MyISAM;\n"
			for range 30 {
				script += randomAlteration(random, table)
			}
			rows += "INSERT shuffled." + table + " () VALUES ();"
		}
		s.Rotate(t)
		s.Client(t, "--force").WithStdin([]byte(script)).Run(t)
		log := s.Rotate(t)
		agree(t, "log", probe(t, log, s.Record(t, rows)), informationSchema(t, s, "shuffled"))
	})
}
