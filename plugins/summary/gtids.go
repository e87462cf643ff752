package summary

import (
	"bytes"
	"strconv"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

const maxGTIDSources = 1000

// gtidRanges keeps the lowest and highest number of each source. A whole set
// would grow with the gaps that a filter leaves.
type gtidRanges struct {
	ranges   []*gtidRange
	bySource map[string]*gtidRange
	unlisted uint64
}

type gtidRange struct {
	// source is a GTID without its number.
	source          string
	lowest, highest uint64
	count           uint64
}

func (g *gtidRanges) add(t *sdk.Transaction) {
	if len(t.GTID) == 0 {
		return
	}
	source := bytes.TrimRight(t.GTID, "0123456789")
	r := g.bySource[string(source)]
	if r == nil {
		if len(g.ranges) == maxGTIDSources {
			g.unlisted++
			return
		}
		r = &gtidRange{source: string(source), lowest: t.Number}
		g.ranges, g.bySource[r.source] = append(g.ranges, r), r
	}
	r.lowest, r.highest, r.count = min(r.lowest, t.Number), max(r.highest, t.Number), r.count+1
}

func (r *gtidRange) id(number uint64) string { return r.source + strconv.FormatUint(number, 10) }
