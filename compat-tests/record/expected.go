package main

import (
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/recorded"
)

func recordExpected(t harness.T) {
	var entries []recorded.Entry
	for _, c := range cases(t) {
		want := c.Reference(t)
		if want.Crashed() {
			want = differential.Outcome{Result: harness.Result{Status: want.Status}}
		} else if diff := want.Diff(c.Reference(t)); diff != "" {
			fmt.Printf("left out, as the reference disagrees with itself: %s\n%s", c, diff)
			continue
		}
		c.Inputs = slices.Clone(c.Inputs)
		for i, input := range c.Inputs {
			c.Inputs[i].Path = filepath.Base(input.Path)
		}
		entries = append(entries, recorded.Entry{Case: c, Want: want})
	}
	must(t, recorded.Save(harness.Testdata(t, recorded.File), entries))
	fmt.Printf("recorded %d cases\n", len(entries))
}

func cases(t harness.T) []differential.Case {
	var all []differential.Case
	groups := differential.Samples(t)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		paths := groups[name]
		random := differential.NewGenerator(t, uint64(crc32.ChecksumIEEE([]byte(name))), paths...)
		for _, version := range differential.Readers(t, paths...) {
			add := func(options string, inputs ...differential.Input) {
				all = append(all, differential.Case{Version: version, Options: strings.Fields(options), Inputs: inputs})
			}
			add("", differential.Inputs(paths...)...)
			add("-vv", differential.Inputs(paths...)...)
			if version == harness.MySQL57 {
				add("--hexdump", differential.Inputs(paths...)...)
			} else {
				add("--hexdump --print-table-metadata", differential.Inputs(paths...)...)
			}
			for range randomCases(version) {
				all = append(all, random.Case(version))
			}
			if options, ok := longRuns[name]; ok && version == harness.MySQL97 {
				add(options, differential.Input{Path: paths[0], Repeat: 200})
			}
			if name == "shop-5.7" {
				for _, input := range damaged(t, paths[0]) {
					add("-v", input)
				}
			}
		}
	}
	return all
}

func randomCases(version harness.Version) int {
	if version == harness.MySQL97 {
		return 12
	}
	return 4
}

// longRuns are the logs that are also repeated until they fill several batches,
// so that state must pass from one worker to the next.
var longRuns = map[string]string{
	"shop-5.7":       "-vv --database=shop",
	"statements-5.7": "",
	"compressed-8.4": "-v",
}

// damaged gives a log each kind of fault that leaves its last events unreadable.
func damaged(t harness.T, path string) []differential.Input {
	log := differential.Input{Path: path}.Bytes(t)
	events := differential.Events(log)
	const writeRows, typeField, sizeField = 30, 4, 9
	rows := events[slices.IndexFunc(events, func(e differential.Event) bool { return e.Type == writeRows })+1].Offset
	faults := []differential.Input{
		{Drop: len(log)}, {Drop: len(log) - 2}, {Drop: len(log) - 4}, {Drop: len(log) - 50},
		{Drop: len(log) - rows}, {Drop: len(log) - rows - 5}, {Drop: len(log) - rows - 40},
		{Drop: len(log) - rows, Zeros: 4096},
		{Flip: 1, FlipMask: 1},
		{Flip: rows + typeField, FlipMask: 0x80},
		{Flip: rows + sizeField + 2, FlipMask: 0x01},
		{Flip: rows + sizeField + 3, FlipMask: 0xff},
	}
	var inputs []differential.Input
	for _, input := range faults {
		input.Path = path
		inputs = append(inputs, input)
		input.InUse = true
		inputs = append(inputs, input)
	}
	return inputs
}
