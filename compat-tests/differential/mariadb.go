package differential

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const mariaGTIDEvent = 162

type mariaGTID struct {
	domain, server uint32
	sequence       uint64
}

func mariaGTIDs(logs []survey) []mariaGTID {
	ids := []mariaGTID{{9, 9, 9}}
	for _, log := range logs {
		for _, e := range log.events {
			if e.Type == mariaGTIDEvent && len(e.Body) >= 12 {
				ids = append(ids, mariaGTID{binary.LittleEndian.Uint32(e.Body[8:]), e.ServerID, binary.LittleEndian.Uint64(e.Body)})
			}
		}
	}
	return ids
}

// mariaDBOptions are those that only mariadb-binlog has. serverID holds --server-id, if that was chosen.
func (g *Generator) mariaDBOptions(logs []survey, serverID []string) []string {
	ids := mariaGTIDs(logs)
	rule := func() string { return pick(g, "--do", "--ignore") }
	if len(serverID) == 0 {
		serverID = g.some(10, fmt.Sprintf("%s-server-ids=%d,%d", rule(), pick(g, ids...).server, pick(g, ids...).server))
	}
	return slices.Concat(serverID,
		g.some(10, fmt.Sprintf("%s-domain-ids=%d,%d", rule(), pick(g, ids...).domain, pick(g, ids...).domain)),
		g.some(6, "--start-position="+g.mariaPosition(ids), "--stop-position="+g.mariaPosition(ids), "--skip-gtid-strict-mode", "--flashback"),
		g.some(8, "--table="+g.tableName(logs)),
		g.some(12, "-vvv", "--skip-annotate-row-events",
			pick(g, "--", "--skip-")+"print-row-count", pick(g, "--", "--skip-")+"print-row-event-positions"))
}

// mariaPosition has a GTID for each of up to three domains.
func (g *Generator) mariaPosition(ids []mariaGTID) string {
	var words []string
	seen := map[uint32]bool{}
	for range pick(g, 1, 3, 8) {
		if id := pick(g, ids...); !seen[id.domain] && len(seen) < 3 {
			seen[id.domain] = true
			words = append(words, fmt.Sprintf("%d-%d-%d", id.domain, id.server, pick(g, id.sequence, id.sequence, id.sequence, id.sequence+1, 0)))
		}
	}
	return strings.Join(words, ",")
}

func (g *Generator) tableName(logs []survey) string {
	names := []string{"absent"}
	for _, event := range pick(g, logs...).events {
		if database, ok := event.database(); ok && len(event.Body) > 11+len(database) {
			name, _, _ := strings.Cut(string(event.Body[11+len(database):]), "\x00")
			names = append(names, name)
		}
	}
	return pick(g, names...)
}

func startsInsideEvent(options []string, log survey) bool {
	return slices.ContainsFunc(options, func(option string) bool {
		start, err := strconv.Atoi(strings.TrimPrefix(option, "--start-position="))
		return err == nil && !slices.ContainsFunc(log.events, func(e Event) bool { return e.Offset == start })
	})
}

// withoutForceRead spares mariadb-binlog a case that it never ends: where it
// cannot find the end of an event, --force-read has it try again for ever.
func withoutForceRead(options []string) []string {
	return slices.DeleteFunc(options, func(option string) bool { return option == "--force-read" })
}
