package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/options"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// mariaGTIDs selects transactions by their domain and sequence number.
type mariaGTIDs struct {
	domains idRule
	windows []window
	// stops is how many windows have an end. With any, other domains are left out.
	stops, passed int
}

// window is the part of one domain after a start GTID, up to and with a stop GTID.
type window struct {
	domain       uint32
	start, stop  *decode.MariaID
	open, passed bool
}

func newMariaGTIDs(own *options.MariaDB) mariaGTIDs {
	g := mariaGTIDs{domains: newIDRule(own.DoDomainIDs, own.IgnoreDomainIDs)}
	for _, id := range parseMariaStarts(own) {
		g.windows = append(g.windows, window{domain: id.Domain, start: &id})
	}
	for _, id := range ParseMariaIDs(own.StopGTIDs) {
		if g.window(id.Domain) == nil {
			g.windows = append(g.windows, window{domain: id.Domain})
		}
		g.window(id.Domain).stop = &id
		g.stops++
	}
	return g
}

// parseMariaStarts leaves out sequence number 0, which is before every transaction.
func parseMariaStarts(own *options.MariaDB) []decode.MariaID {
	return slices.DeleteFunc(ParseMariaIDs(own.StartGTIDs), func(id decode.MariaID) bool { return id.Sequence == 0 })
}

// ParseMariaIDs takes a list that the options have checked.
func ParseMariaIDs(list string) (ids []decode.MariaID) {
	for word := range strings.SplitSeq(list, ",") {
		var id decode.MariaID
		if _, err := fmt.Sscanf(word, "%d-%d-%d", &id.Domain, &id.ServerID, &id.Sequence); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (g *mariaGTIDs) window(domain uint32) *window {
	if i := slices.IndexFunc(g.windows, func(w window) bool { return w.domain == domain }); i >= 0 {
		return &g.windows[i]
	}
	return nil
}

func (g *mariaGTIDs) finished() bool { return g.stops > 0 && g.passed == g.stops }

func (g *mariaGTIDs) excludes(id decode.MariaID) bool {
	w := g.window(id.Domain)
	if g.stops > 0 && (w == nil || w.stop == nil) {
		return true
	}
	if w != nil {
		if w.passed {
			return true
		}
		admitted := w.admits(id.Sequence)
		if w.passed {
			g.passed++
		}
		if !admitted {
			return true
		}
	}
	return g.domains.excludes(id.Domain)
}

func (w *window) admits(sequence uint64) bool {
	beyondStop, atStart := w.stop != nil && sequence > w.stop.Sequence, false
	if !w.open {
		if w.open = !beyondStop && (w.start == nil || sequence >= w.start.Sequence); !w.open {
			return false
		}
		atStart = w.start != nil && sequence == w.start.Sequence
	}
	w.passed = w.stop != nil && sequence >= w.stop.Sequence
	return !atStart && !beyondStop
}
