package randomsql

import (
	"fmt"
	"math"
)

// jsonNodes bounds the members of a new document, so that Dump sees all their types.
const jsonNodes = 12

func (g *Generator) jsonColumn() *Column {
	return &Column{Kind: "JSON", Type: "JSON", literal: func() string {
		budget := jsonNodes
		if g.binaryJSON() && g.oneIn(5) {
			return "JSON_EXTRACT(JSON_ARRAY(" + g.jsonScalar() + "), '$[0]')"
		}
		return g.jsonContainer(&budget)
	}}
}

func (g *Generator) jsonContainer(budget *int) string {
	members := min(*budget, g.between(0, 4))
	*budget -= members
	member := func(int) string {
		if g.oneIn(4) {
			return g.jsonContainer(budget)
		}
		return g.jsonScalar()
	}
	if g.oneIn(3) {
		return "JSON_ARRAY(" + list(members, member) + ")"
	}
	return "JSON_OBJECT(" + list(members, func(i int) string {
		key := string(rune('a' + i))
		if g.oneIn(5) {
			key += g.text(allPlanes, 8)
		}
		return textLiteral(key) + ", " + member(i)
	}) + ")"
}

func (g *Generator) jsonScalar() string {
	switch {
	case g.sometimes(OpaqueJSON, 4):
		return g.opaqueScalar()
	case g.sometimes(LargeValues, 150):
		return fmt.Sprintf("REPEAT('long', %d)", largeValue/4)
	}
	integer := pick(g, 0, -1, 7, math.MaxInt16, math.MaxInt16+1, math.MinInt16, math.MinInt16-1,
		math.MaxInt32, math.MaxInt32+1, math.MinInt32, math.MaxInt64, math.MinInt64, g.rand.Int64())
	text := textLiteral(g.text(allPlanes, 300))
	return pick(g, text, text, fmt.Sprint(integer), floatLiteral(g.float64()), pick(g, "NULL", "TRUE", "FALSE"))
}

func (g *Generator) opaqueScalar() string {
	return pick(g,
		fmt.Sprintf("CAST(%d AS UNSIGNED)", pick[uint64](g, 1, math.MaxUint16, math.MaxUint32, math.MaxUint64)),
		fmt.Sprintf("CAST(%s%s AS DECIMAL(20,4))", pick(g, "", "-"), g.decimal(20, 4)),
		pick(g, "1.50", "-0.001", "12345678901234567890123456789.5"),
		fmt.Sprintf("DATE '%s'", g.realDate()),
		fmt.Sprintf("TIME '%s%s%s'", pick(g, "", "-"), g.clock(837), g.fraction(6)),
		fmt.Sprintf("TIMESTAMP '%s %s%s'", g.realDate(), g.clock(23), g.fraction(6)),
		fmt.Sprintf("X'%x'", g.bytes(80)),
	)
}

// jsonEdit changes a document in place, which a server may log as a partial update.
func (g *Generator) jsonEdit(document string) string {
	path := func() string {
		return pick(g, "'$.a'", "'$.a'", "'$.b'", "'$.c'", "'$[0]'", "'$[1]'", "'$.a.a'", "'$.b[0]'", `'$."n w"'`)
	}
	for range g.between(1, 3) {
		if g.oneIn(4) {
			document = fmt.Sprintf("JSON_REMOVE(%s, %s)", document, path())
			continue
		}
		edits := list(g.between(1, 2), func(int) string { return path() + ", " + pick(g, "1", "'x'", g.jsonScalar()) })
		document = fmt.Sprintf("%s(%s, %s)", pick(g, "JSON_SET", "JSON_REPLACE"), document, edits)
	}
	return document
}
