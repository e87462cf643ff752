package main

import (
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

//go:embed workloads/*.sql
var workloads embed.FS

// log is the path of a workload's binlog, which it records if need be.
func (b *bench) log(workload string) string {
	if workload == "tiny" {
		return harness.Testdata(b.t, "demo.binlog")
	}
	path := filepath.Join(b.dir, workload+".binlog")
	if _, err := os.Stat(path); err != nil {
		b.record(workload, path)
	}
	return path
}

func (b *bench) record(workload, path string) {
	fmt.Fprintf(os.Stderr, "recording %s\n", path)
	script, err := workloads.ReadFile("workloads/" + workload + ".sql")
	must(b.t, err)
	server := harness.New(b.t, harness.MySQL84, append(harness.GTIDFlags(),
		"--binlog-row-metadata=FULL", "--innodb-buffer-pool-size=512M", "--innodb-redo-log-capacity=512M")...)
	defer server.Remove()
	server.FixUUID(b.t)
	server.Restart(b.t)
	// Not Exec, whose patience a slow machine could outlast.
	client := server.Client(b.t, "--skip-comments").WithStdin(script).Cmd(context.Background())
	client.Stderr = os.Stderr
	must(b.t, client.Run())
	server.Rotate(b.t)

	from, err := os.Open(server.Logs(b.t)[0])
	must(b.t, err)
	defer from.Close()
	to, err := os.Create(filepath.Join(b.scratch, "recording"))
	must(b.t, err)
	_, err = io.Copy(to, from)
	must(b.t, errors.Join(err, to.Close()))
	must(b.t, os.Rename(to.Name(), path))
}

// lastSecond is a --start-datetime a second before the Rotate that ends a log.
func (b *bench) lastSecond(path string) string {
	const rotateSize = 19 + 8 + len("binlog.000002") + 4
	log, err := os.Open(path)
	must(b.t, err)
	defer log.Close()
	_, err = log.Seek(-int64(rotateSize), io.SeekEnd)
	must(b.t, err)
	var seconds uint32
	must(b.t, binary.Read(log, binary.LittleEndian, &seconds))
	return time.Unix(int64(seconds)-1, 0).UTC().Format(time.DateTime)
}

func servedName(workload string) string {
	return map[string]string{"bulk": "binlog.000001", "oltp": "binlog.000002"}[workload]
}

// serving is a server whose own logs are links to the two main recordings.
func (b *bench) serving() *harness.Server {
	if b.server != nil {
		return b.server
	}
	b.server = harness.New(b.t, harness.MySQL84, append(harness.GTIDFlags(), "--binlog-expire-logs-seconds=0")...)
	var index string
	for _, workload := range []string{"bulk", "oltp"} {
		must(b.t, os.Symlink(b.log(workload), filepath.Join(b.server.DataDir, servedName(workload))))
		index += "./" + servedName(workload) + "\n"
	}
	must(b.t, os.WriteFile(filepath.Join(b.server.DataDir, "binlog.index"), []byte(index), 0o644))
	b.server.Restart(b.t)
	return b.server
}
