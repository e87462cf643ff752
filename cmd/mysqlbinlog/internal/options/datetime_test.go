package options

import (
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/output/dialect"
)

func TestDatetimes(t *testing.T) {
	isolate(t)
	const refused = -1
	for _, c := range []struct {
		tool, text string
		want       int64
	}{
		{"9.7", "2023-11-14 22:13:55", 1700000035},
		{"9.7", "23/11/14T22.13.55.999", 1700000035},
		{"9.7", "20231114221355", 1700000035},
		{"9.7", "2023-11-14 22", 1699999200},
		{"9.7", "2023-11-14", refused},
		{"9.7", "2023-11-14 22:13:55Z", refused},
		{"9.7", "2023-11-14 22:13:55.1+05:00", refused},
		{"8.4", "1700000035", refused},
		{"9.7", "0000-00-00 00:00:00", 0},
		{"9.7", "2023-02-30 00:00:00", 1677715200},
		{"8.4", "2023-02-30 00:00:00", refused},
		{"8.4", "3001-01-01 00:00:00", 32535216000},
		{"8.4", "3002-01-01 00:00:00", 0},
		{"5.7", "2038-01-19 03:14:08", 0},
		{"mariadb", "20231114T221355.5", 1700000035},
		{"mariadb", "2023-11-14 22::13", refused},
	} {
		got := int64(refused)
		if o := parse("m", "--no-defaults", "--compat="+c.tool, "--start-datetime="+c.text, "log"); o.cfg != nil {
			got = o.cfg.Selection.StartTime
		}
		expect(t, c.tool+" "+c.text, got, c.want)
	}
}

func TestSkippedAndRepeatedHours(t *testing.T) {
	zone := zoneOf("CET-1CEST,M3.5.0,M10.5.0/3", true)
	winter := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	utc := func(w wallClock) string { return time.Unix(w.unix(zone, winter), 0).UTC().Format(time.DateTime) }
	expect(t, "skipped", utc(wallClock{2023, 3, 26, 2, 30}), "2023-03-26 01:00:00")
	expect(t, "repeated", utc(wallClock{2023, 10, 29, 2, 30}), "2023-10-29 01:30:00")
}

func TestZones(t *testing.T) {
	for tz, want := range map[string]string{
		"":                             "12:00 UTC",
		"GMT+8":                        "04:00 GMT",
		":IST-5:30":                    "17:30 IST",
		"<+03>-3":                      "15:00 +03",
		"CET-1CEST,M3.5.0,M10.5.0/3":   "14:00 CEST",
		"AEST-10AEDT,M10.1.0,M4.1.0/3": "22:00 AEST",
		"AAA5BBB":                      "08:00 BBB",
		"Mars/Olympus":                 "12:00 Mars",
		"+08:00":                       "12:00 ",
	} {
		local := time.Date(2024, 7, 1, 12, 0, 0, 0, time.UTC).In(zoneOf(tz, true))
		name, _ := local.Zone()
		expect(t, tz, local.Format("15:04 ")+name, want)
	}
}

func FuzzDatetime(f *testing.F) {
	f.Add("2023-11-14 22:13:55.123456")
	f.Add("231114T221355")
	f.Add("AAA5BBB,M3.2.0/-1,J300")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := time.LoadLocationFromTZData("", zoneFileOf(canonicalRule(text))); err != nil {
			t.Errorf("as a zone: %v", err)
		}
		mysql, mysqlOK := parseDatetime(text, true)
		mariadb, mariadbOK := parseMariaDBDatetime(text)
		for clock, ok := range map[*wallClock]bool{&mysql: mysqlOK, &mariadb: mariadbOK} {
			if !ok || clock[month] == 0 || !clock.validFor(dialect.MySQL84.CommandLine()) {
				continue
			}
			// A real date reads back the same from its standard spelling.
			clock[fraction] = 0
			if again, ok := parseDatetime(clock.asUTC().Format(time.DateTime), true); !ok || again != *clock {
				t.Errorf("%v reads back as %v", *clock, again)
			}
		}
	})
}
