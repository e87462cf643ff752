package app

import (
	"errors"
	"fmt"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/remote"
	"github.com/mysqlbinlog/mysqlbinlog/decode"
)

// eachRemoteLog calls read for each log that is named, with its start position.
func (r *run) eachRemoteLog(read func(name string, start uint64, last bool) error) error {
	start := r.cfg.Selection.StartPosition
	for i, name := range r.cfg.Logs {
		if err := read(name, start, i == len(r.cfg.Logs)-1); err != nil {
			return err
		}
		start = remote.FirstPosition
	}
	return nil
}

func (r *run) openRemote() *remote.Client {
	client := remote.Open(r.cfg, r.exclude, r.env.Stderr)
	r.cfg.Compat = client.Compat()
	r.report.Errno = r.cfg.Compat.CommandLine().Errno
	return client
}

func (r *run) copyRemote() error {
	client := r.openRemote()
	defer client.Close()
	return r.eachRemoteLog(func(name string, start uint64, _ bool) error { return client.Copy(name, start) })
}

func (r *run) readRemote() error {
	client := r.openRemote()
	defer client.Close()
	if err := r.begin(nil); err != nil {
		return err
	}
	return r.eachRemoteLog(func(name string, start uint64, last bool) error {
		feed := &remoteFeed{run: r, log: name, asFiles: r.cfg.Plugin.Format != "" || r.cfg.Check}
		if feed.asFiles && r.seesAll {
			feed.rangeStart, start = start, remote.FirstPosition
		}
		err := r.beginLog(name, last)
		if err == nil {
			err = client.Dump(name, start, feed)
		}
		if r.stopped && r.wantsMore != nil && r.wantsMore() && errors.Is(err, errStop) {
			err = nil
		}
		if endErr := r.sink.EndLog(); err == nil || errors.Is(err, errStop) && endErr != nil {
			return endErr
		}
		return err
	})
}

// remoteFeed takes the events of a dump through the stages of a run.
type remoteFeed struct {
	*run
	item flow.Item
	// asFiles presents the dump as the files that it comes from. The
	// reference's text treats it as one log, with made-up events in between.
	asFiles bool
	log     string
	// rangeStart is the start position, while the events before it are read too.
	rangeStart uint64
	seen       bool
}

func (f *remoteFeed) Flush() error { return f.sink.Flush() }

func (f *remoteFeed) Event(event *decode.Event, at remote.Location) error {
	if f.asFiles && at.Announces != "" {
		return f.enter(at.Announces)
	}
	item := &f.item
	item.Position, item.Start, item.End = at.Label, at.Start, at.End
	if err := f.intake.Parse(item, event.Raw, event.Format); err != nil {
		return fmt.Errorf("Could not construct log event object: %w", err)
	}
	if event.Type == decode.FormatEvent {
		item.Format = event.Format // The one that the next events carry.
	} else if at.Start < f.rangeStart {
		return f.passOver(item)
	}
	return f.handle(item)
}

func (f *remoteFeed) passOver(item *flow.Item) error {
	if item.End > f.rangeStart {
		return fmt.Errorf("The start position %d is inside the event at %d, which ends at %d.", f.rangeStart, item.Start, item.End)
	}
	item.Verdict = flow.BeforeRange
	return f.deliver(item)
}

func (f *remoteFeed) enter(log string) error {
	if f.seen {
		f.rangeStart = 0
	}
	if f.seen = true; log == f.log {
		return nil
	}
	f.log = log
	if err := f.sink.EndLog(); err != nil {
		return err
	}
	return f.sink.BeginLog(log)
}
