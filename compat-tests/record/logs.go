package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// A script in testdata/sql speaks to this command in comments:
//
//	-- record NAME VERSION FLAGS...   run it on such a server, and keep the logs as NAME
//	-- expect ERROR NUMBER            its last statement fails so
//	-- rotate, -- restart             go on in a new log and a new session
var (
	recordLine = regexp.MustCompile(`(?m)^-- record (.*)$`)
	expectLine = regexp.MustCompile(`(?m)^-- expect (.*)$`)
	breakLine  = regexp.MustCompile(`(?m)^-- (rotate|restart)$`)
)

func recordLogs(t harness.T, wanted *regexp.Regexp) {
	scripts, err := filepath.Glob(harness.Testdata(t, "sql", "*.sql"))
	must(t, err)
	for _, path := range scripts {
		script := readScript(t, filepath.Base(path))
		for _, line := range recordLine.FindAllStringSubmatch(script, -1) {
			if words := strings.Fields(line[1]); wanted.MatchString(words[0]) {
				server := newServer(t, harness.Version(words[1]), words[2:]...)
				server.Restart(t)
				keep(t, words[0], runScript(t, server, script))
				server.Remove()
			}
		}
	}
	for name, record := range map[string]func(harness.T, string){
		"old-temporal-5.7": recordOldTemporal,
		"relay-8.4":        recordRelay,
	} {
		if wanted.MatchString(name) {
			record(t, name)
		}
	}
}

func readScript(t harness.T, name string) string {
	script, err := os.ReadFile(harness.Testdata(t, "sql", name))
	must(t, err)
	return strings.ReplaceAll(string(script), "{{free port}}", fmt.Sprint(harness.FreePort(t)))
}

func newServer(t harness.T, version harness.Version, flags ...string) *harness.Server {
	server := harness.New(t, version, append(flags, "--server-id=1")...)
	server.FixUUID(t)
	return server
}

// runScript returns the closed logs that hold the script.
func runScript(t harness.T, server *harness.Server, script string) []string {
	breaks := breakLine.FindAllStringSubmatch(script, -1)
	expected := expectLine.FindStringSubmatch(script)
	for i, part := range breakLine.Split(script, -1) {
		result := server.Client(t, "--skip-comments").WithStdin([]byte(part)).Run(t)
		if expected == nil && result.Status != 0 || expected != nil && !bytes.Contains(result.Stderr, []byte(expected[1])) {
			t.Fatalf("status %d, expecting %q: %s", result.Status, expected, result.Stderr)
		}
		switch {
		case i < len(breaks) && breaks[i][1] == "restart":
			server.Restart(t)
		case len(server.Logs(t)) == i+1: // unless an Incident has rotated the log itself
			server.Rotate(t)
		}
	}
	return server.Logs(t)[:len(breaks)+1]
}

// keep copies logs to NAME.binlog, or when there are several to NAME.1.binlog and on.
func keep(t harness.T, name string, logs []string) {
	for i, path := range logs {
		target := name + ".binlog"
		if len(logs) > 1 {
			target = fmt.Sprintf("%s.%d.binlog", name, i+1)
		}
		copyFile(t, path, harness.Testdata(t, target))
		fmt.Println("recorded", target)
	}
}

func copyFile(t harness.T, from, to string) {
	content, err := os.ReadFile(from)
	must(t, err)
	must(t, os.WriteFile(to, content, 0o644))
}

func recordOldTemporal(t harness.T, name string) {
	maker := harness.Start(t, harness.MariaDB, "--mysql56-temporal-format=OFF", "--character-set-server=latin1")
	maker.Exec(t, "CREATE DATABASE app; CREATE TABLE app.old (a TIME, b DATETIME, c TIMESTAMP NULL) ENGINE = MyISAM")
	maker.Stop(t)
	server := newServer(t, harness.MySQL57)
	must(t, os.CopyFS(filepath.Join(server.DataDir, "app"), os.DirFS(filepath.Join(maker.DataDir, "app"))))
	server.Restart(t)
	keep(t, name, runScript(t, server, readScript(t, "old-temporal.sql")))
}

func recordRelay(t harness.T, name string) {
	source := newServer(t, harness.MySQL84, append(harness.GTIDFlags(), "--binlog-row-event-max-size=256")...)
	source.Restart(t)
	source.Exec(t, readScript(t, "relay.sql"))
	replica := harness.Start(t, harness.MySQL84, append(harness.GTIDFlags(), "--relay-log-purge=OFF", "--replica-max-allowed-packet=1024")...)
	replica.Exec(t, fmt.Sprintf(`
		CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = 'root';
		START REPLICA IO_THREAD`, source.Port))
	harness.Eventually(t, "the replica to refuse the long row", func() bool {
		return bytes.Contains(replica.ErrorLog(), []byte("max_allowed_packet"))
	})
	replica.Exec(t, "STOP REPLICA; SET GLOBAL replica_max_allowed_packet = 1073741824; START REPLICA")
	replica.Exec(t, fmt.Sprintf("DO WAIT_FOR_EXECUTED_GTID_SET('%s', 60); STOP REPLICA", source.Value(t, "SELECT @@gtid_executed")))
	replica.Stop(t)
	logs, err := filepath.Glob(filepath.Join(replica.DataDir, "relay.0*"))
	must(t, err)
	keep(t, name, logs)
}
