package text

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

// LoadFiles writes out the data of LOAD DATA statements, for the client that
// replays them. Like the reference, it never removes the files.
type LoadFiles struct {
	Dir   string
	paths map[uint32]string
}

// ErrNoLoadFile is the error for a block whose file was not begun.
var ErrNoLoadFile = errors.New("no such LOAD DATA file")

const (
	maxLoadFileVersions = 1000
	loadFileMode        = 0o640
)

// Write starts a file with the block of a BeginLoadEvent, or adds another block to it.
func (l *LoadFiles) Write(event *decode.Event) error {
	block, _ := event.LoadBlock()
	var file *os.File
	var err error
	if event.Type == decode.BeginLoadEvent {
		if file, err = l.create("SQL_LOAD_MB", block.FileID); err != nil {
			return err
		}
	} else if path, begun := l.paths[block.FileID]; !begun {
		return ErrNoLoadFile
	} else if file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err != nil {
		return fmt.Errorf("Failed opening file %s", path)
	}
	return writeBlock(file, block.Data)
}

func writeBlock(file *os.File, data []byte) error {
	_, err := file.Write(data)
	if errors.Join(err, file.Close()) != nil {
		return fmt.Errorf("Failed writing to file %s", file.Name())
	}
	return nil
}

func (l *LoadFiles) create(name string, id uint32) (*os.File, error) {
	stem := l.Dir
	if stem != "" && !os.IsPathSeparator(stem[len(stem)-1]) {
		stem += string(filepath.Separator)
	}
	stem += name
	for version := range maxLoadFileVersions {
		path := fmt.Sprintf("%s-%x-%x", stem, id, version)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, loadFileMode)
		if err == nil {
			if l.paths == nil {
				l.paths = make(map[uint32]string)
			}
			l.paths[id] = path
			return file, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return nil, fmt.Errorf("Could not construct local filename %s.", stem)
}

// Take returns the path of a finished file, and forgets it.
func (l *LoadFiles) Take(id uint32) (path string, begun bool) {
	path, begun = l.paths[id]
	delete(l.paths, id)
	return filepath.ToSlash(path), begun
}

// LocalLoadSQL is a LOAD DATA statement made to read the file at path.
func LocalLoadSQL(query *decode.Query, path string) string {
	var sql strings.Builder
	sql.Write(query.SQL[:query.Load.NameStart])
	sql.WriteString(" LOCAL INFILE '")
	sql.Write(appendEscaped(nil, []byte(path), literalEscapes()))
	sql.WriteString("'")
	// LOCAL implies IGNORE.
	if query.Load.Duplicates == decode.DuplicatesReplace {
		sql.WriteString(" REPLACE")
	}
	sql.WriteString(" INTO")
	sql.Write(query.SQL[query.Load.NameEnd:])
	return sql.String()
}

func (p *Printer) printLoadBlock(record *script.Record) error {
	if err := p.out.Flush(); err != nil {
		return err
	}
	if err := p.loads.Write(&record.Event); errors.Is(err, ErrNoLoadFile) {
		block, _ := record.LoadBlock()
		p.warn("Ignoring Append_block as there is no %s for file_id: %d", p.options.Dialect.BeginLoadName, block.FileID)
	} else if err != nil {
		return err
	}
	p.out.Print(record)
	return nil
}

func (p *Printer) printLoad(record *script.Record, parsed *script.Parsed) {
	query := &parsed.Query
	path, begun := p.loads.Take(query.Load.FileID)
	if !begun {
		p.printMark(record.Position)
		p.warn("Ignoring Execute_load_query since there is no Begin_load_query event for file_id: %d", query.Load.FileID)
		return
	}
	record.Note = p.sessionChanges(record, parsed)
	p.out.Print(record)
	p.out.Text(LocalLoadSQL(query, path) + "\n" + delimiter)
	p.textIf(!p.options.ShortForm, fmt.Sprintf("# file_id: %d \n", int32(query.Load.FileID)))
}
