package text

import (
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

func (r *renderer) gtid(out *ordered.Output, record *script.Record) {
	g, _ := record.GTID()
	anonymous, dst := record.Type == decode.AnonymousGTIDEvent, out.Buffer
	if !r.ShortForm {
		if dst = append(r.header(out, record), '\t'); anonymous {
			dst = append(dst, "Anonymous_"...)
		}
		dst = r.appendGTIDComment(dst, &g)
	}
	if g.RowsOnly {
		dst = append(dst, "/*!50718 SET TRANSACTION ISOLATION LEVEL READ COMMITTED*/"+delimiter...)
	}
	if r.Dialect.CommitTimes {
		dst = r.appendCommitTime(append(dst, "# original_commit_timestamp="...), g.OriginalCommitTime)
		dst = r.appendCommitTime(append(dst, "# immediate_commit_timestamp="...), g.ImmediateCommitTime)
		dst = digits.AppendInt(append(dst, "/*!80001 SET @@session.original_commit_timestamp="...), int64(g.OriginalCommitTime))
		dst = digits.Append(append(dst, "*/"+delimiter+"/*!80014 SET @@session.original_server_version="...), uint64(g.OriginalServerVersion))
		dst = digits.Append(append(dst, "*/"+delimiter+"/*!80014 SET @@session.immediate_server_version="...), uint64(g.ImmediateServerVersion))
		dst = append(dst, "*/"+delimiter...)
	}
	if dst = append(dst, "SET @@SESSION.GTID_NEXT= '"...); anonymous {
		dst = append(dst, "ANONYMOUS"...)
	} else {
		dst = g.ID.Append(dst)
	}
	out.Buffer = append(dst, "'"+delimiter...)
}

func (r *renderer) appendGTIDComment(dst []byte, g *decode.GTID) []byte {
	dst = digits.Append(append(dst, "GTID\tlast_committed="...), uint64(g.LastCommitted))
	dst = digits.Append(append(dst, "\tsequence_number="...), uint64(g.SequenceNumber))
	if g.RowsOnly {
		dst = append(dst, "\trbr_only=yes"...)
	} else {
		dst = append(dst, "\trbr_only=no"...)
	}
	if r.Dialect.CommitTimes {
		dst = digits.Append(append(dst, "\toriginal_committed_timestamp="...), g.OriginalCommitTime)
		dst = digits.Append(append(dst, "\timmediate_commit_timestamp="...), g.ImmediateCommitTime)
		dst = digits.Append(append(dst, "\ttransaction_length="...), g.Length)
	}
	return append(dst, '\n')
}

// commitTime is the text before and after the fraction of one second.
type commitTime struct {
	second      uint64
	clock, zone []byte
}

func (r *renderer) appendCommitTime(dst []byte, microseconds uint64) []byte {
	c := &r.commitTime
	if second := microseconds / 1e6; c.clock == nil || c.second != second {
		t := time.Unix(int64(second), 0).In(r.Location)
		zone, _ := t.Zone()
		c.second, c.clock = second, t.AppendFormat(c.clock[:0], " (2006-01-02 15:04:05.")
		c.zone = append(append(append(c.zone[:0], ' '), zone...), ")\n"...)
	}
	dst = append(digits.AppendInt(dst, int64(microseconds)), c.clock...)
	return append(digits.AppendPadded(dst, microseconds%1e6, 6), c.zone...)
}

func (r *renderer) previousGTIDs(out *ordered.Output, record *script.Record) {
	set, _ := record.PreviousGTIDs()
	dst := append(r.title(out, record, "\tPrevious-GTIDs\n"), "# "...)
	if set.Empty() {
		dst = append(dst, "[empty]"...)
	}
	out.Buffer = append(set.Append(dst, ",\n# "), '\n')
}
