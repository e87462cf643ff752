package archives

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

var compressors = []string{"gzip", "zstd"}

func TestArchivesPrintAsTheirLogs(t *testing.T) {
	path := harness.Testdata(t, "shop-5.7.1.binlog")
	log := read(t, path)
	kept := map[string][]byte{
		"gzip":         pack(t, nil, "gzip", "-c", path),
		"gzip members": slices.Concat(pack(t, log[:2], "gzip"), pack(t, nil, "gzip"), pack(t, log[2:1000], "gzip"), pack(t, log[1000:], "gzip")),
		"gzip padded":  append(pack(t, log, "gzip"), make([]byte, 512)...),
		"zstd":         pack(t, log, "zstd"),
		"zstd frames":  slices.Concat(pack(t, log[:1000], "zstd"), pack(t, log[1000:], "zstd", "--no-check")),
		"zstd --long":  pack(t, log, "zstd", "--long"),
		"pzstd":        pack(t, log, "pzstd", "-c"),
		"packed twice": pack(t, pack(t, log, "gzip"), "zstd"),
	}
	start := fmt.Sprint("--start-position=", lastTransaction(t, log))
	for _, version := range []harness.Version{harness.MySQL57, harness.MySQL97} {
		for _, option := range []string{"-vv", start, "--start-position=999999"} {
			want := harness.Reference(t, version, option, path).Run(t)
			for name, data := range kept {
				ours := harness.Ours(t, "--compat="+string(version), option)
				for _, command := range []harness.Command{ours.With(write(t, data)), ours.With("-").WithStdin(data)} {
					if diff := harness.Diff(want, command.Run(t)); diff != "" {
						t.Errorf("%s, %v: %s", name, command, diff)
					}
				}
			}
		}
	}
}

func TestJoinedArchivesPrintAsJoinedLogs(t *testing.T) {
	first, second := read(t, harness.Testdata(t, "shop-8.4.1.binlog")), read(t, harness.Testdata(t, "shop-8.4.2.binlog"))
	for _, program := range compressors {
		joined := write(t, slices.Concat(pack(t, first, program), pack(t, second, program)))
		harness.Same(t, harness.Reference(t, harness.MySQL97, "-").WithStdin(slices.Concat(first, second)), harness.Ours(t, joined))
	}
}

func TestATimeThatLooksLikeTheMagicNumber(t *testing.T) {
	log := read(t, harness.Testdata(t, "shop-8.4.1.binlog"))
	for _, event := range eventsOf(t, log) {
		copy(event.Raw, decode.Magic)
		event.Seal()
	}
	harness.Same(t, harness.Reference(t, harness.MySQL97, write(t, log)), harness.Ours(t, write(t, pack(t, log, "gzip"))))
}

// A log in use may end anywhere, but its archive may not.
func TestCutArchivesFail(t *testing.T) {
	log := read(t, harness.Testdata(t, "shop-5.7.1.binlog"))
	log[len(decode.Magic)+17] |= decode.FlagInUse
	for _, program := range compressors {
		first := pack(t, log[:150], program)
		data := slices.Concat(first, pack(t, log[150:], program))
		for _, size := range []int{5, 40, len(first) - 1, len(first) + 2, len(data) / 2, len(data) - 1} {
			for _, options := range [][]string{{"--compat=9.7"}, {"--compat=5.7", "--force-read"}, {"--compat=5.7", "-j999999"}, {"--compat=8.0", "-j999999"}, {"--format=summary", "-j999999"}} {
				ours := harness.Ours(t, options...)
				expectFailure(t, ours.With(write(t, data[:size])), "The "+program+" archive", "is cut short")
				expectFailure(t, ours.With("-").WithStdin(data[:size]), "The "+program+" archive '-' is cut short")
			}
		}
	}
}

func TestDamageIsNamedAndNeverPrinted(t *testing.T) {
	path := harness.Testdata(t, "types-8.4.binlog")
	log, whole := read(t, path), harness.Ours(t, path).Output(t)
	for _, program := range compressors {
		data := pack(t, log, program)
		for at := 20; at < len(data); at += len(data) / 16 {
			damaged := bytes.Clone(data)
			damaged[at] ^= 0x55
			for _, command := range []harness.Command{harness.Ours(t, write(t, damaged)), harness.Ours(t, "-").WithStdin(damaged)} {
				for line := range bytes.Lines(expectFailure(t, command, "The "+program+" archive").Stdout) {
					if !bytes.Contains(whole, line) && !bytes.Contains(line, []byte("added by mysqlbinlog")) {
						t.Fatalf("%s damaged at %d printed %q", program, at, line)
					}
				}
			}
		}
		expectFailure(t, harness.Ours(t, write(t, append(data, "garbage"...))), "is damaged")
	}
}

func TestABadChecksumInASoundArchive(t *testing.T) {
	log := read(t, harness.Testdata(t, "shop-8.4.1.binlog"))
	log[lastTransaction(t, log)-1]++
	data := pack(t, log, "gzip")
	harness.Same(t, harness.Reference(t, harness.MySQL97, write(t, log)), harness.Ours(t, write(t, data)))
	expectFailure(t, harness.Ours(t, "-").WithStdin(data), "though the archive '-' is sound")
}

func TestStoppingEarlyWithoutChecksumsVerifiesTheArchive(t *testing.T) {
	server := harness.Shared(t, harness.MySQL57, smallPacket, "--binlog-checksum=NONE")
	log := read(t, server.Record(t, "CREATE DATABASE early; DROP DATABASE early"))
	stop, data := fmt.Sprint("--stop-position=", lastTransaction(t, log)), pack(t, log, "gzip")
	harness.Same(t, harness.Reference(t, harness.MySQL97, stop, write(t, log)), harness.Ours(t, stop, write(t, data[:len(data)-1])))
	binary.LittleEndian.PutUint32(data[len(data)-8:], 0)
	expectFailure(t, harness.Ours(t, stop, write(t, data)), "is damaged: gzip: invalid checksum")
}

func TestArchivesOfOtherThings(t *testing.T) {
	tar := pack(t, nil, "tar", "-c", "-C", harness.Testdata(t), "demo.binlog")
	expectFailure(t, harness.Ours(t, write(t, pack(t, tar, "gzip"))), "holds a tar file")
	for _, contents := range []string{"", "SELECT 1;\n"} {
		expectFailure(t, harness.Ours(t, write(t, pack(t, []byte(contents), "zstd"))), "does not hold a binary log")
	}
}
