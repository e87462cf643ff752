package summary

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

// How much of one transaction is kept.
const (
	maxStatements        = 5
	maxSQLSize           = 1000
	maxTransactionTables = 10
)

// A transaction is what the report can say of one. Its memory is reused.
type transaction struct {
	// logs has several entries only for relay logs, which a transaction can straddle.
	logs                  []*sdk.Log
	position, endPosition uint64
	// size is its bytes in the logs, and reached how far into the last they are counted.
	size, reached uint64
	// started and lastActive are the Unix times of its statements.
	started, lastActive        int64
	commitTime, originalCommit time.Time
	gtid, xa, database         []byte
	threadID, serverID         uint32
	outcome                    sdk.Outcome
	incomplete                 bool
	isDDL, isMarker            bool

	rows       counts
	tables     []tableTally
	tableCount int
	// statements are the latest and those with the most rows, in log order.
	statements     []statement
	statementCount uint64
}

type statement struct {
	sql     [maxSQLSize]byte
	size    int
	charset string
	rows    uint64
}

func (t *transaction) begin(e *sdk.Event) {
	logged := e.Transaction
	*t = transaction{
		logs: append(t.logs[:0], e.Log), position: logged.Position, reached: logged.Position, started: math.MaxInt64,
		commitTime: logged.CommitTime, originalCommit: logged.OriginalCommitTime,
		gtid: append(t.gtid[:0], logged.GTID...), xa: t.xa[:0], database: t.database[:0],
		threadID: logged.ThreadID, serverID: e.ServerID,
		tables: t.tables[:0], statements: t.statements[:0],
	}
}

func (t *transaction) extend(e *sdk.Event) {
	if last := t.logs[len(t.logs)-1]; e.Log != last && e.Log.Path != last.Path {
		t.logs, t.reached = append(t.logs, e.Log), e.Position
	}
	if e.EndPosition > t.reached {
		t.size, t.reached = t.size+e.EndPosition-t.reached, e.EndPosition
	}
	start, seconds := e.Time.Unix(), int32(0)
	if e.Statement != nil {
		// The time taken is negative where the session's clock was set ahead.
		t.threadID, seconds = e.Statement.ThreadID, max(int32(e.Statement.ExecSeconds), 0)
	}
	t.started, t.lastActive = min(t.started, start), max(t.lastActive, start+int64(seconds))
}

func (t *transaction) addStatement(sql []byte, charset string) {
	if t.statementCount++; len(t.statements) == maxStatements {
		least := len(t.statements) - 1
		for i := least - 1; i >= 0; i-- {
			if t.statements[i].rows < t.statements[least].rows {
				least = i
			}
		}
		t.statements = slices.Delete(t.statements, least, least+1)
	}
	t.statements = append(t.statements, statement{size: len(sql), charset: charset})
	copy(t.statements[len(t.statements)-1].sql[:], sql)
}

// creditStatement counts rows as the latest statement's.
func (t *transaction) creditStatement(rows uint64) {
	if len(t.statements) > 0 {
		t.statements[len(t.statements)-1].rows += rows
	}
}

// end takes over the current counts of the tables that the transaction touched.
func (t *transaction) end(e *sdk.Event, touched []*tableTally) {
	logged := e.Transaction
	t.endPosition, t.outcome, t.incomplete = e.EndPosition, logged.Outcome, logged.CutStart || logged.Filtered
	t.xa, t.tableCount = append(t.xa, logged.XA...), len(touched)
	slices.SortStableFunc(touched, func(a, b *tableTally) int { return cmp.Compare(b.current.total(), a.current.total()) })
	for i, tally := range touched {
		if i < maxTransactionTables {
			t.tables = append(t.tables, *tally)
		}
		tally.current = counts{}
	}
}

// seconds is measured on the server that ran the transaction, so that a replica's lag is no part of it.
func (t *transaction) seconds() int64 {
	if t.originalCommit.IsZero() {
		return t.lastActive - t.started
	}
	return max(t.originalCommit.Unix()-t.started, 0)
}

func (t *transaction) copyFrom(other *transaction) {
	old := *t
	*t = *other
	t.logs, t.tables = append(old.logs[:0], other.logs...), append(old.tables[:0], other.tables...)
	t.gtid, t.xa = append(old.gtid[:0], other.gtid...), append(old.xa[:0], other.xa...)
	t.database, t.statements = append(old.database[:0], other.database...), append(old.statements[:0], other.statements...)
}
