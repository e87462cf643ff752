package undo

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Each block of commands on the page runs, and prints every line that the page shows after it.
func TestTheAccidentInTheDocs(t *testing.T) {
	s := site{harness.New(t, harness.MySQL84, harness.GTIDFlags()...), t}
	s.FixUUID(t)
	s.Restart(t)
	s.Exec(t, `CREATE DATABASE shop; USE shop;
		CREATE TABLE orders (id INT PRIMARY KEY, status ENUM('new', 'paid', 'cancelled', 'refunded'), total DECIMAL(9,2));
		INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i, 'paid', i FROM n`)
	s.ResetLogs(t)
	log := s.record(`UPDATE orders SET total = 5 WHERE id = 1; UPDATE orders SET status = 'cancelled';
		UPDATE orders SET status = 'refunded' WHERE id = 7; UPDATE orders SET total = 9 WHERE id = 2`)
	folder := filepath.Dir(write(t, filepath.Base(log), read(t, log)))

	programs := t.TempDir()
	login := strings.Join(s.SocketArgs(), " ")
	for name, command := range map[string]string{
		"mysqlbinlog": harness.Binary(t) + " --no-defaults",
		"mysql":       harness.Tool(t, s.Version, "mysql") + " --no-defaults " + login,
		"mysqldump":   harness.Tool(t, s.Version, "mysqldump") + " --no-defaults " + login,
	} {
		if err := os.WriteFile(filepath.Join(programs, name), fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", command), 0o700); err != nil {
			t.Fatal(err)
		}
	}

	page := string(read(t, harness.Root(t, "docs", "undo.md")))
	steps := regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```\n(.*?)```\n)?").FindAllStringSubmatch(page, -1)
	for _, step := range steps {
		shell := harness.Command{Path: "/bin/sh", Args: []string{"-ec", "exec 2>&1\n" + step[1]}}
		output := shell.In(folder).WithEnv("PATH=" + programs + string(os.PathListSeparator) + os.Getenv("PATH")).Output(t)
		for line := range strings.Lines(step[2]) {
			wantText(t, output, line)
		}
	}
	s.wantValue("SELECT GROUP_CONCAT(id, ' ', status, ' ', total ORDER BY id) FROM orders WHERE id IN (1, 2, 7, 70)", "1 paid 5.00,2 paid 9.00,7 refunded 7.00,70 paid 70.00")
}
