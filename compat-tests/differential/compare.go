package differential

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// Tally compares cases and counts them for each version. It is safe for
// parallel tests.
type Tally struct {
	mutex  sync.Mutex
	counts map[harness.Version]count
}

type count struct{ compared, equal, crashed, misread int }

// Compare runs a case with both tools and fails the test if they differ. Where
// the reference crashes, we must end in order, with an error if we cannot go on.
func (tally *Tally) Compare(t harness.T, c Case, ourOptions ...string) {
	t.Helper()
	if c.Misreads(t) {
		tally.add(c.Version, func(n *count) { n.misread++ })
		return
	}
	tally.Check(t, c, c.Reference(t), ourOptions...)
}

// Check is Compare with the reference's outcome already known.
func (tally *Tally) Check(t harness.T, c Case, want Outcome, ourOptions ...string) {
	t.Helper()
	got := c.Ours(t, ourOptions...)
	diff := want.Diff(got)
	if want.Crashed() {
		diff = Disorder(got.Result)
	}
	tally.add(c.Version, func(n *count) {
		n.compared++
		if want.Crashed() {
			n.crashed++
		} else if diff == "" {
			n.equal++
		}
	})
	if diff != "" {
		t.Errorf("%s %s\n%s%s", c, strings.Join(ourOptions, " "), diff, keep(t, c))
	}
}

// Disorder describes a result that is neither a success nor a stated error.
func Disorder(r harness.Result) string {
	if r.Status == 0 || r.Status == 1 && bytes.Contains(r.Stderr, []byte("ERROR: ")) {
		return ""
	}
	return fmt.Sprintf("status %d with stderr %.600q\n", r.Status, r.Stderr)
}

// keep saves a failed case's inputs under MYSQLBINLOG_TEST_KEEP, if that is
// set, and returns the reference's command line for them.
func keep(t harness.T, c Case) string {
	t.Helper()
	parent := os.Getenv("MYSQLBINLOG_TEST_KEEP")
	if parent == "" {
		return ""
	}
	dir, err := os.MkdirTemp(parent, "")
	must(t, err)
	command := c.stage(t, harness.Command{Path: "mysqlbinlog"}, dir)
	if i := slices.IndexFunc(c.Inputs, func(in Input) bool { return in.Stdin }); i >= 0 {
		return fmt.Sprintf("  kept  %s <%s%d\n", command, inputPrefix, i+1)
	}
	return fmt.Sprintf("  kept  %s\n", command)
}

func (tally *Tally) add(version harness.Version, update func(*count)) {
	tally.mutex.Lock()
	defer tally.mutex.Unlock()
	if tally.counts == nil {
		tally.counts = map[harness.Version]count{}
	}
	n := tally.counts[version]
	update(&n)
	tally.counts[version] = n
}

// String has a line for each version.
func (tally *Tally) String() string {
	tally.mutex.Lock()
	defer tally.mutex.Unlock()
	var text string
	for _, version := range slices.Sorted(maps.Keys(tally.counts)) {
		n := tally.counts[version]
		text += fmt.Sprintf("against %s: %d cases compared, %d equal, %d crashed the reference; %d left out as it misreads them\n",
			version, n.compared, n.equal, n.crashed, n.misread)
	}
	return text
}
