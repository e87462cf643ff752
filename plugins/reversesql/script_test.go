package reversesql

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/sdktest"
)

const sample = "../sdk/sdktest/samples/changes.binlog"

// repeated writes the sample with its transactions so many times over.
func repeated(t *testing.T, times int) string {
	t.Helper()
	log, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	head, body := []byte(decode.Magic), []byte(nil)
	for event, err := range decode.Events(log) {
		switch {
		case err != nil:
			t.Fatal(err)
		case event.Type == decode.FormatEvent:
			head = append(head, event.Raw...)
		case event.Type != decode.RotateEvent && event.Type != decode.PreviousGTIDsEvent:
			body = append(body, event.Raw...)
		}
	}
	path := filepath.Join(t.TempDir(), "repeated")
	if err := os.WriteFile(path, append(head, bytes.Repeat(body, times)...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type idleHandler struct{}

func (idleHandler) Handle(*sdk.Event, *sdk.Output) error { return nil }
func (idleHandler) Finish(sdk.Ending, *sdk.Output) error { return nil }

func TestNoAllocationPerRow(t *testing.T) {
	const times = 5000
	few, many := repeated(t, times), repeated(t, 2*times)
	allocations := func(format sdk.Format, options []string, log string) int64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := sdktest.Run(format, sdktest.Input{Logs: []string{log}, Options: options}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return int64(after.Mallocs - before.Mallocs)
	}
	idle := sdk.Format{Open: func(*sdk.Session) (sdk.Handler, error) { return idleHandler{}, nil }}
	ofTheKit := allocations(idle, nil, many) - allocations(idle, nil, few)
	for _, c := range []struct {
		format  sdk.Format
		options []string
	}{{Format(), nil}, {Format(), []string{"form=events"}}, {ForwardFormat(), nil}} {
		// One allocation for any one row or transaction of the sample would reach this.
		if extra := allocations(c.format, c.options, many) - allocations(c.format, c.options, few) - ofTheKit; extra >= times {
			t.Errorf("%s %v: %d allocations for %d more copies of the sample", c.format.Summary, c.options, extra, times)
		}
	}
}

func TestMissingTemporaryFolder(t *testing.T) {
	log, missing := repeated(t, 3000), filepath.Join(t.TempDir(), "missing")
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, missing)
	}
	result, err := sdktest.Run(Format(), sdktest.Input{Logs: []string{log}})
	if err == nil || !strings.Contains(err.Error(), "Set TMPDIR") || len(result.Output) > 0 {
		t.Errorf("got %v, and %d bytes of output", err, len(result.Output))
	}
}
