package filter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/options"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// MariaAudit is a stage that checks, as mariadb-binlog does, that the logs hold
// the GTIDs that were asked for, and hold them in order.
type MariaAudit struct {
	flow.Sink
	strict bool
	// talkative is -vvv, which warns of what is otherwise fatal or passed over.
	talkative  bool
	warn       func(message string)
	stops      []decode.MariaID
	hasStart   bool
	seenList   bool
	ended      bool
	domains    []*auditedDomain
	byDomainID map[uint32]*auditedDomain
}

type auditedDomain struct {
	start, last decode.MariaID
	// late holds each GTID that came out of order, with the one before it.
	late [][2]decode.MariaID
}

// NewMariaAudit puts the audit in front of next.
func NewMariaAudit(next flow.Sink, cfg *options.Config, warn func(string)) *MariaAudit {
	a := &MariaAudit{
		Sink: next, strict: cfg.MariaDB.GTIDStrictMode, talkative: cfg.Text.Verbose >= 3, warn: warn,
		stops: parseMariaIDs(cfg.MariaDB.StopGTIDs), hasStart: cfg.MariaDB.StartGTIDs != "",
		byDomainID: make(map[uint32]*auditedDomain),
	}
	for _, id := range parseMariaIDs(cfg.MariaDB.StartGTIDs) {
		a.domain(id.Domain).start = id
	}
	return a
}

func (a *MariaAudit) domain(id uint32) *auditedDomain {
	d := a.byDomainID[id]
	if d == nil {
		d = &auditedDomain{start: decode.MariaID{Domain: id}, last: decode.MariaID{Domain: id}}
		a.domains, a.byDomainID[id] = append(a.domains, d), d
	}
	return d
}

// Event implements flow.Sink.
func (a *MariaAudit) Event(item *flow.Item) error {
	var err error
	switch {
	case a.ended || item.Unparsed():
	case item.Type == decode.MariaGTIDListEvent && item.Timestamp != 0:
		list, _ := item.MariaGTIDList()
		err = a.checkList(list)
	case item.Type == decode.MariaGTIDEvent && item.Verdict != flow.OtherGTID:
		g, _ := item.MariaGTID()
		err = a.record(g.ID)
	}
	if err != nil {
		return err
	}
	return a.Sink.Event(item)
}

func (a *MariaAudit) checkList(list []decode.MariaID) error {
	if !a.seenList && len(list) > 0 {
		if err := a.checkFirstList(list); err != nil {
			return err
		}
	}
	a.seenList = true
	for _, id := range list {
		switch d := a.byDomainID[id.Domain]; {
		case !a.talkative:
		case d == nil:
			a.warn(fmt.Sprintf("Binary logs are missing data for domain %d. The current binary log specified its current state for this "+
				"domain as %s, but neither the starting GTID position list nor any processed events have mentioned this domain.", id.Domain, id))
		case d.last.Sequence < id.Sequence:
			a.warn(fmt.Sprintf("Binary logs are missing data for domain %d. The current binary log state is %s, but the last seen event was %s.",
				id.Domain, id, d.last))
		}
	}
	return nil
}

// checkFirstList compares where the logs begin with the positions that were asked for.
func (a *MariaAudit) checkFirstList(list []decode.MariaID) error {
	var faults []error
	if len(a.domains) == 0 {
		for _, id := range list {
			if a.byDomainID[id.Domain] == nil {
				a.domain(id.Domain).start = id
			}
		}
	}
	for _, id := range list {
		switch d := a.byDomainID[id.Domain]; {
		case d == nil:
			faults = append(faults, fmt.Errorf("Starting GTID position list does not specify an initial value for domain %d, whose events "+
				"may be present in the requested binlog file(s). The last known position for this domain was %s.", id.Domain, id))
		case d.start.Sequence < id.Sequence && a.hasStart:
			faults = append(faults, fmt.Errorf("Binary logs are missing data for domain %d. Expected data to start from state %s; "+
				"however, the initial GTID state of the logs was %s.", id.Domain, d.start, id))
		case d.last.Sequence < id.Sequence:
			d.last = id
		}
	}
	if a.hasStart || len(faults) > 0 {
		return errors.Join(faults...)
	}
	for _, stop := range a.stops {
		if d := a.byDomainID[stop.Domain]; d != nil && d.start.Sequence > stop.Sequence {
			faults = append(faults, fmt.Errorf("--stop-position GTID %s does not exist in the specified binlog files. "+
				"The current GTID state of domain %d in the specified binary logs is %s", stop, stop.Domain, d.start))
		}
	}
	return errors.Join(faults...)
}

func (a *MariaAudit) record(id decode.MariaID) error {
	if a.ended = !a.strict && !a.talkative; a.ended {
		return nil
	}
	known := a.byDomainID[id.Domain] != nil
	d := a.domain(id.Domain)
	if !known || id.Sequence > d.last.Sequence || id.Sequence < d.start.Sequence {
		d.last = id
		return nil
	}
	if d.late = append(d.late, [2]decode.MariaID{id, d.last}); a.strict {
		return a.report()
	}
	return nil
}

func (a *MariaAudit) report() error {
	var faults []error
	for _, d := range a.domains {
		if d.last.Sequence < d.start.Sequence {
			faults = append(faults, fmt.Errorf("Binary logs never reached expected GTID state of %s", d.start))
		}
		for _, pair := range d.late {
			faults = append(faults, fmt.Errorf("Found out of order GTID. Got %s after %s", pair[0], pair[1]))
		}
	}
	if a.strict {
		return errors.Join(faults...)
	}
	for fault := range slices.Values(faults) {
		a.warn(fault.Error())
	}
	return nil
}

// Close implements flow.Sink.
func (a *MariaAudit) Close(ending flow.Ending) error {
	if err := a.Sink.Close(ending); err != nil || ending.Err != nil || a.ended {
		return err
	}
	return a.report()
}
