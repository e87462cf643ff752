package json

import (
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
)

const secondsPerDay = 24 * 60 * 60

func appendTemporal(dst []byte, c *column, value []byte) []byte {
	t := c.logged.Temporal(value)
	switch c.form {
	case formMicroseconds:
		microseconds := (int64(t.Hour)*3600+int64(t.Minute)*60+int64(t.Second))*1e6 + int64(t.Microsecond)
		if t.Negative {
			microseconds = -microseconds
		}
		return digits.AppendInt(dst, microseconds)
	case formEpochDays, formEpochTime:
		if count, exists := sinceEpoch(&t, c); exists {
			return digits.AppendInt(dst, count)
		}
	default:
	}
	switch dst = append(dst, '"'); c.form {
	case formDate, formEpochDays:
		dst = t.AppendDate(dst)
	case formTime:
		dst = t.AppendTime(dst, c.logged.Scale)
	default:
		dst = t.AppendDatetime(dst, c.logged.Scale)
	}
	return append(dst, '"')
}

// sinceEpoch counts in Debezium's unit for the column. A zero date or 30 February has no count.
func sinceEpoch(t *decode.Temporal, c *column) (count int64, exists bool) {
	moment := time.Date(int(t.Year), time.Month(t.Month), int(t.Day), int(t.Hour), int(t.Minute), int(t.Second), int(t.Microsecond)*1000, time.UTC)
	_, month, day := moment.Date()
	switch exists = month == time.Month(t.Month) && day == int(t.Day); {
	case c.form == formEpochDays:
		return moment.Unix() / secondsPerDay, exists
	case c.logged.Scale <= 3:
		return moment.UnixMilli(), exists
	default:
		return moment.UnixMicro(), exists
	}
}

func appendTimestamp(dst []byte, c *column, value []byte) []byte {
	var t decode.Temporal
	if seconds, microseconds := c.logged.Timestamp(value); seconds != 0 || microseconds != 0 {
		if t = inUTC(uint64(seconds), microseconds); c.form == formTimestamp {
			return appendRFC3339(dst, &t, c.logged.Scale)
		}
	}
	return append(t.AppendDatetime(append(dst, '"'), c.logged.Scale), '"')
}

func inUTC(seconds uint64, microseconds uint32) decode.Temporal {
	year, month, day := time.Unix(int64(seconds), 0).UTC().Date()
	clock := uint32(seconds % secondsPerDay)
	return decode.Temporal{
		Year: uint32(year), Month: uint32(month), Day: uint32(day),
		Hour: clock / 3600, Minute: clock / 60 % 60, Second: clock % 60, Microsecond: microseconds,
	}
}

func appendRFC3339(dst []byte, t *decode.Temporal, scale int) []byte {
	return append(t.AppendTime(append(t.AppendDate(append(dst, '"')), 'T'), scale), 'Z', '"')
}

// appendMoment appends null for the zero time.
func appendMoment(dst []byte, moment time.Time, scale int) []byte {
	if moment.IsZero() {
		return append(dst, "null"...)
	}
	t := inUTC(uint64(moment.Unix()), uint32(moment.Nanosecond()/1000))
	return appendRFC3339(dst, &t, scale)
}
