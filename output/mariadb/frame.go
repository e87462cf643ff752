package mariadb

// This file has the lines around the events.

func (p *Printer) textIf(condition bool, text string) {
	if condition {
		p.out.Text(text)
	}
}

func (p *Printer) printOpening() {
	o := &p.options
	p.out.Text("/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=1*/;\n/*!40019 SET @@session.max_delayed_threads=0*/;\n")
	p.textIf(o.DisableLogBin, "/*!32316 SET @OLD_SQL_LOG_BIN=@@SQL_LOG_BIN, SQL_LOG_BIN=0*/;\n")
	p.out.Text("/*!50003 SET @OLD_COMPLETION_TYPE=@@COMPLETION_TYPE,COMPLETION_TYPE=0*/;\n")
	if o.Charset != nil {
		p.out.Text("\n/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;" +
			"\n/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;" +
			"\n/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;" +
			"\n/*!40101 SET NAMES " + *o.Charset + " */;\n")
	}
}

// Close prints the closing lines and writes all. After a failure the script
// just ends: --flashback undoes nothing, and the end of the session rolls back.
func (p *Printer) Close(failed bool) error {
	if p.options.Flashback && !failed {
		p.printReversed()
	}
	p.flashback.records.Close()
	if p.dropStatement(); !failed && p.err == nil {
		p.printClosing()
	}
	p.fail(p.out.Close())
	return p.err
}

func (p *Printer) printClosing() {
	o := &p.options
	p.textIf(o.Flashback, "COMMIT\n"+delimiter)
	if p.flashback.stop != nil {
		p.out.PrintUnmarked(p.flashback.stop)
	}
	p.out.Text("DELIMITER ;\n")
	p.out.Text("# End of log file\nROLLBACK /* added by mysqlbinlog */;\n/*!50003 SET COMPLETION_TYPE=@OLD_COMPLETION_TYPE*/;\n")
	p.textIf(o.DisableLogBin, "/*!32316 SET SQL_LOG_BIN=@OLD_SQL_LOG_BIN*/;\n")
	p.textIf(o.Charset != nil, "/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;\n"+
		"/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;\n"+
		"/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;\n")
	p.out.Text("/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=0*/;\n")
	p.textIf(o.FiltersGTIDs, "/*!100001 SET @@SESSION.SERVER_ID=@@GLOBAL.SERVER_ID */;\n"+
		"/*!100001 SET @@SESSION.GTID_DOMAIN_ID=@@GLOBAL.GTID_DOMAIN_ID */;\n")
}
