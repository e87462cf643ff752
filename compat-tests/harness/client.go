package harness

import (
	"path/filepath"
	"slices"
	"strings"
)

// Client is the release's mysql client, logged in as root, with more args.
func (s *Server) Client(t T, args ...string) Command {
	t.Helper()
	own := []string{
		"--batch", "--skip-column-names", "--binary-mode", "--comments", "--local-infile",
		"--default-character-set=utf8mb4", "--max-allowed-packet=1G",
	}
	return Command{
		Path: Tool(t, s.Version, "mysql"),
		Args: slices.Concat([]string{"--no-defaults"}, s.SocketArgs(), own, args),
	}
}

// Exec runs a script in one new session, and fails the test at its first error.
func (s *Server) Exec(t T, script string) {
	t.Helper()
	s.Client(t).WithStdin([]byte(script)).Output(t)
}

// Query runs a script in one new session and returns the rows of its results.
// NULL is "NULL".
func (s *Server) Query(t T, script string) [][]string {
	t.Helper()
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\0`, "\x00", `\\`, `\`)
	var rows [][]string
	for line := range strings.Lines(string(s.Client(t).WithStdin([]byte(script)).Output(t))) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range row {
			row[i] = unescape.Replace(cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// Value is the first cell that a script gives.
func (s *Server) Value(t T, script string) string {
	t.Helper()
	rows := s.Query(t, script)
	if len(rows) == 0 {
		t.Fatalf("no rows from %s", script)
	}
	return rows[0][0]
}

// Logs are the paths of the server's binary logs, oldest first. The last is in use.
func (s *Server) Logs(t T) []string {
	t.Helper()
	var paths []string
	for _, row := range s.Query(t, "SHOW BINARY LOGS") {
		paths = append(paths, filepath.Join(s.DataDir, row[0]))
	}
	return paths
}

// Rotate starts a new log and returns the path of the one that it closed.
func (s *Server) Rotate(t T) string {
	t.Helper()
	rows := s.Query(t, "FLUSH BINARY LOGS; SHOW BINARY LOGS")
	return filepath.Join(s.DataDir, rows[len(rows)-2][0])
}

// Record runs a script between two rotations and returns the path of the closed
// log that holds it. Nothing else may write to the server meanwhile.
func (s *Server) Record(t T, script string) string {
	t.Helper()
	s.Rotate(t)
	s.Exec(t, script)
	return s.Rotate(t)
}

// ResetLogs deletes the server's logs and forgets its executed GTIDs.
func (s *Server) ResetLogs(t T) {
	t.Helper()
	if s.Version.AtLeast(MySQL84) {
		s.Exec(t, "RESET BINARY LOGS AND GTIDS")
	} else {
		s.Exec(t, "RESET MASTER")
	}
}
