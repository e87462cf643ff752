// Package reversesql holds the formats that write row changes as a script:
// reverse-sql, which undoes them, and sql, which does them again.
//
// Workers render batches into pieces, in log order. The script then takes each
// batch in turn, keeps the pieces of transactions that committed, and writes
// them: at once going forwards, and from a spool, last first, for an undo.
package reversesql

import "github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"

// Format returns reverse-sql.
func Format() sdk.Format {
	form := sdk.Option{
		Name: "form", Default: "sql", Values: []string{"sql", "events"},
		Help: "readable SQL, or BINLOG statements, which need no table definitions and fire no triggers",
	}
	return sdk.Format{
		Summary:  "A script that undoes the selected changes, last first",
		Options:  append([]sdk.Option{form}, sharedOptions("undone")...),
		FollowXA: true,
		Open: func(session *sdk.Session) (sdk.Handler, error) {
			s := readSettings(session, true)
			session.IgnoresColumns = s.events
			return newScript(s), nil
		},
	}
}

// ForwardFormat returns sql.
func ForwardFormat() sdk.Format {
	return sdk.Format{
		Summary:  "A script of readable SQL that makes the selected changes again",
		Options:  sharedOptions("redone"),
		FollowXA: true,
		Open:     func(session *sdk.Session) (sdk.Handler, error) { return newScript(readSettings(session, false)), nil },
	}
}

func sharedOptions(done string) []sdk.Option {
	return []sdk.Option{{
		Name: "conflict", Default: "stop", Values: []string{"stop", "overwrite"},
		Help: "what the script does at a row that is not as the log expects",
	}, {
		Name: "irreversible", Default: "refuse", Values: []string{"refuse", "skip"},
		Help: "fail at what cannot be " + done + " exactly, or list it and go on",
	}}
}

type settings struct {
	reverse, events, overwrite, skip bool
}

func readSettings(session *sdk.Session, reverse bool) settings {
	return settings{
		reverse:   reverse,
		events:    session.Options["form"] == "events",
		overwrite: session.Options["conflict"] == "overwrite",
		skip:      session.Options["irreversible"] == "skip",
	}
}

// choose returns the first of two words for an undo, and the second for a redo.
func (s settings) choose(undo, redo string) string {
	if s.reverse {
		return undo
	}
	return redo
}
