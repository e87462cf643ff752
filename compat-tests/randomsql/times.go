package randomsql

import (
	"fmt"
	"math"
	"strings"
	"time"
)

func (g *Generator) dateColumn() *Column {
	if g.oneIn(2) {
		return &Column{Kind: "YEAR", Type: "YEAR", keyPart: "%s", literal: func() string {
			return fmt.Sprint(pick(g, 0, 1901, 2000, 2155, g.between(1901, 2155)))
		}}
	}
	return &Column{Kind: "DATE", Type: "DATE", keyPart: "%s", literal: func() string { return quoteText(g.date()) }}
}

func (g *Generator) timeColumn() *Column {
	return g.fractionalColumn("TIME", func(digits int) string {
		return pick(g, "", "-") + pick(g, "838:59:59", "00:00:00"+g.fraction(digits), g.clock(837)+g.fraction(digits), g.clock(23)+g.fraction(digits))
	})
}

func (g *Generator) datetimeColumn() *Column {
	return g.fractionalColumn("DATETIME", func(digits int) string {
		if g.oneIn(8) {
			return "0000-00-00 00:00:00"
		}
		return g.date() + " " + g.clock(23) + g.fraction(digits)
	})
}

func (g *Generator) timestampColumn() *Column {
	column := g.fractionalColumn("TIMESTAMP", func(digits int) string {
		if g.oneIn(8) {
			return "0000-00-00 00:00:00"
		}
		// The pairs read the same on a clock in Berlin and in New York, when summer time ends.
		seconds := pick(g, 1, math.MaxInt32, 1698539400, 1698543000, 1699162200, 1699165800, 1+g.rand.Int64N(math.MaxInt32), 1+g.rand.Int64N(math.MaxInt32))
		return time.Unix(seconds, 0).UTC().Format(time.DateTime) + g.fraction(digits)
	})
	column.attributes = " DEFAULT '2001-02-03 04:05:06'"
	if g.oneIn(3) {
		column.attributes += " ON UPDATE CURRENT_" + column.Type
		column.keyPart = ""
	}
	return column
}

func (g *Generator) fractionalColumn(kind string, value func(digits int) string) *Column {
	digits := pick(g, 0, 6, g.between(0, 6), g.between(1, 5))
	return &Column{
		Kind: kind, Type: fmt.Sprintf("%s(%d)", kind, digits), keyPart: "%s",
		literal: func() string { return quoteText(value(digits)) },
	}
}

func (g *Generator) date() string {
	if g.sometimes(InvalidValues, 20) {
		return "2023-02-30"
	}
	return pick(g, g.realDate(), g.realDate(), pick(g, "0000-00-00", "2020-00-00", "2020-05-00", "0001-01-01", "1000-01-01", "9999-12-31", "2024-02-29"))
}

func (g *Generator) realDate() string {
	return fmt.Sprintf("%04d-%02d-%02d", pick(g, g.between(1, 9999), g.between(1960, 2040)), g.between(1, 12), g.between(1, 28))
}

func (g *Generator) clock(maxHour int) string {
	anyTime := fmt.Sprintf("%02d:%02d:%02d", g.between(0, maxHour), g.rand.IntN(60), g.rand.IntN(60))
	return pick(g, "00:00:00", "00:00:01", "23:59:59", anyTime, anyTime, anyTime)
}

func (g *Generator) fraction(digits int) string {
	if digits == 0 {
		return ""
	}
	return "." + pick(g, "0", strings.Repeat("9", digits), strings.Repeat("0", digits-1)+"1", fmt.Sprintf("%06d", g.rand.IntN(1e6))[:digits])
}
