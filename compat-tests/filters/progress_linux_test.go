package filters

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func openTerminal(t *testing.T) (screen, device *os.File) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = screen.Close() })
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return screen, device
}

// TestProgressBar feeds one stream to a run whose stderr is a terminal and to
// one whose stderr is a pipe, until the first has drawn its bar twice.
func TestProgressBar(t *testing.T) {
	log, err := os.ReadFile(harness.Testdata(t, "demo.binlog"))
	if err != nil {
		t.Fatal(err)
	}
	screen, device := openTerminal(t)
	var piped bytes.Buffer
	var inputs []io.WriteCloser
	var waits []func() error
	for _, stderr := range []io.Writer{&piped, device} {
		command := harness.Ours(t, "-").Cmd(t.Context())
		command.Stdin, command.Stdout, command.Stderr = nil, nil, stderr
		input, err := command.StdinPipe()
		if err != nil || command.Start() != nil {
			t.Fatal("cannot start", err)
		}
		inputs, waits = append(inputs, input), append(waits, command.Wait)
	}
	_ = device.Close()
	var draws atomic.Int32
	shown := make(chan []byte)
	go func() {
		var all []byte
		chunk := make([]byte, 4096)
		for n, err := screen.Read(chunk); err == nil; n, err = screen.Read(chunk) {
			all = append(all, chunk[:n]...)
			draws.Store(int32(bytes.Count(all, []byte("MB/s"))))
		}
		shown <- all
	}()
	harness.Eventually(t, "a progress bar", func() bool {
		_, err := io.MultiWriter(inputs[0], inputs[1]).Write(bytes.Repeat(log, 100))
		return err != nil || draws.Load() >= 2
	})
	for i, input := range inputs {
		if _ = input.Close(); waits[i]() != nil {
			t.Errorf("run %d failed", i)
		}
	}
	if all := <-shown; !bytes.Contains(all, []byte("MB/s")) || !bytes.HasSuffix(all, []byte("\r\x1b[K")) {
		t.Errorf("the terminal must show a bar that is then erased: %q", all)
	}
	if piped.Len() > 0 {
		t.Errorf("a script saw %q", piped.Bytes())
	}
}
