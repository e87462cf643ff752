package files

import (
	"fmt"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// mysql4Log is what MySQL 4.1 would write for some statements and two LOAD DATAs.
func mysql4Log() []byte {
	const one, two, zero = "\x01\x00\x00\x00", "\x02\x00\x00\x00", "\x00\x00\x00\x00"
	query := func(database, sql string) string {
		return fmt.Sprintf("%s%s%c\x00\x00%s\x00%s", "\x07\x00\x00\x00", one, len(database), database, sql)
	}
	log := []byte("\xfebin")
	for i, event := range []craftedEvent{
		{kind: 1, body: "\x03\x004.1.24-log" + string(make([]byte, 40)) + one},
		{kind: 2, body: query("app", "CREATE TABLE t (a INT)")},
		{kind: 5, body: "\x02" + two + zero},
		{kind: 2, flags: 4, body: query("test", "INSERT INTO t VALUES (NULL)")},
		{kind: 8, flags: 4, body: two + one + two + "\x01\x03" + two + one +
			"\x01,\x01'\x02\r\n\x01>\x01\\" + "\x06" + "\x01\x02a\x00b`\x00" + "t\x00app\x00/in/first.txt\x00" + "1,2\r\n"},
		{kind: 9, body: one + "3,4\r\n"},
		{kind: 10, body: one},
		{kind: 2, body: query("app", "DELETE FROM t")},
		{kind: 8, body: two + zero + zero + "\x01\x04" + zero + two +
			"\x01\t\x00\x01\n\x00\x00" + "\x08" + "t\x00test\x00second.txt\x00" + "5\n"},
		{kind: 10, body: two},
		{kind: 11, body: two},
		{kind: 4, body: "\x04\x00\x00\x00" + zero + "log.002"},
	} {
		// In this version the position is the event's own.
		log = append(log, event.encode(uint32(1200000000+i), 1, len(log), 0)...)
	}
	return log
}

func TestMySQL4Logs(t *testing.T) {
	path := tempFile(t, mysql4Log())
	tally := newTally(t)
	for _, version := range harness.References() {
		tally.Compare(t, differential.Case{Version: version, Inputs: differential.Inputs(path)})
	}
	cases := differential.NewGenerator(t, harness.Seed(), path)
	for range harness.Scale(30) {
		tally.Compare(t, cases.Case(harness.MySQL57))
	}
}
