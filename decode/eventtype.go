package decode

import "strconv"

// EventType is the type code in an event's header.
type EventType uint8

// The events of MySQL 5.0 and later. MariaDB shares those up to Heartbeat, and XAPrepare.
const (
	QueryEvent              EventType = 2
	StopEvent               EventType = 3
	RotateEvent             EventType = 4
	IntvarEvent             EventType = 5
	AppendBlockEvent        EventType = 9
	DeleteFileEvent         EventType = 11
	RandEvent               EventType = 13
	UserVarEvent            EventType = 14
	FormatEvent             EventType = 15
	XidEvent                EventType = 16
	BeginLoadEvent          EventType = 17
	ExecuteLoadEvent        EventType = 18
	TableMapEvent           EventType = 19
	WriteRowsV1Event        EventType = 23
	UpdateRowsV1Event       EventType = 24
	DeleteRowsV1Event       EventType = 25
	IncidentEvent           EventType = 26
	HeartbeatEvent          EventType = 27
	IgnorableEvent          EventType = 28
	RowsQueryEvent          EventType = 29
	WriteRowsEvent          EventType = 30
	UpdateRowsEvent         EventType = 31
	DeleteRowsEvent         EventType = 32
	GTIDEvent               EventType = 33
	AnonymousGTIDEvent      EventType = 34
	PreviousGTIDsEvent      EventType = 35
	TransactionContextEvent EventType = 36
	ViewChangeEvent         EventType = 37
	XAPrepareEvent          EventType = 38
	PartialUpdateRowsEvent  EventType = 39
	PayloadEvent            EventType = 40
	HeartbeatV2Event        EventType = 41
	TaggedGTIDEvent         EventType = 42
)

// The events that only MariaDB writes.
const (
	AnnotateRowsEvent           EventType = 160
	CheckpointEvent             EventType = 161
	MariaGTIDEvent              EventType = 162
	MariaGTIDListEvent          EventType = 163
	StartEncryptionEvent        EventType = 164
	CompressedQueryEvent        EventType = 165
	CompressedWriteRowsV1Event  EventType = 166
	CompressedUpdateRowsV1Event EventType = 167
	CompressedDeleteRowsV1Event EventType = 168
	CompressedWriteRowsEvent    EventType = 169
	CompressedUpdateRowsEvent   EventType = 170
	CompressedDeleteRowsEvent   EventType = 171
)

var typeNames = [256]string{
	QueryEvent: "Query", StopEvent: "Stop", RotateEvent: "Rotate", IntvarEvent: "Intvar",
	AppendBlockEvent: "Append_block", DeleteFileEvent: "Delete_file", RandEvent: "RAND",
	UserVarEvent: "User var", FormatEvent: "Format_desc", XidEvent: "Xid",
	BeginLoadEvent: "Begin_load_query", ExecuteLoadEvent: "Execute_load_query", TableMapEvent: "Table_map",
	WriteRowsV1Event: "Write_rows_v1", UpdateRowsV1Event: "Update_rows_v1", DeleteRowsV1Event: "Delete_rows_v1",
	IncidentEvent: "Incident", HeartbeatEvent: "Heartbeat", IgnorableEvent: "Ignorable", RowsQueryEvent: "Rows_query",
	WriteRowsEvent: "Write_rows", UpdateRowsEvent: "Update_rows", DeleteRowsEvent: "Delete_rows",
	GTIDEvent: "Gtid", AnonymousGTIDEvent: "Anonymous_Gtid", PreviousGTIDsEvent: "Previous_gtids",
	TransactionContextEvent: "Transaction_context", ViewChangeEvent: "View_change", XAPrepareEvent: "XA_prepare",
	PartialUpdateRowsEvent: "Update_rows_partial", PayloadEvent: "Transaction_payload",
	HeartbeatV2Event: "Heartbeat", TaggedGTIDEvent: "Gtid_tagged_log_event",

	AnnotateRowsEvent: "Annotate_rows", CheckpointEvent: "Binlog_checkpoint", MariaGTIDEvent: "Gtid",
	MariaGTIDListEvent: "Gtid_list", StartEncryptionEvent: "Start_encryption", CompressedQueryEvent: "Query_compressed",
	CompressedWriteRowsV1Event: "Write_rows_compressed_v1", CompressedUpdateRowsV1Event: "Update_rows_compressed_v1",
	CompressedDeleteRowsV1Event: "Delete_rows_compressed_v1", CompressedWriteRowsEvent: "Write_rows_compressed",
	CompressedUpdateRowsEvent: "Update_rows_compressed", CompressedDeleteRowsEvent: "Delete_rows_compressed",
}

// String is the name that SHOW BINLOG EVENTS gives the type.
func (t EventType) String() string {
	if name := typeNames[t]; name != "" {
		return name
	}
	return "Unknown(" + strconv.Itoa(int(t)) + ")"
}

// Known reports whether the type is one of this package's constants.
func (t EventType) Known() bool { return typeNames[t] != "" }

// IsGTID reports whether Event.GTID parses events of this type.
func (t EventType) IsGTID() bool {
	return t == GTIDEvent || t == AnonymousGTIDEvent || t == TaggedGTIDEvent
}

// IsRows reports whether Event.Rows parses events of this type.
func (t EventType) IsRows() bool { return t.Operation() != 0 }

// Operation is what a rows event does to its rows.
type Operation uint8

// The operations.
const (
	Insert Operation = iota + 1
	Update
	Delete
)

// Operation is what events of this type do, or 0 if they hold no plain rows.
func (t EventType) Operation() Operation {
	switch t {
	case WriteRowsEvent, WriteRowsV1Event:
		return Insert
	case UpdateRowsEvent, UpdateRowsV1Event, PartialUpdateRowsEvent:
		return Update
	case DeleteRowsEvent, DeleteRowsV1Event:
		return Delete
	default:
		return 0
	}
}

// String is "insert", "update" or "delete".
func (o Operation) String() string {
	switch o {
	case Insert:
		return "insert"
	case Update:
		return "update"
	case Delete:
		return "delete"
	default:
		return "none"
	}
}
