package progress

import (
	"strings"
	"testing"
	"time"
)

func TestBar(t *testing.T) {
	var terminal strings.Builder
	bar := New(&terminal, 80)
	bar.sizes = []uint64{10e6, 30e6}
	elapsed := 500 * time.Millisecond
	bar.now = func() time.Time { return bar.started.Add(elapsed) }

	bar.BeginLog()
	if bar.Reach(5e6); terminal.Len() > 0 {
		t.Fatalf("drawn too early: %q", terminal.String())
	}
	elapsed = 2 * time.Second
	bar.BeginLog()
	bar.Reach(10e6)
	_, _ = bar.Write([]byte("WARNING\n"))
	bar.Close()
	want := erase + " 50% [###############...............] 20 MB, 10 MB/s, 2s left\r" + erase + "WARNING\n"
	if got := terminal.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
