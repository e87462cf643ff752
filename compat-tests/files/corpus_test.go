package files

import (
	"bytes"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// The public logs come from servers as old as 5.0, and some are damaged.
func TestPublicLogs(t *testing.T) { compareCorpus(t, harness.Corpus(t, "public-binlogs")) }

func TestEdgeCaseLogs(t *testing.T) { compareCorpus(t, harness.Corpus(t, "reference-cases")) }

func compareCorpus(t *testing.T, dir string) {
	tally := newTally(t)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "index.tsv" {
			return err
		}
		log := differential.Input{Path: path}.Bytes(t)
		if !bytes.Contains(log[:min(len(log), 100)], []byte("MariaDB")) {
			t.Run(strings.TrimPrefix(path, dir+"/"), func(t *testing.T) {
				t.Parallel()
				compareLog(t, tally, path, len(differential.Events(log)) > 0)
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func compareLog(t *testing.T, tally *differential.Tally, path string, hasEvents bool) {
	readers := differential.Readers(t, path)
	for _, version := range readers {
		tally.Compare(t, differential.Case{Version: version, Options: []string{"-vv"}, Inputs: differential.Inputs(path)})
	}
	if !hasEvents || len(readers) == 0 {
		return
	}
	cases := differential.NewGenerator(t, seedOf(t), path)
	for i := range harness.Scale(1) {
		tally.Compare(t, cases.Case(readers[len(readers)-1-i%len(readers)]))
	}
}

// The samples hold the events that random SQL does not: LOAD DATA, XA, relay logs and more.
func TestSampleLogs(t *testing.T) {
	tally := newTally(t)
	for name, paths := range differential.Samples(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cases := differential.NewGenerator(t, seedOf(t), paths...)
			for _, version := range differential.Readers(t, paths...) {
				for range harness.Scale(1) {
					tally.Compare(t, cases.Case(version))
				}
			}
		})
	}
}

// seedOf differs from one subtest to the next.
func seedOf(t *testing.T) uint64 {
	return harness.Seed()<<32 | uint64(crc32.ChecksumIEEE([]byte(t.Name())))
}

// A format event lists the size of each type's fixed part. For these types the reference knows better.
func TestDamagedSizesInTheFormatEvent(t *testing.T) {
	const beforeSizes, rotate, tableMap, writeRows, updateRows, deleteRows = 79, 4, 19, 30, 31, 32
	tally := newTally(t)
	for _, eventType := range []int{rotate, tableMap, writeRows, updateRows, deleteRows} {
		for _, mask := range []byte{1, 2, 0x80} {
			input := differential.Input{Path: harness.Testdata(t, "demo.binlog"), Flip: beforeSizes + eventType, FlipMask: mask}
			c := differential.Case{Version: harness.MySQL97, Options: []string{"-vv"}, Inputs: []differential.Input{input}}
			tally.Check(t, c, c.Reference(t))
		}
	}
}

// The reference is no guide here: an unchecked flip can make it read outside its buffers.
func TestFlippedBitsEndInOrder(t *testing.T) {
	paths, err := filepath.Glob(harness.Testdata(t, "*.binlog"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seedOf(t), 3))
			size := len(differential.Input{Path: path}.Bytes(t))
			for range harness.Scale(4) {
				c := differential.Case{
					Version: harness.MySQL97,
					Options: []string{"-vv", "--print-table-metadata"},
					Inputs:  []differential.Input{{Path: path, Flip: random.IntN(size), FlipMask: 1 << random.IntN(8)}},
				}
				if fault := differential.Disorder(c.Ours(t).Result); fault != "" {
					t.Errorf("%s\n%s", c, fault)
				}
			}
		})
	}
}
