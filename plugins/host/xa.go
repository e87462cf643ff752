package host

import (
	"bytes"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// maxXALength is more than the text of any XA id.
const maxXALength = 300

// xaID returns the third word of an XA statement. Servers write the id without blanks.
func xaID(sql []byte) []byte {
	id := bytes.SplitN(sql, []byte(" "), 4)[2]
	return id[:min(len(id), maxXALength)]
}

func (r *Run) takeXAPrepare(s *Item) error {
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
	unwanted := r.tx.opening <= Marker && !r.tx.cutStart && s.Verdict != AfterRange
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
func (r *Run) settleXA(s *Item, id []byte, direct, ofPrepared sdk.Outcome) {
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
