package text

// This file has the lines around the events.

func (p *Printer) textIf(condition bool, text string) {
	if condition {
		p.out.Text(text)
	}
}

func (p *Printer) printOpening() {
	o := &p.options
	p.textIf(o.Dialect.OpeningComment, "# The proper term is pseudo_replica_mode, but we use this compatibility alias\n"+
		"# to make the statement usable on server versions 8.0.24 and older.\n")
	p.out.Text("/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=1*/;\n")
	p.textIf(o.DisableLogBin, "/*!32316 SET @OLD_SQL_LOG_BIN=@@SQL_LOG_BIN, SQL_LOG_BIN=0*/;\n")
	p.out.Text("/*!50003 SET @OLD_COMPLETION_TYPE=@@COMPLETION_TYPE,COMPLETION_TYPE=0*/;\n")
	if o.Charset != nil {
		p.out.Text("\n/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;" +
			"\n/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;" +
			"\n/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;" +
			"\n/*!40101 SET NAMES " + *o.Charset + " */;\n")
	}
	p.textIf(o.Idempotent, "/*!50700 SET @@SESSION.RBR_EXEC_MODE=IDEMPOTENT*/;\n\n")
	p.textIf(o.RequireRowFormat, "/*!80019 SET @@SESSION.REQUIRE_ROW_FORMAT=1*/;\n\n")
	p.out.Text("DELIMITER /*!*/;\n")
}

// endServerLog rolls back what a log left open, as its server's recovery did.
func (p *Printer) endServerLog() {
	const rollback = "ROLLBACK /* added by mysqlbinlog */ /*!*/;\n"
	if p.inTransaction {
		p.out.Text(rollback)
	} else if p.seenGTID {
		p.out.Text("BEGIN /*added by mysqlbinlog */ /*!*/;\n" + rollback)
	}
	p.textIf(!p.options.SkipGTIDs, "SET @@SESSION.GTID_NEXT= 'AUTOMATIC' /* added by mysqlbinlog */ /*!*/;\n")
	p.seenGTID, p.inTransaction = false, false
	// The reference keeps these rows, and commits them with the next log's first statement.
	p.out.DropStatement()
}

// Close prints the closing lines and writes all. With abandon, an open
// transaction is rolled back even where the reference would commit it.
func (p *Printer) Close(abandon bool) error {
	const partial = " This might be because the last statement was not fully written to the log, or because you are " +
		"using a --stop-position or --stop-datetime that refers to an event in the middle of a statement. The event(s) " +
		"from the partial statement have not been written to output."
	if len(p.context) > 0 {
		p.warn("The range of printed events ends with an Intvar_event, Rand_event or User_var_event with no matching Query_log_event." + partial + " ")
	} else if p.inStatement {
		p.warn("The range of printed events ends with a row event or a table map event that does not have the STMT_END_F flag set." + partial)
	}
	o := &p.options
	p.textIf(p.skippedInTransaction && !abandon, addedCommit)
	p.endServerLog()
	p.out.Text("DELIMITER ;\n# End of log file\n/*!50003 SET COMPLETION_TYPE=@OLD_COMPLETION_TYPE*/;\n")
	p.textIf(o.DisableLogBin, "/*!32316 SET SQL_LOG_BIN=@OLD_SQL_LOG_BIN*/;\n")
	p.textIf(o.Charset != nil, "/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;\n"+
		"/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;\n"+
		"/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;\n")
	p.out.Text("/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=0*/;\n")
	p.textIf(o.Idempotent, "/*!50700 SET @@SESSION.RBR_EXEC_MODE=STRICT*/;\n")
	return p.out.Close()
}
