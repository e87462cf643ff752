package decode

import "github.com/mysqlbinlog/mysqlbinlog/decode/internal/cursor"

// Optional is a value that an event may leave out.
type Optional[T any] struct {
	Value T
	Set   bool
}

func some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// Charsets are the collation ids under which a statement ran.
type Charsets struct {
	Client, Connection, Server uint16
}

// Session is the state of the connection that ran a statement.
type Session struct {
	// Options holds the bits of foreign_key_checks, autocommit and the like.
	Options  Optional[uint32]
	SQLMode  Optional[uint64]
	Charsets Optional[Charsets]
	// AutoIncrementIncrement and AutoIncrementOffset are 1 unless logged.
	AutoIncrementIncrement, AutoIncrementOffset uint16
	// TimeZone is empty unless the statement used it.
	TimeZone []byte
	// TimeNames is the number of lc_time_names; 0 is en_US.
	TimeNames uint16
	// DatabaseCollation is 0 unless it differs from the database's own.
	DatabaseCollation uint16
	// Microseconds completes the event's timestamp.
	Microseconds                 Optional[uint32]
	ExplicitDefaultsForTimestamp Optional[uint8]
	// Xid is set on DDL that commits by itself.
	Xid               Optional[uint64]
	UTF8MB4Collation  Optional[uint16]
	RequirePrimaryKey Optional[uint8]
	TableEncryption   Optional[uint8]
	CascadeTriggers   uint8
	InvokerUser       []byte
	InvokerHost       []byte
	// AlterFlags and AlterSequence tie together MariaDB's two-phase ALTER.
	AlterFlags    uint8
	AlterSequence uint64
}

// Codes of the status variables.
const (
	statusOptions           = 0
	statusSQLMode           = 1
	statusOldCatalog        = 2
	statusAutoIncrement     = 3
	statusCharsets          = 4
	statusTimeZone          = 5
	statusCatalog           = 6
	statusTimeNames         = 7
	statusDatabaseCollation = 8
	statusTablesForUpdate   = 9
	statusSourceDataWritten = 10
	statusInvoker           = 11
	statusUpdatedDatabases  = 12
	statusMicroseconds      = 13
	statusExplicitDefaults  = 16
	statusXid               = 17
	statusUTF8MB4Collation  = 18
	statusRequirePrimaryKey = 19
	statusTableEncryption   = 20
	statusCascadeTriggers   = 21
	statusMariaMicroseconds = 128
	statusMariaXid          = 129
	statusMariaAlterFlags   = 130
)

// More databases than this are logged as a count alone.
const maxUpdatedDatabases = 16

// ParseSession reads a Query's status variables. They have no lengths, so it
// stops at the first one that it does not know.
func ParseSession(statusVariables []byte) (s Session, err error) {
	if err := s.Parse(statusVariables); err != nil {
		return Session{}, err
	}
	return s, nil
}

// Parse is ParseSession in place.
func (s *Session) Parse(statusVariables []byte) error {
	*s = Session{}
	s.AutoIncrementIncrement, s.AutoIncrementOffset = 1, 1
	c := cursor.New(statusVariables)
	for c.Len() > 0 {
		switch c.Uint8() {
		case statusOptions:
			s.Options = some(c.Uint32())
		case statusSQLMode:
			s.SQLMode = some(c.Uint64())
		case statusOldCatalog:
			c.Bytes(uint64(c.Uint8()) + 1)
		case statusAutoIncrement:
			s.AutoIncrementIncrement, s.AutoIncrementOffset = c.Uint16(), c.Uint16()
		case statusCharsets:
			s.Charsets = some(Charsets{c.Uint16(), c.Uint16(), c.Uint16()})
		case statusTimeZone:
			s.TimeZone = c.ShortBytes()
		case statusCatalog:
			c.ShortBytes()
		case statusTimeNames:
			s.TimeNames = c.Uint16()
		case statusDatabaseCollation:
			s.DatabaseCollation = c.Uint16()
		case statusTablesForUpdate:
			c.Uint64()
		case statusSourceDataWritten:
			c.Uint32()
		case statusInvoker:
			s.InvokerUser, s.InvokerHost = c.ShortBytes(), c.ShortBytes()
		case statusUpdatedDatabases:
			if count := c.Uint8(); count <= maxUpdatedDatabases {
				for range count {
					c.CString()
				}
			}
		case statusMicroseconds, statusMariaMicroseconds:
			s.Microseconds = some(uint32(c.Uint(3)))
		case statusExplicitDefaults:
			s.ExplicitDefaultsForTimestamp = some(c.Uint8())
		case statusXid, statusMariaXid:
			s.Xid = some(c.Uint64())
		case statusUTF8MB4Collation:
			s.UTF8MB4Collation = some(c.Uint16())
		case statusRequirePrimaryKey:
			s.RequirePrimaryKey = some(c.Uint8())
		case statusTableEncryption:
			s.TableEncryption = some(c.Uint8())
		case statusCascadeTriggers:
			s.CascadeTriggers = c.Uint8()
		case statusMariaAlterFlags:
			if s.AlterFlags = c.Uint8(); s.AlterFlags&(MariaCommitAlter|MariaRollbackAlter) != 0 {
				s.AlterSequence = c.Uint64()
			}
		default:
			c.Rest()
		}
	}
	if c.Failed() {
		return ErrMalformed
	}
	return nil
}
