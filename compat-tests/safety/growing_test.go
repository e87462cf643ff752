package safety

import (
	"os"
	"testing"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/differential"
	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

// A server writes a large transaction in pieces, so a reader can find the end of its log inside an event.
func TestLogThatIsBeingWritten(t *testing.T) {
	t.Parallel()
	log := fixtures(t, "shop-8.4")[1]
	whole, cut := differential.Input{Path: log, InUse: true}.Bytes(t), transactions(t, log)[2].Offset+100
	unsound(t, harness.Ours(t, write(t, "abandoned", whole[:cut])), "cut short inside an event")

	// Without a pass in advance, the warning tells when the reader has reached the cut.
	harness.Eventually(t, "a run in which the rest is written in time", func() bool {
		path := write(t, "growing", whole[:cut])
		command := harness.Ours(t, "--check", path).Cmd(t.Context())
		command.Stderr = writerFunc(func([]byte) {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err == nil {
				_, err = file.WriteAt(whole[cut:], int64(cut))
				file.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
		return command.Run() == nil
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}
