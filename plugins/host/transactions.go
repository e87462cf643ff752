package host

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/internal/wire"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// EventError is an event that cannot be passed on. The run can still be
// finished, as one whose input failed.
type EventError struct {
	Log      string
	Position uint64
	Type     decode.EventType
	Err      error
}

func (e *EventError) Error() string {
	return fmt.Sprintf("%s at %d, %v event: %v", e.Log, e.Position, e.Type, e.Err)
}

func (e *EventError) Unwrap() error { return e.Err }

// maxXALength is more than the text of any XA id.
const maxXALength = 300

// step is an event on its way in.
type step struct {
	*decode.Event
	place   wire.Place
	verdict Verdict
}

func (s *step) selected() bool { return s.verdict <= Marker }

// Event takes the next event, which lies from position to end in its file.
func (r *Run) Event(event *decode.Event, position, end uint64, verdict Verdict) error {
	s := step{event, wire.Place{Time: event.Timestamp, ServerID: event.ServerID, Position: position, EndPosition: end}, verdict}
	if verdict == AfterRange && r.tx.opening != AfterRange {
		r.stopInside()
	}
	if err := r.take(&s); err != nil {
		return &EventError{filepath.Base(r.nextLog.path), position, event.Type, err}
	}
	return r.err
}

func (r *Run) take(s *step) error {
	switch t := s.Type; {
	case t == decode.FormatEvent:
		// A transaction goes on past a relay log's own format event, and past one
		// that a server repeats, without a position, for a dump that starts midway.
		if s.Flags&decode.FlagRelayLog == 0 && s.EndPosition > 0 {
			r.abandon(sdk.Unfinished)
		}
		r.setFormat(s.Event)
		return nil
	case r.nextLog.event.Format == nil:
		return nil // a server announces the log's name first
	case t.IsRows():
		return r.takeRows(s)
	case t == decode.TableMapEvent:
		r.join(s, true)
		return r.tables.add(s.Event)
	case t == decode.QueryEvent || t == decode.ExecuteLoadEvent:
		return r.takeQuery(s)
	case t == decode.XidEvent:
		xid, err := s.Xid()
		if err == nil {
			r.end(s, sdk.Committed, xid)
		}
		return err
	case t.IsGTID():
		return r.takeGTID(s)
	default:
		return r.takeRare(s)
	}
}

func (r *Run) takeRare(s *step) error {
	switch s.Type {
	case decode.MariaGTIDEvent:
		return r.takeMariaGTID(s)
	case decode.RowsQueryEvent, decode.AnnotateRowsEvent:
		sql, err := s.RowsQuery()
		r.join(s, true)
		r.query.sql, r.query.place = append(r.query.sql[:0], sql...), s.place
		r.query.current, r.query.sent, r.query.inBatch = true, false, false
		return err
	case decode.XAPrepareEvent:
		return r.takeXAPrepare(s)
	case decode.IntvarEvent, decode.RandEvent, decode.UserVarEvent, decode.BeginLoadEvent, decode.AppendBlockEvent, decode.DeleteFileEvent:
		if r.join(s, false); s.selected() {
			r.hold(wire.KindContext, s.Event, &s.place)
		}
	case decode.IncidentEvent:
		if s.verdict == Filtered {
			s.verdict = Selected // what was lost may be what the filter looks for
		}
		r.takeStatement(s, wire.KindIncident)
	default:
		if s.Type.Inflated() != 0 {
			plain, err := s.Inflate(r.inflated)
			if err != nil {
				return err
			}
			r.inflated = plain.Raw
			return r.take(&step{&plain, s.place, s.verdict})
		}
		if !s.Type.Known() && s.Flags&decode.FlagIgnorable == 0 && s.selected() {
			return errors.New("its type is unknown, and it may hold changes")
		}
	}
	return nil
}

// open starts a transaction at the event.
func (r *Run) open(s *step) {
	r.abandon(sdk.Unfinished)
	r.tx = transaction{open: true, opening: s.verdict, first: s.place, last: s.place, Begin: wire.Begin{GTID: r.tx.GTID[:0], XA: r.tx.XA[:0]}}
}

// join adds the event to the open transaction. If there is none, the event
// opens one, which is cut if such an event needs a BEGIN before it.
func (r *Run) join(s *step, needsBegin bool) {
	if !r.tx.open {
		r.open(s)
	}
	if r.tx.last = s.place; needsBegin && !r.tx.explicit {
		r.tx.explicit, r.tx.cutStart = true, true
	}
}

// wanted reports whether a change goes to the plugin, and otherwise notes the gap.
func (r *Run) wanted(s *step) bool {
	r.tx.filtered = r.tx.filtered || s.verdict == Filtered
	r.tx.cutStart = r.tx.cutStart || s.verdict == BeforeRange
	return s.selected()
}

func (r *Run) takeGTID(s *step) error {
	id, err := s.GTID()
	r.open(s)
	r.tx.CommitTime, r.tx.OriginalCommitTime = id.ImmediateCommitTime, id.OriginalCommitTime
	if r.tx.Number = uint64(id.ID.Number); r.tx.Number != 0 {
		r.tx.GTID = id.ID.Append(r.tx.GTID)
	}
	return err
}

func (r *Run) takeMariaGTID(s *step) error {
	id, err := s.MariaGTID()
	r.open(s)
	r.tx.GTID, r.tx.Number, r.tx.explicit = id.ID.Append(r.tx.GTID), id.ID.Sequence, id.Flags&decode.MariaStandalone == 0
	if id.Flags&decode.MariaPreparedXA != 0 {
		r.tx.XA = id.XID.Append(r.tx.XA)
	}
	return err
}

func (r *Run) takeRows(s *step) error {
	rows, err := s.Rows()
	if err != nil {
		return err
	}
	if r.join(s, true); len(rows.Data) > 0 && r.wanted(s) {
		r.enterLog()
		index, err := r.tables.announce(rows.TableID, &r.packer)
		if err != nil {
			return err
		}
		r.packRows(index, s.Event, &s.place)
	}
	if rows.Flags&decode.RowsEndStatement != 0 {
		r.query.current = false
		r.tables.endStatement()
	}
	return nil
}

func (r *Run) takeQuery(s *step) error {
	query, err := s.Query()
	if err != nil {
		return err
	}
	control := query.Control()
	if (control == decode.Begin || control == decode.XAStart) && r.tx.explicit {
		r.abandon(sdk.Unfinished)
	}
	r.join(s, control == decode.Savepoint || control == decode.RollbackToSavepoint || control == decode.XAEnd)
	if !r.tx.announced {
		r.tx.ThreadID = query.ThreadID
	}
	switch control {
	case decode.Begin:
		r.tx.explicit = true
	case decode.XAStart:
		r.tx.explicit, r.tx.XA = true, append(r.tx.XA[:0], xaID(query.SQL)...)
	case decode.XAEnd:
	case decode.Commit:
		r.end(s, sdk.Committed, 0)
	case decode.Rollback:
		r.end(s, sdk.RolledBack, 0)
	case decode.XACommit:
		r.settleXA(s, xaID(query.SQL), sdk.Committed, sdk.XACommitted)
	case decode.XARollback:
		r.settleXA(s, xaID(query.SQL), sdk.RolledBack, sdk.XARolledBack)
	case decode.Savepoint, decode.RollbackToSavepoint:
		// These bear on every table, so no filter hides them.
		if s.verdict <= Filtered {
			r.hold(wire.KindStatement, s.Event, &s.place)
		}
	default:
		// This is how MySQL 8.0.21 and later open a CREATE TABLE … SELECT.
		r.tx.explicit = r.tx.explicit || bytes.HasPrefix(query.SQL, []byte("CREATE TABLE")) && bytes.HasSuffix(query.SQL, []byte(" START TRANSACTION"))
		r.takeStatement(s, wire.KindStatement)
	}
	return nil
}

func (r *Run) takeStatement(s *step, kind wire.Kind) {
	if r.join(s, false); r.wanted(s) {
		r.packEvent(kind, flag(s.verdict == Marker, wire.Marker), s.Event, &s.place)
	}
	r.held = r.held[:r.heldSavepoints]
	if !r.tx.explicit {
		r.end(s, sdk.Committed, 0)
	}
}

// xaID returns the third word of an XA statement. Servers write the id without blanks.
func xaID(sql []byte) []byte {
	id := bytes.SplitN(sql, []byte(" "), 4)[2]
	return id[:min(len(id), maxXALength)]
}

func (r *Run) takeXAPrepare(s *step) error {
	prepare, err := s.XAPrepare()
	if err != nil {
		return err
	}
	if prepare.OnePhase {
		r.end(s, sdk.Committed, 0)
		return nil
	}
	r.join(s, true)
	r.tx.XA = prepare.XID.Append(r.tx.XA[:0])
	unwanted := r.tx.opening <= Marker && !r.tx.cutStart && s.verdict != AfterRange
	if delivered := r.end(s, sdk.XAPrepared, 0); delivered || unwanted {
		if delivered && !r.prepared[string(r.tx.XA)] {
			r.awaited++
		}
		r.prepared[string(r.tx.XA)] = delivered
	}
	return nil
}

// settleXA takes an XA COMMIT or XA ROLLBACK, which either ends the open
// transaction or settles one that was prepared earlier.
func (r *Run) settleXA(s *step, id []byte, direct, ofPrepared sdk.Outcome) {
	if r.tx.explicit {
		r.end(s, direct, 0)
		return
	}
	delivered, known := r.prepared[string(id)]
	delete(r.prepared, string(id))
	if delivered {
		r.awaited--
	}
	if delivered || !known && s.selected() {
		r.tx.XA, r.tx.cutStart, r.tx.outside = append(r.tx.XA[:0], id...), !known, !s.selected()
		r.enterLog()
		r.packEnd(ofPrepared, 0)
	}
	r.close()
}

// end closes the transaction at its last event, and reports whether the plugin
// heard of it. One that never had any changes is passed on for its GTID's sake.
func (r *Run) end(s *step, outcome sdk.Outcome, xid uint64) (delivered bool) {
	tx := &r.tx
	tx.last = s.place
	delivered = tx.announced || tx.open && tx.explicit && tx.opening <= Marker && s.selected() && !tx.filtered && !tx.cutStart
	if delivered {
		r.enterLog()
		r.packEnd(outcome, xid)
	}
	r.close()
	return delivered
}

// abandon closes a transaction whose end does not come.
func (r *Run) abandon(outcome sdk.Outcome) {
	if r.tx.announced {
		r.packEnd(outcome, 0)
	}
	r.close()
}

// stopInside ends the transaction for the plugin, while its events go on.
func (r *Run) stopInside() {
	if r.tx.announced {
		r.packEnd(sdk.Stopped, 0)
	}
	r.tx.announced, r.tx.opening = false, AfterRange
}

func (r *Run) close() {
	r.tx.open, r.tx.explicit, r.tx.announced, r.query.current = false, false, false, false
	r.held, r.heldSavepoints = r.held[:0], 0
}
