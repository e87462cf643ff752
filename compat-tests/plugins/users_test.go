package plugins

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// The transactions of changes.binlog, as the test plugin traces them.
const (
	first  = "insert sample.kinds id\ninsert sample.kinds id\n#4 committed\n"
	second = "insert sample.kinds id\nupdate sample.kinds id\ninsert sample.files id\n#5 committed\n"
	third  = "delete sample.kinds id\n#6 committed\n"
	whole  = first + second + third + "end of input\n"
)

// positions lists where the events of a type start.
func positions(t *testing.T, log string, kind decode.EventType) (starts []string) {
	for event := range decode.Events(read(t, log)) {
		if event.Type == kind {
			starts = append(starts, strconv.Itoa(int(event.EndPosition-event.Size)))
		}
	}
	return starts
}

func sourceUUID(t *testing.T, log string) string {
	for event := range decode.Events(read(t, log)) {
		if id, err := event.GTID(); event.Type == decode.GTIDEvent && err == nil {
			return string(id.ID.UUID.Append(nil))
		}
	}
	return ""
}

func TestSelection(t *testing.T) {
	log := sample(t, "changes.binlog")
	gtids, maps, uuid := positions(t, log, decode.GTIDEvent), positions(t, log, decode.TableMapEvent), sourceUUID(t, log)
	for options, want := range map[string]string{
		"":                             whole,
		"--skip-gtids -vv":             whole,
		"--start-position=" + gtids[1]: second + third + "end of input\n",
		"--start-position=" + maps[1]:  second + third + "end of input\n",
		"--start-position=" + maps[3]:  "insert sample.files id\n#5 committed cut\n" + third + "end of input\n",
		"--stop-position=" + gtids[1]:  first + "end of range\n",
		"--stop-position=" + maps[2]:   first + "insert sample.kinds id\n#5 stopped\nend of range\n",

		"--start-datetime=2001-01-01T00:00:00": whole,
		"--start-datetime=2037-01-01T00:00:00": "end of input\n",
		"--stop-datetime=2001-01-01T00:00:00":  "end of range\n",
		"--include-gtids=" + uuid + ":5":       second + "end of input\n",
		"--exclude-gtids=" + uuid + ":5":       first + third + "end of input\n",
		"--server-id=77":                       "end of input\n",
		"--database=sample":                    whole,
		"--database=other":                     "end of input\n",
		"--rewrite-db=sample->copy":            strings.ReplaceAll(whole, "sample.", "copy."),
		"--table=sample.files":                 "insert sample.files id\n#5 committed filtered\nend of input\n",
		"--operation=delete":                   third + "end of input\n",
		"--thread-id=77777":                    "end of input\n",
	} {
		t.Run(options, func(t *testing.T) {
			equal(t, "stdout", doing(t, "trace", log).With(strings.Fields(options)...).Output(t), want)
		})
	}
}

func TestXAOutcomeAfterTheRange(t *testing.T) {
	log := sample(t, "oddities.binlog")
	gtids := positions(t, log, decode.GTIDEvent)
	output := doing(t, "trace", "--start-position="+gtids[2], "--stop-position="+gtids[3], log).Output(t)
	equal(t, "stdout", output, "insert sample.files id\n#9 prepared\n#10 xa-committed outside\nend of range\n")
}

func TestMarkers(t *testing.T) {
	s := server(t)
	s.Exec(t, "DROP DATABASE IF EXISTS marked; CREATE DATABASE marked; CREATE TABLE marked.t (id INT)")
	log := s.Record(t, `USE marked; INSERT INTO t VALUES (1); DROP VIEW IF EXISTS hint_1; UPDATE t SET id = 2;
		DROP VIEW IF EXISTS hint_2; DROP VIEW IF EXISTS other; DROP VIEW IF EXISTS hint_3; DELETE FROM t`)
	output := doing(t, "trace", "--start-marker=hint_", "--stop-marker=hint_3", log).Output(t)
	equal(t, "stdout", regexp.MustCompile(`#\d+ `).ReplaceAll(output, nil),
		"update marked.t id\ncommitted\nDROP marker=true\ncommitted\nDROP marker=false\ncommitted\nend of range\n")
	result := doing(t, "trace", "--start-marker=absent", log).Run(t)
	fails(t, result, "--start-marker was not found")
	equal(t, "stdout", result.Stdout, "input failed\n")
}

func TestSources(t *testing.T) {
	log := sample(t, "changes.binlog")
	equal(t, "stdin", doing(t, "trace", "-").WithStdin(read(t, log)).Output(t), whole)
	equal(t, "two files", doing(t, "trace", log, log).Output(t), first+second+third+whole)
	result := filepath.Join(t.TempDir(), "result")
	equal(t, "stdout with -r", doing(t, "trace", "-r", result, log).Output(t), "")
	equal(t, "-r", read(t, result), whole)

	s := server(t)
	s.Exec(t, "DROP DATABASE IF EXISTS sources; CREATE DATABASE sources; CREATE TABLE sources.t (id INT)")
	recorded := s.Record(t, "INSERT INTO sources.t VALUES (1); SET binlog_transaction_compression = ON; UPDATE sources.t SET id = 2")
	local := doing(t, "trace", recorded).Output(t)
	if !bytes.Contains(local, []byte("update sources.t id")) {
		t.Errorf("the compressed transaction is missing: %s", local)
	}
	equal(t, "-R", doing(t, "trace", "-R", filepath.Base(recorded)).With(s.SocketArgs()...).Output(t), string(local))
}

func TestBadInputIsStatus1(t *testing.T) {
	log := sample(t, "changes.binlog")
	content, folder := read(t, log), t.TempDir()
	flipped := write(t, filepath.Join(folder, "flipped"), bytes.ReplaceAll(content, []byte("\x03Ann"), []byte("\x03Anm")), 0o644)
	result := doing(t, "trace", flipped).Run(t)
	fails(t, result, "crc check failed")
	equal(t, "stdout", result.Stdout, first+"insert sample.kinds id\n#5 unfinished\ninput failed\n")

	fails(t, doing(t, "trace", write(t, filepath.Join(folder, "cut"), content[:len(content)-60], 0o644)).Run(t), "truncated")
	fails(t, doing(t, "trace", filepath.Join(folder, "missing")).Run(t), "not found")
	fails(t, doing(t, "trace", "--start-position=300", log).Run(t), "inside the event")
}

func TestWarningOfUnnamedColumns(t *testing.T) {
	s := server(t)
	s.Exec(t, "DROP DATABASE IF EXISTS unnamed; CREATE DATABASE unnamed; CREATE TABLE unnamed.t (id INT); CREATE TABLE unnamed.u (id INT)")
	log := s.Record(t, `SET GLOBAL binlog_row_metadata = MINIMAL; INSERT INTO unnamed.t VALUES (1); INSERT INTO unnamed.u VALUES (1);
		SET GLOBAL binlog_row_metadata = FULL`)
	bare := doing(t, "trace", log).Run(t)
	if !bytes.HasPrefix(bare.Stdout, []byte("insert unnamed.t @1\n")) || bytes.Count(bare.Stderr, []byte("WARNING")) != 1 {
		t.Errorf("got %s%s", bare.Stdout, bare.Stderr)
	}
	named := doing(t, "trace", "--schema-from-server", log).With(s.SocketArgs()...).Run(t)
	equal(t, "stdout", named.Stdout, strings.ReplaceAll(string(bare.Stdout), "@1", "id"))
	equal(t, "stderr of a format that ignores columns", doing(t, "echo", log).Run(t).Stderr, "")
}

func TestSession(t *testing.T) {
	log := sample(t, "changes.binlog")
	for zone, want := range map[string]string{"Asia/Shanghai": "17:46:40 +0800 CST", "AAA5BBB,M3.2.0,M11.1.0": "05:46:40 -0400 BBB"} {
		equal(t, zone, doing(t, "session", log).WithEnv("TZ="+zone).Output(t), fmt.Sprintf("false 0 [%s] 2024-07-03 %s\n", log, want))
	}
}

func TestOptions(t *testing.T) {
	equal(t, "--help", doing(t, "trace", "--help").Output(t), `--format=faulty: misbehaves on request

  --format-option=do=VALUE
      What to do.
      On two lines.
      Default: trace
  --format-option=colour=red|green
      Unused.
`)
	kept := write(t, filepath.Join(t.TempDir(), "result"), []byte("kept"), 0o644)
	for option, want := range map[string]string{
		"color=red":      `no option "color"; its options are: do, colour`,
		"colour=blue":    `cannot be "blue"; its values are: red, green`,
		"colour":         "KEY=VALUE",
		"do=refuse-open": "format faulty: no broker",
	} {
		fails(t, doing(t, "trace", "--format-option="+option, "-r", kept, sample(t, "changes.binlog")).Run(t), want)
		equal(t, "the result file", read(t, kept), "kept")
	}
}

func TestOptionsThatWouldBeLostAreRefused(t *testing.T) {
	for option, want := range map[string]string{"-D": "sql_log_bin=0", "-i": "--idempotent"} {
		result := doing(t, "trace", option, sample(t, "changes.binlog")).Run(t)
		fails(t, result, want)
		equal(t, "stdout", result.Stdout, "")
	}
}

func TestFinding(t *testing.T) {
	beside, listed, onPath, working := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	for folder, names := range map[string]string{beside: "a", listed: "a b", onPath: "a b c json", working: "a b c here"} {
		for name := range strings.FieldsSeq(names) {
			script(t, filepath.Join(folder, "mysqlbinlog-"+name), "echo from "+folder+" >&2")
		}
	}
	write(t, filepath.Join(onPath, "mysqlbinlog-download"), nil, 0o644)
	command := ours(t, sample(t, "changes.binlog")).In(working).WithEnv("MYSQLBINLOG_PLUGIN_PATH=:.:./:"+listed, "PATH=.::"+onPath)
	command.Path = write(t, filepath.Join(beside, "mysqlbinlog"), read(t, command.Path), 0o755)

	for name, folder := range map[string]string{"a": beside, "b": listed, "c": onPath, "./mysqlbinlog-here": working} {
		fails(t, command.With("--format="+name).Run(t), "from "+folder)
	}
	fails(t, command.With("--format=here").Run(t), `unknown format "here"`, "json, ", "a, b, c\n")
	fails(t, command.With("--format=download").Run(t), "mysqlbinlog-download is not executable")
	if output := command.With("--format=json").Output(t); !bytes.HasPrefix(output, []byte("{")) {
		t.Errorf("the copied binary's own json format gave %q", output)
	}
	list := string(command.With("--list-formats").Output(t))
	for path, want := range map[string]bool{beside + "/mysqlbinlog-a": true, onPath + "/mysqlbinlog-c": true, onPath + "/mysqlbinlog-a": false, "mysqlbinlog-json": false, "here": false} {
		if strings.Contains(list, path) != want {
			t.Errorf("is %s listed: %v, in\n%s", path, !want, list)
		}
	}
	if entries, _ := os.ReadDir(working); len(entries) != 4 {
		t.Errorf("the working directory holds %v", entries)
	}
}

func TestMariaDB(t *testing.T) {
	s := harness.Start(t, harness.MariaDB, "--log-bin-compress", "--log-bin-compress-min-len=10", "--binlog-row-metadata=FULL")
	log := s.Record(t, `CREATE DATABASE maria; CREATE TABLE maria.t (id INT, note TEXT);
		INSERT INTO maria.t VALUES (1, REPEAT('compressed', 9));
		XA START 'a'; DELETE FROM maria.t; XA END 'a'; XA PREPARE 'a'; XA ROLLBACK 'a';
		XA START 'b'; DELETE FROM maria.t; XA END 'b'; XA COMMIT 'b' ONE PHASE`)
	equal(t, "stdout", doing(t, "trace", log).Output(t), "CREATE marker=false\n#1 committed\nCREATE marker=false\n#2 committed\n"+
		"insert maria.t id\n#3 committed\ndelete maria.t id\n#4 prepared\n#5 xa-rolled-back\ndelete maria.t id\n#6 committed\nend of input\n")
}
