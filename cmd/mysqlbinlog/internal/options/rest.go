package options

import (
	"fmt"
	"time"
)

const maxLineLength = 4096

type fileCache map[string][]byte

func zoneOf(string, bool) *time.Location { return time.Local }
func mariadbOptions() []option {
	var all []option
	for _, name := range []string{"flashback", "print-row-count", "print-row-event-positions", "ignore-domain-ids", "do-domain-ids", "ignore-server-ids", "do-server-ids", "gtid-strict-mode", "table", "skip-annotate-row-events"} {
		all = append(all, option{name: name})
	}
	return all
}
func (p *parser) fillMariaDB() {
	m := &p.cfg.MariaDB
	m.PrintRowCount, m.PrintRowEventPositions, m.GTIDStrictMode = true, true, true
}
func (p *parser) checkMariaDB() error                       { return nil }
func (p *parser) findAbbreviated(*spelling) (*value, error) { return nil, nil }
func (p *parser) helpPage() string                          { return p.versionLine() }
func (p *parser) versionLine() string {
	return fmt.Sprintf(p.tool.Version+"\n", p.path, "Linux", "x86_64", p.env.Version)
}
func (p *parser) withDefaults() ([]argument, error) {
	if len(p.args) > 1 && p.args[1] == "--no-defaults" {
		return p.commandLine(2), nil
	}
	return p.commandLine(1), nil
}
func (p *parser) commandLine(from int) (args []argument) {
	for i := from; i < len(p.args); i++ {
		args = append(args, argument{p.args[i], i})
	}
	return args
}
