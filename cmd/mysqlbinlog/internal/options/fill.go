package options

import "math"

// fill copies the settings into the Config.
func (p *parser) fill() {
	c := p.cfg
	c.ResultFile = p.text("result-file")
	c.Input.VerifyChecksum = p.on("verify-binlog-checksum")
	c.Input.ForceRead, c.Input.ForceIfOpen = p.on("force-read"), p.on("force-if-open")
	c.Input.MaxEventSize = p.number("binlog-row-event-max-size")
	p.fillSelection()
	p.fillText()
	p.fillRemote()
	p.fillConnection()
	p.fillExtensions()
	p.fillMariaDB()
}

func (p *parser) fillSelection() {
	s := &p.cfg.Selection
	s.StartPosition, s.StopPosition = p.number("start-position"), p.number("stop-position")
	s.Offset, s.Database = p.number("offset"), p.optional("database")
	s.ServerID, s.ServerIDBits = uint32(min(p.number("server-id"), math.MaxUint32)), uint(p.number("server-id-bits"))
	s.IncludeGTIDs, s.ExcludeGTIDs = p.optional("include-gtids"), p.optional("exclude-gtids")
	s.SkipGTIDs, s.RequireRowFormat = p.on("skip-gtids"), p.on("require-row-format")
}

func (p *parser) fillText() {
	t := &p.cfg.Text
	t.Verbose = int(p.number("verbose"))
	switch p.text("base64-output") {
	case "NEVER":
		t.Base64 = Base64Never
	case "DECODE-ROWS":
		t.Base64 = Base64DecodeRows
	}
	t.Hexdump, t.ShortForm, t.PrintTableMetadata = p.on("hexdump"), p.on("short-form"), p.on("print-table-metadata")
	t.DisableLogBin, t.Idempotent = p.on("disable-log-bin"), p.on("idempotent")
	t.CharsetsDir = p.text("character-sets-dir")
	t.Charset, t.LocalLoadDir = p.optional("set-charset"), p.optional("local-load")
}

func (p *parser) fillRemote() {
	r := &p.cfg.Remote
	r.Raw, r.ToLastLog, r.StopNever = p.on("raw"), p.on("to-last-log") || p.on("stop-never"), p.on("stop-never")
	r.ServerID = -1
	if r.StopNever && p.given("stop-never-slave-server-id") {
		r.ServerID = int64(p.number("stop-never-slave-server-id"))
	}
	if id := int64(p.number("connection-server-id")); p.given("connection-server-id") && id != -1 {
		r.ServerID = id
	}
}

// checkCombinations makes the reference's checks, in its order.
func (p *parser) checkCombinations() error {
	if p.tool.MariaDBGrammar {
		return p.checkMariaDB()
	}
	if p.cfg.Remote.Mode != DumpNone && p.cfg.Selection.StartPosition > math.MaxUint32 {
		// The misspelt limit is the reference's.
		return p.refuse("The option --start-position cannot be used with values greater than 4 GiB (4294967854), " +
			"when one of read-from-remote-server or read-from-remote-source is used.")
	}
	if p.cfg.Remote.Raw {
		if err := p.checkRaw(); err != nil {
			return err
		}
	}
	// The reference calls these two errors, and carries on.
	id, oldID := int64(p.number("connection-server-id")), int64(p.number("stop-never-slave-server-id"))
	if id == 0 && p.cfg.Remote.StopNever {
		_ = p.refuse("Cannot set --server-id=0 when --stop-never is specified.")
	}
	if id != -1 && oldID != -1 {
		_ = p.refuse("Cannot set --connection-server-id= %d and--stop-never-slave-server-id= %d. ", id, oldID)
	}
	return nil
}

func (p *parser) checkRaw() error {
	s, mode := p.cfg.Selection, p.cfg.Remote.Mode
	if s.Database != nil {
		p.caution("The --database option is ignored with --raw mode")
	}
	switch {
	case mode == DumpNone:
		return p.refuse("The --raw flag requires one of --%s or --read-from-remote-server", p.tool.RemoteOption)
	case s.IncludeGTIDs != nil:
		return p.refuse("You cannot use --include-gtids and --raw together.")
	case s.ExcludeGTIDs != nil && mode == DumpByPosition:
		return p.refuse("You cannot use both of --exclude-gtids and --raw together with one of "+
			"--read-from-remote-server or --%s=BINLOG-DUMP-NON-GTID.", p.tool.RemoteOption)
	}
	p.warnOfIgnoredStops()
	return nil
}

func (p *parser) warnOfIgnoredStops() {
	if p.cfg.Selection.StopPosition != math.MaxUint64 {
		p.caution("The --stop-position option is ignored in raw mode")
	}
	if p.cfg.Selection.StopTime != math.MaxInt64 {
		p.caution("The --stop-datetime option is ignored in raw mode")
	}
}
