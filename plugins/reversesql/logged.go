package reversesql

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/charset"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

const leadingComments = `(?is)^(?:\s|/\*[^!M](?:[^*]|\*+[^*/])*\*+/)*`

// harmless matches logged statements that change no data: Pseudo-GTIDs,
// upkeep, and the end of a connection's temporary tables.
var harmless = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(leadingComments + "(?:DROP VIEW IF EXISTS [^,]*_pseudo_gtid_[^,]*$|FLUSH\\s|ANALYZE\\s+TABLES?\\s|OPTIMIZE\\s|DROP (?:/\\*!40005 )?TEMPORARY\\s)")
})

// createsTable matches the one definition that servers log inside a transaction, for CREATE TABLE ... SELECT.
var createsTable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^CREATE (?:OR REPLACE )?TABLE `) })

// statement deals with what the log holds as SQL text.
func (w *worker) statement(event *sdk.Event) {
	s, hasContext := event.Statement, w.hasContext
	w.hasContext = false
	switch control := s.Control(); {
	case control == decode.RollbackToSavepoint:
		cause := "its transaction rolls back to a savepoint, which undid the rows of some tables and not of others"
		w.part().void = &problem{obstacle{cause, w.choose(narrow, useDefault)}, event.Log, event.Position}
	case control == decode.Savepoint, s.Marker, harmless().Match(s.SQL):
	case !event.Transaction.Implicit && !createsTable().Match(s.SQL):
		w.part().survivesRollback = true
		way := "Set binlog_format=ROW for future logs. " + w.choose(narrow, useDefault)
		w.report(event, &obstacle{"a change is logged as a statement, without its rows: " + excerpt(s), way})
	case w.reverse:
		w.report(event, &obstacle{"the log does not hold what was there before this statement: " + excerpt(s), narrow})
	case hasContext || s.ErrorCode != 0 || !passesClient(s):
		w.report(event, &obstacle{"a plain script cannot repeat this statement: " + excerpt(s), useDefault})
	default:
		w.part().changes = true
		w.cut(appendDefinition(w.text, event), 0)
	}
}

// excerpt is the start of a statement, on one line.
func excerpt(s *sdk.Statement) string {
	const length = 100
	text, _ := charset.ByName(s.Charset).ToUTF8(s.SQL[:min(len(s.SQL), 16*length)])
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > length {
		return string(runes[:length]) + "..."
	}
	return string(runes)
}

// delimiter is no part of any statement that passesClient.
const delimiter = "/*!*/;"

func passesClient(s *sdk.Statement) bool {
	readable := isASCII(s.SQL) || charset.ByName(s.Charset).IsUTF8() && utf8.Valid(s.SQL)
	return readable && isWritableName(string(s.SQL)) && isWritableName(string(s.Database)) && !bytes.Contains(s.SQL, []byte(delimiter))
}

// noForeignKeyChecks is a bit of decode.Session.Options.
const noForeignKeyChecks = 1 << 26

// appendDefinition appends DDL in the session state that it ran in, and then the script's own again.
func appendDefinition(dst []byte, event *sdk.Event) []byte {
	s := event.Statement
	if len(s.Database) > 0 && event.Raw.Flags&decode.FlagSuppressUse == 0 {
		// The client reads a USE at the start of a line by rules of its own.
		dst = fmt.Appendf(dst, "/*!*/USE %s;\n", quoteName(string(s.Database)))
	}
	dst = append(appendSession(dst, event), ";\n"...)
	sql := s.SQL
	if !event.Transaction.Implicit {
		sql = bytes.TrimSuffix(sql, []byte(" START TRANSACTION"))
	}
	if bytes.ContainsAny(sql, ";#") || bytes.Contains(sql, []byte("--")) {
		dst = fmt.Appendf(dst, "DELIMITER %[1]s\n%[2]s\n%[1]s\nDELIMITER ;\n", delimiter, sql)
	} else {
		dst = append(append(dst, sql...), ";\n"...)
	}
	dst = append(dst, "SET NAMES utf8mb4, timestamp = DEFAULT, auto_increment_increment = DEFAULT, auto_increment_offset = DEFAULT;\n"+sessionLines...)
	if !event.Transaction.Implicit {
		dst = append(dst, "BEGIN;\n"...)
	}
	return dst
}

func appendSession(dst []byte, event *sdk.Event) []byte {
	session := &event.Statement.Session
	dst = fmt.Appendf(dst, "SET timestamp = %d.%06d", event.Time.Unix(), session.Microseconds.Value)
	if session.SQLMode.Set {
		dst = fmt.Appendf(dst, ", sql_mode = %d", session.SQLMode.Value)
	}
	if c := session.Charsets.Value; session.Charsets.Set {
		dst = fmt.Appendf(dst, ", character_set_client = %d, collation_connection = %d, collation_server = %d", c.Client, c.Connection, c.Server)
	}
	if session.Options.Value&noForeignKeyChecks != 0 {
		dst = append(dst, ", foreign_key_checks = 0"...)
	}
	if len(session.TimeZone) > 0 {
		dst = appendBytes(append(dst, ", time_zone = "...), session.TimeZone)
	}
	if session.AutoIncrementIncrement != 1 || session.AutoIncrementOffset != 1 {
		dst = fmt.Appendf(dst, ", auto_increment_increment = %d, auto_increment_offset = %d", session.AutoIncrementIncrement, session.AutoIncrementOffset)
	}
	if explicit := session.ExplicitDefaultsForTimestamp; explicit.Set {
		dst = fmt.Appendf(dst, ", explicit_defaults_for_timestamp = %d", explicit.Value)
	}
	if session.UTF8MB4Collation.Set {
		dst = fmt.Appendf(dst, ", default_collation_for_utf8mb4 = %d", session.UTF8MB4Collation.Value)
	}
	return dst
}
