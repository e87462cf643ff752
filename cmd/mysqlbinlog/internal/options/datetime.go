package options

import (
	"strings"
	"time"
)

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

// wallClock is a date and time without a zone.
type wallClock [fraction + 1]int

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// instant converts the value of --start-datetime or --stop-datetime to Unix seconds.
// Like the reference, it gives 0 for a time outside the tool's range.
func (p *parser) instant(text string) (int64, error) {
	parse := parseDatetime
	if p.tool.MariaDBGrammar {
		parse = parseMariaDBDatetime
	}
	t, ok := parse(text)
	if !ok {
		return 0, p.refuse("Incorrect date and time argument: %s", text)
	}
	if t[year] < 1969 || t[year] > p.tool.LastYear {
		return 0, nil
	}
	seconds := t.unix(p.cfg.Location, time.Now())
	if seconds < 0 || seconds > p.tool.LastSecond {
		return 0, nil
	}
	return seconds, nil
}

func (t wallClock) asUTC() time.Time {
	return time.Date(t[year], time.Month(t[month]), t[day], t[hour], t[minute], t[second], 0, time.UTC)
}

// unix finds the instant at which the zone's clocks show t. The reference
// guesses from the zone's offset now and corrects the guess twice, so the
// present season decides which of a repeated hour is meant.
func (t wallClock) unix(zone *time.Location, now time.Time) int64 {
	const anHour = 3600
	offsetAt := func(seconds int64) int64 {
		_, offset := time.Unix(seconds, 0).In(zone).Zone()
		return int64(offset)
	}
	wall := t.asUTC().Unix()
	guess := wall
	if offset := offsetAt(now.Unix()); offset != 0 {
		guess += anHour - offset
	}
	guess = wall - offsetAt(wall-offsetAt(guess))
	// A time that the clocks skip becomes the end of the gap, if that lasts an hour.
	intoHour := int64(t[minute]*60 + t[second])
	switch wall - (guess + offsetAt(guess)) {
	case anHour:
		guess += anHour - intoHour
	case -anHour:
		guess -= intoHour
	}
	return guess
}

// finish widens a two-digit year and checks the calendar. The zero date passes.
func (t wallClock) finish(yearDigits int) (wallClock, bool) {
	if t == (wallClock{}) {
		return t, true
	}
	if yearDigits == 2 {
		t[year] += 1900
		if t[year] < 1970 {
			t[year] += 100
		}
	}
	date := t.asUTC()
	leapDayOfYearZero := t[year] == 0 && t[month] == 2 && t[day] == 29
	return t, t[year] <= 9999 && int(date.Month()) == t[month] && date.Day() == t[day] && !leapDayOfYearZero &&
		t[hour] < 24 && t[minute] < 60 && t[second] < 60
}

// takeNumber reads up to width digits, or all of them when width is 0. It saturates far above any valid field.
func takeNumber(text string, width int) (n int, rest string) {
	i := 0
	for ; startsWith(text[i:], digits) && (width == 0 || i < width); i++ {
		n = min(n*10+int(text[i]-'0'), 1e8)
	}
	return n, text[i:]
}

func startsWith(text, set string) bool { return text != "" && strings.IndexByte(set, text[0]) >= 0 }

// packedYearDigits is the width of the year in a run of so many digits without separators.
func packedYearDigits(length int) int {
	if length == 4 || length == 8 || length >= 14 {
		return 4
	}
	return 2
}

// parseDatetime reads MySQL's spellings. It wants at least an hour, and no zone.
func parseDatetime(text string) (t wallClock, ok bool) {
	text = trimLeft(text)
	afterRun := strings.TrimLeft(text, digits+"T")
	packed := afterRun == "" || afterRun[0] == '.'
	width, yearDigits := 0, len(text)-len(strings.TrimLeft(text, digits))
	if packed {
		yearDigits = packedYearDigits(len(text) - len(afterRun))
		width = yearDigits
	}
	field, rest := year, text
	for ; field <= fraction && startsWith(text, digits); field++ {
		if field == fraction {
			width = 6
		}
		t[field], text = takeNumber(text, width)
		if rest = text; packed {
			width = 2
		}
		if text, ok = skipSeparator(text, field); !ok {
			return t, false
		}
		if field == second && !strings.HasPrefix(rest, ".") {
			field++
			break
		}
		if field != day || !strings.HasPrefix(rest, "T") {
			rest = text
		}
	}
	if field <= hour || trimLeft(rest) != "" {
		return t, false
	}
	return t.finish(yearDigits)
}

// skipSeparator passes over what may follow a field.
func skipSeparator(text string, field int) (rest string, ok bool) {
	switch {
	case field == day && strings.HasPrefix(text, "T"):
		return text[1:], true
	case field == second:
		return strings.TrimPrefix(text, "."), true
	case field == fraction:
		return strings.TrimLeft(text, digits), true
	}
	for ; startsWith(text, punctuation+blanks); text = text[1:] {
		if field != day && startsWith(text, blanks) {
			return "", false
		}
	}
	return text, true
}

// parseMariaDBDatetime reads MariaDB's spellings, which allow one mark between fields.
func parseMariaDBDatetime(text string) (t wallClock, ok bool) {
	text = trimRight(trimLeft(strings.TrimPrefix(trimLeft(text), "+")))
	whole, part, hasPart := strings.Cut(text, ".")
	run := strings.Replace(whole, "T", "", 1)
	packed := strings.Trim(run, digits) == "" && (!hasPart || len(run) >= 12 && strings.Trim(part, digits) == "")
	width, yearDigits := 0, len(text)-len(strings.TrimLeft(text, digits))
	if packed {
		yearDigits = packedYearDigits(len(run))
		width = yearDigits
	}
	field := year
	for ; field <= second && text != ""; field++ {
		if !startsWith(text, digits) {
			return t, false
		}
		t[field], text = takeNumber(text, width)
		switch {
		case text == "" || field == second:
		case field == day && text[0] == 'T':
			text = text[1:]
		case packed:
		case field == day && startsWith(text, punctuation+spaces):
			text = strings.TrimLeft(text, punctuation+spaces)
		case startsWith(text, punctuation):
			text = text[1:]
		default:
			return t, false
		}
		width = min(width, 2)
	}
	if part, found := strings.CutPrefix(text, "."); found {
		t[fraction], text = takeNumber(part, 6)
		text = strings.TrimLeft(text, digits)
	}
	if field <= hour || text != "" {
		return t, false
	}
	return t.finish(yearDigits)
}
