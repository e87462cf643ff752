package text

import (
	"bytes"
	"fmt"
	"path"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
	"github.com/mysqlbinlog/mysqlbinlog/output/version3"
)

// printVersion3 prints an event that only MySQL 4 wrote. A LOAD DATA is shown as
// a comment where its file begins, and as SQL once the file is whole.
func (p *Printer) printVersion3(record *script.Record) error {
	switch record.Type {
	case version3.CreateFileEvent:
		return p.printCreateFile(record)
	case version3.ExecLoadEvent:
		p.printExecLoad(record)
	default:
		start := *record
		start.Format, _ = version3.ParseStart(&record.Event)
		p.out.Print(&start)
	}
	return nil
}

func (p *Printer) printCreateFile(record *script.Record) error {
	load, _ := version3.ParseLoad(&record.Event)
	p.out.Print(record)
	if !p.options.ShortForm {
		p.printLoadParts(record, &load, "# ", "INFILE '"+load.Path)
	}
	if err := p.out.Flush(); err != nil {
		return err
	}
	file, err := p.loads.create(path.Base("/"+load.Path), load.FileID)
	if err != nil {
		return err
	}
	waiting := *record
	waiting.Raw = bytes.Clone(record.Raw)
	if p.waitingLoads == nil {
		p.waitingLoads = make(map[uint32]*script.Record)
	}
	p.waitingLoads[load.FileID] = &waiting
	return writeBlock(file, load.Data)
}

func (p *Printer) printExecLoad(record *script.Record) {
	block, _ := record.LoadBlock()
	p.out.Print(record)
	created := p.waitingLoads[block.FileID]
	if created == nil {
		p.warn("Ignoring Execute_load_log_event as there is no Create_file event for file_id: %d", block.FileID)
		return
	}
	delete(p.waitingLoads, block.FileID)
	local, _ := p.loads.Take(block.FileID)
	load, _ := version3.ParseLoad(&created.Event)
	created.Position = record.Position
	p.out.PrintUnmarked(created)
	p.printLoadParts(created, &load, "", "LOCAL INFILE '"+local)
}

// printLoadParts starts each line with prefix, which is empty or makes it a comment.
func (p *Printer) printLoadParts(record *script.Record, load *version3.Load, prefix, file string) {
	var sql []byte
	if load.Database != string(p.session.database) {
		if load.Database != "" {
			sql = append(AppendIdentifier(append(sql, prefix+"use "...), load.Database), delimiter...)
		}
		if prefix == "" {
			p.session.database = []byte(load.Database)
		}
	}
	if record.Flags&decode.FlagThreadSpecific != 0 {
		sql = append(sql, prefix+"SET @@session.pseudo_thread_id=0"+delimiter...)
	}
	sql = append(sql, prefix+"LOAD DATA "+file+"' "...)
	if load.Replace {
		sql = append(sql, "REPLACE "...)
	} else if load.Ignore {
		sql = append(sql, "IGNORE "...)
	}
	p.out.Text(string(appendLoadClauses(sql, load)) + delimiter)
	p.textIf(!p.options.ShortForm, fmt.Sprintf("# file_id: %d  block_len: %d\n", int32(load.FileID), len(load.Data)))
}

func appendLoadClauses(sql []byte, load *version3.Load) []byte {
	clause := func(words string, text []byte) {
		sql = append(appendEscaped(append(sql, words+" BY '"...), text, literalEscapes()), '\'')
	}
	sql = append(sql, "INTO TABLE `"+load.Table+"`"...)
	clause(" FIELDS TERMINATED", load.FieldEnd)
	if load.OptionallyEnclosed {
		sql = append(sql, " OPTIONALLY "...)
	}
	clause(" ENCLOSED", load.Enclosure)
	clause(" ESCAPED", load.Escape)
	clause(" LINES TERMINATED", load.LineEnd)
	clause(" STARTING", load.LineStart)
	if load.SkipLines > 0 {
		sql = fmt.Appendf(sql, " IGNORE %d LINES", load.SkipLines)
	}
	separator := " ("
	for _, column := range load.Columns {
		sql, separator = AppendIdentifier(append(sql, separator...), column), ","
	}
	if len(load.Columns) > 0 {
		sql = append(sql, ')')
	}
	return sql
}

// appendVersion3Remark completes the comment of a LOAD DATA's event. For the
// thread, the reference shows memory that it never set; we show 0.
func appendVersion3Remark(dst []byte, record *script.Record) []byte {
	if record.Type == version3.ExecLoadEvent {
		block, _ := record.LoadBlock()
		return fmt.Appendf(dst, "\n#Exec_load: file_id=%d\n", int32(block.FileID))
	}
	load, _ := version3.ParseLoad(&record.Event)
	return fmt.Appendf(dst, "\tQuery\tthread_id=0\texec_time=%d\n", load.ExecSeconds)
}
