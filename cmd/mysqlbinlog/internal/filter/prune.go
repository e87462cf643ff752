package filter

import (
	"bytes"
	"errors"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

// Prune makes filtered text replay. It withholds the events that lead up to a
// change until the change is selected, so that a transaction with none leaves
// no trace, not even its GTID; and where a statement's last rows event is
// filtered, it makes the last selected one end the statement.
type Prune struct {
	flow.Sink
	// keepEmpty says that only the range is in question, and no change is filtered.
	keepEmpty bool
	// opening leads up to a transaction's first change, and statement to the next one.
	opening, statement heldItems
	lastRows           heldItems
	passing            bool
	// prepared has the XA transactions that were passed on and have no outcome yet.
	prepared map[string]bool
}

// NewPrune puts the stage in front of a text format.
func NewPrune(next flow.Sink, keepEmpty bool) *Prune {
	return &Prune{Sink: next, keepEmpty: keepEmpty, prepared: make(map[string]bool)}
}

// A transaction with more savepoints than this before its first change is kept.
const maxOpening = 1000

// Event implements flow.Sink.
func (p *Prune) Event(item *flow.Item) error {
	if item.Opens || item.Verdict == flow.AfterRange || startsServerLog(item) {
		if err := p.reset(); err != nil {
			return err
		}
	}
	switch {
	case item.Verdict == flow.Filtered || item.Verdict == flow.OtherDatabase && !p.keepEmpty:
		return p.drop(item)
	case item.Verdict != flow.Selected && item.Verdict != flow.OtherDatabase || !item.InTransaction:
		return p.Sink.Event(item)
	case item.Verdict == flow.Selected && leadsUpToStatement(item) && p.lastRows.count == 0:
		p.statement.hold(item)
	case !p.passing && leadsUpToTransaction(item) && p.opening.count < maxOpening:
		p.opening.hold(item)
	case !p.passing && !p.keepEmpty && p.endsUnwanted(item):
	default:
		return p.pass(item)
	}
	return nil
}

func startsServerLog(item *flow.Item) bool {
	return item.Type == decode.FormatEvent && item.Flags&decode.FlagRelayLog == 0 && item.EndPosition > 0
}

func leadsUpToStatement(item *flow.Item) bool {
	switch item.Type {
	case decode.TableMapEvent, decode.RowsQueryEvent, decode.AnnotateRowsEvent, decode.IntvarEvent, decode.RandEvent, decode.UserVarEvent:
		return true
	default:
		return false
	}
}

func leadsUpToTransaction(item *flow.Item) bool {
	return item.Type.IsGTID() || item.Type == decode.MariaGTIDEvent || item.Type == decode.PayloadEvent ||
		item.Control != decode.NotControl && !item.Closes
}

// endsUnwanted reports whether item ends a transaction that has nothing to pass on.
func (p *Prune) endsUnwanted(item *flow.Item) bool {
	if item.Control == decode.XACommit || item.Control == decode.XARollback {
		id := string(bytes.SplitN(item.Query.SQL, []byte(" "), 3)[2])
		wanted := p.prepared[id]
		delete(p.prepared, id)
		return !wanted
	}
	return item.Type == decode.XidEvent || item.Type == decode.XAPrepareEvent || item.Control == decode.Commit || item.Control == decode.Rollback
}

func (p *Prune) pass(item *flow.Item) error {
	p.passing = true
	for _, held := range [...]*heldItems{&p.opening, &p.lastRows, &p.statement} {
		if err := held.release(p.Sink); err != nil {
			return err
		}
	}
	if item.Type == decode.XAPrepareEvent {
		if prepare, err := item.XAPrepare(); err == nil && !prepare.OnePhase {
			p.prepared[string(prepare.XID.Append(nil))] = true
		}
	}
	if rows, isRows := rowsOf(item); isRows && !p.keepEmpty && rows.Flags&decode.RowsEndStatement == 0 {
		p.lastRows.hold(item)
		return nil
	}
	return p.Sink.Event(item)
}

func (p *Prune) drop(item *flow.Item) error {
	rows, isRows := rowsOf(item)
	switch {
	case item.Type == decode.TableMapEvent, isRows && rows.Flags&decode.RowsEndStatement == 0:
		return nil
	case item.Type == decode.QueryEvent && !p.passing && bytes.HasSuffix(item.Query.SQL, []byte(" START TRANSACTION")):
		// This CREATE TABLE is also the BEGIN of the rows after it.
		p.opening.hold(item).Verdict = flow.Selected
	case isRows && p.lastRows.count > 0:
		last := &p.lastRows.items[0]
		last.Rows.Flags |= decode.RowsEndStatement
		last.SetRowsFlags(last.Rows.Flags)
		last.Origin = script.Origin{}
	}
	p.statement.count = 0
	return p.lastRows.release(p.Sink)
}

// reset ends a transaction, whole or not.
func (p *Prune) reset() error {
	p.opening.count, p.statement.count, p.passing = 0, 0, false
	return p.lastRows.release(p.Sink)
}

// EndLog implements flow.Sink. What is held stays, for a transaction that goes on in the next relay log.
func (p *Prune) EndLog() error {
	for _, held := range [...]*heldItems{&p.opening, &p.lastRows, &p.statement} {
		for i := range held.items {
			held.items[i].Origin = script.Origin{}
		}
	}
	return p.Sink.EndLog()
}

// Close implements flow.Sink.
func (p *Prune) Close(ending flow.Ending) error {
	if err := p.reset(); err != nil && ending.Err == nil {
		ending.Err = err
		return errors.Join(err, p.Sink.Close(ending))
	}
	return p.Sink.Close(ending)
}

func rowsOf(item *flow.Item) (rows decode.Rows, isRows bool) {
	event := item.Event
	if event.Type = plainType(item); !event.Type.IsRows() || item.Unparsed() {
		return rows, false
	}
	rows, err := event.Rows()
	return rows, err == nil
}

// heldItems are copies of items, whose memory is used again.
type heldItems struct {
	items []flow.Item
	count int
}

func (h *heldItems) hold(item *flow.Item) *flow.Item {
	if h.count == len(h.items) {
		h.items = append(h.items, flow.Item{})
	}
	held := &h.items[h.count]
	raw := append(held.Raw[:0], item.Raw...)
	*held = *item
	held.Raw = raw
	if item.Type == decode.QueryEvent {
		held.Query, _ = held.Event.Query()
		_ = held.Session.Parse(held.Query.StatusVariables)
	} else if rows, isRows := rowsOf(held); isRows {
		held.Rows = rows
	}
	h.count++
	return held
}

func (h *heldItems) release(next flow.Sink) error {
	items := h.items[:h.count]
	h.count = 0
	for i := range items {
		if err := next.Event(&items[i]); err != nil {
			return err
		}
	}
	return nil
}
