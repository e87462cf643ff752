package sdktest_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/sdktest"
)

// promises fails on an event that breaks what the SDK's documentation says.
type promises struct {
	open bool
	rows int
}

func (p *promises) Handle(event *sdk.Event, _ *sdk.Output) error {
	if p.open == (event.Kind == sdk.KindBegin) || event.EndPosition <= event.Position {
		return fmt.Errorf("kind %d at %d is out of place", event.Kind, event.Position)
	}
	if p.open = event.Kind != sdk.KindEnd; event.Raw.Raw != nil && !event.Raw.ChecksumMatches() {
		return fmt.Errorf("the event at %d is not in its log's format", event.Position)
	}
	for ; event.Rows != nil && event.Rows.Next(); p.rows++ {
		if _, _, err := event.Rows.Values(); err != nil {
			return err
		}
	}
	return nil
}

func (p *promises) Finish(sdk.Ending, *sdk.Output) error {
	if p.open {
		return fmt.Errorf("a transaction is still open")
	}
	return nil
}

func TestPromisesHoldOnEveryRecordedLog(t *testing.T) {
	logs, _ := filepath.Glob("../../../compat-tests/testdata/*.binlog")
	handler := new(promises)
	format := sdk.Format{Open: func(*sdk.Session) (sdk.Handler, error) { return handler, nil }}
	for _, log := range logs {
		// A relay log may start inside a statement, so it follows those before it.
		series := []string{log}
		if relay, _ := filepath.Match("relay-*", filepath.Base(log)); relay {
			series, _ = filepath.Glob(filepath.Join(filepath.Dir(log), "relay-*.binlog"))
		}
		if _, err := sdktest.Run(format, sdktest.Input{Logs: series}); err != nil {
			t.Errorf("%s: %v", log, err)
		}
	}
	if handler.rows < 100 {
		t.Errorf("only %d rows", handler.rows)
	}
}
