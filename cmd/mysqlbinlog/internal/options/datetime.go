package options

import (
	"strings"
	"time"
)

// instant converts the value of --start-datetime or --stop-datetime to Unix seconds.
func (p *parser) instant(text string) (int64, error) {
	t, ok := parseDatetime(text)
	if !ok {
		return 0, p.refuse("Incorrect date and time argument: %s", text)
	}
	if t[year] < 1969 || t[year] > p.tool.LastYear {
		return 0, nil
	}
	seconds := t.unix(p.cfg.Location)
	if seconds < 0 || seconds > p.tool.LastSecond {
		return 0, nil
	}
	return seconds, nil
}

// The fields of a wallClock.
const (
	year = iota
	month
	day
	hour
	minute
	second
	fraction
)

type wallClock [fraction + 1]int

func (t wallClock) in(zone *time.Location) time.Time {
	return time.Date(t[year], time.Month(t[month]), t[day], t[hour], t[minute], t[second], 0, zone)
}

func (t wallClock) unix(zone *time.Location) int64 { return t.in(zone).Unix() }

func parseDatetime(text string) (wallClock, bool) {
	t, err := time.Parse(time.DateTime, strings.TrimSpace(text))
	return wallClock{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()}, err == nil
}
