package summary

import "time"

// maxBars is how many intervals with writes a chart may have. Idle ones do not
// count, so that one event with a stray time does not flatten the rest.
const maxBars = 24

// writes are changed rows, and changes logged as SQL, whose rows are not known.
type writes struct {
	counts
	Statements uint64 `json:"statements"`
}

func (w *writes) add(other writes) {
	w.counts.add(other.counts)
	w.Statements += other.Statements
}

func (w *writes) total() uint64 { return w.counts.total() + w.Statements }

// A chart counts writes in intervals, which widen as the log goes on.
type chart struct {
	// width is in seconds. Intervals start on round times in the zone whose offset this is.
	width, offset int64
	// bars are by the Unix time at which they start.
	bars map[int64]writes
}

func (c *chart) add(moment time.Time, w writes) {
	if c.bars == nil {
		_, offset := moment.Zone()
		c.width, c.offset, c.bars = 1, int64(offset), map[int64]writes{}
	}
	c.put(moment.Unix(), w)
	for len(c.bars) > maxBars {
		narrow := c.bars
		c.width, c.bars = wider(c.width), map[int64]writes{}
		for start, bar := range narrow {
			c.put(start, bar)
		}
	}
}

func (c *chart) put(second int64, w writes) {
	start := second - ((second+c.offset)%c.width+c.width)%c.width
	bar := c.bars[start]
	bar.add(w)
	c.bars[start] = bar
}

// wider gives a multiple of width, so that no interval is ever split.
func wider(width int64) int64 {
	const minute, hour = 60, 3600
	for _, round := range [...]int64{5, 10, 30, minute, 5 * minute, 10 * minute, 30 * minute, hour, 3 * hour} {
		if round > width {
			return round
		}
	}
	return 2 * width
}
