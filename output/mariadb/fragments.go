package mariadb

import "io"

// A BINLOG statement that would pass the largest max_allowed_packet is sent as
// two variables. This is the most base64 that is still printed whole.
const maxEncodedSize = 1<<30 - 20

func (p *Printer) printFragments() {
	const (
		first  = "\nSET @binlog_fragment_0 ='\n"
		second = "\nSET @binlog_fragment_1 ='\n"
	)
	if p.out.Flush() != nil {
		return
	}
	p.splitter.left, p.splitter.insert = int64(len(first))+p.statement.encoded/2+1, "\n'/*!*/;"+second
	p.out.EndStatementWithin(first, "'"+delimiter+"BINLOG @binlog_fragment_0, @binlog_fragment_1"+delimiter)
}

// splitter passes output on, and can put a text into it after so many bytes.
type splitter struct {
	out    io.Writer
	left   int64
	insert string
}

func (s *splitter) Write(data []byte) (int, error) {
	if s.insert == "" || s.left >= int64(len(data)) {
		s.left -= int64(len(data))
		return s.out.Write(data)
	}
	parts := [][]byte{data[:s.left], []byte(s.insert), data[s.left:]}
	s.insert = ""
	for _, part := range parts {
		if _, err := s.out.Write(part); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
