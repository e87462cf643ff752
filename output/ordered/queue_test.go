package ordered

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// numbered prints its number, after enough turns of the scheduler to finish out of order.
func numbered(n int, err error) Job {
	return func(_ int, out *Output) error {
		for range n * 7 % 13 {
			runtime.Gosched()
		}
		if out.Buffer = fmt.Appendf(out.Buffer, "%d ", n); n%5 == 0 {
			out.Flush()
		}
		out.Buffer = append(out.Buffer, '\n')
		return err
	}
}

func TestOutputIsInOrderUpToTheFirstFailure(t *testing.T) {
	failures := map[int]error{300: errors.New("first"), 301: errors.New("second")}
	var want strings.Builder
	for n := range 301 {
		fmt.Fprintf(&want, "%d \n", n)
	}
	for _, workers := range []int{1, 2, 9} {
		var got bytes.Buffer
		queue := New(&got, workers)
		for n := range 400 {
			// Some jobs are larger than the whole queue.
			_ = queue.Submit(n%50*maxQueuedBytes/40, numbered(n, failures[n]))
		}
		if err := queue.Close(); !errors.Is(err, failures[300]) || got.String() != want.String() {
			t.Errorf("%d workers: %v after %d bytes, want %d", workers, err, got.Len(), want.Len())
		}
	}
}

type failingWriter struct{ writes int }

var errFull = errors.New("full")

func (w *failingWriter) Write([]byte) (int, error) {
	w.writes++
	return 0, errFull
}

func TestNothingIsWrittenAfterAFailedWrite(t *testing.T) {
	var writer failingWriter
	queue := New(&writer, 3)
	for n := range 20 {
		_ = queue.Submit(1, numbered(n, nil))
	}
	if err := queue.Drain(); !errors.Is(err, errFull) || !errors.Is(queue.Close(), errFull) || writer.writes != 1 {
		t.Errorf("%v after %d writes", err, writer.writes)
	}
}
