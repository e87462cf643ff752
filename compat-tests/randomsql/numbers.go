package randomsql

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func (g *Generator) integerColumn() *Column {
	size := g.rand.IntN(5)
	kind := []string{"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT"}[size]
	unused := 64 - []int{8, 16, 24, 32, 64}[size]
	column := &Column{Kind: kind, Type: kind, keyPart: "%s"}
	if g.oneIn(2) {
		column.Type += pick(g, " UNSIGNED", " UNSIGNED", " UNSIGNED ZEROFILL")
		column.literal = func() string { return fmt.Sprint(g.bits(unused) >> unused) }
	} else {
		column.literal = func() string { return fmt.Sprint(int64(g.bits(unused)) >> unused) }
	}
	return column
}

// bits is a pattern whose low bits are unused: often a limit of either signedness.
func (g *Generator) bits(unused int) uint64 {
	return pick(g, 0, 1<<unused, 1<<63, 1<<63-1, math.MaxUint64, g.rand.Uint64N(100)<<unused, g.rand.Uint64(), g.rand.Uint64())
}

func (g *Generator) bitColumn() *Column {
	width := pick(g, 1, 7, 8, 9, 63, 64, g.between(1, 64))
	return &Column{
		Kind: "BIT", Type: fmt.Sprintf("BIT(%d)", width), keyPart: "%s",
		literal: func() string { return fmt.Sprintf("b'%b'", g.bits(64-width)>>(64-width)) },
	}
}

func (g *Generator) decimalColumn() *Column {
	precision := pick(g, 1, 9, 10, 18, 65, g.between(1, 65), g.between(1, 20))
	scale := min(precision, pick(g, 0, 2, 9, 30, g.between(0, 30)))
	column := &Column{Kind: "DECIMAL", Type: fmt.Sprintf("DECIMAL(%d,%d)", precision, scale), keyPart: "%s"}
	unsigned := g.oneIn(5)
	if unsigned {
		column.Type += " UNSIGNED"
	}
	column.literal = func() string {
		if unsigned {
			return g.decimal(precision, scale)
		}
		return pick(g, "", "-") + g.decimal(precision, scale)
	}
	return column
}

func (g *Generator) decimal(precision, scale int) string {
	alphabet := pick(g, "9", "0", "0001", "0123456789", "0123456789")
	digits := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[g.rand.IntN(len(alphabet))]
		}
		return string(text)
	}
	whole := precision - scale
	return strings.TrimSuffix("0"+digits(pick(g, whole, g.between(0, whole)))+"."+digits(scale), ".")
}

func (g *Generator) floatColumn() *Column {
	column := &Column{Kind: "DOUBLE", keyPart: "%s", literal: func() string { return floatLiteral(g.float64()) }}
	if g.oneIn(2) {
		column.Kind = "FLOAT"
		column.literal = func() string { return floatLiteral(float64(g.float32())) }
	}
	column.Type = column.Kind
	if g.oneIn(8) {
		column.Type += "(10,3)"
		column.literal = func() string { return pick(g, "", "-") + g.decimal(9, 3) }
	}
	return column
}

func floatLiteral(value float64) string { return strconv.FormatFloat(value, 'e', -1, 64) }

// anyFloat is a value that sits on an edge of a printed form, or an everyday one.
func (g *Generator) anyFloat() float64 {
	return pick(g, 1.0, -1.0) * pick(g, 0, 1, 0.1, 0.5, 1e-5, 1e-4, 999999.5, 1234567, 1e15, 1e20, 1e21,
		math.Pow10(g.between(-30, 30)), g.rand.Float64(), float64(g.rand.IntN(1e7))/100)
}

func (g *Generator) float64() float64 {
	raw := math.Float64frombits(g.rand.Uint64())
	if math.IsNaN(raw) || math.IsInf(raw, 0) {
		raw = 0
	}
	return pick(g, raw, g.anyFloat(), g.anyFloat(), pick(g, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022, 1<<53+2))
}

func (g *Generator) float32() float32 {
	raw := math.Float32frombits(g.rand.Uint32())
	if math.IsNaN(float64(raw)) || math.IsInf(float64(raw), 0) {
		raw = 0
	}
	return pick(g, raw, float32(g.anyFloat()), float32(g.anyFloat()), pick[float32](g, math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, 1<<24+2))
}

func (g *Generator) vectorColumn() *Column {
	dimensions := pick(g, 1, 3, 70)
	return &Column{Kind: "VECTOR", Type: fmt.Sprintf("VECTOR(%d)", dimensions), literal: func() string {
		var packed []byte
		for range pick(g, dimensions, g.between(1, dimensions)) {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(g.float32()))
		}
		return fmt.Sprintf("X'%x'", packed)
	}}
}

func (g *Generator) geometryColumn() *Column {
	point := func(int) string { return fmt.Sprintf("%g %g", float64(g.between(-800, 800))/10, g.rand.Float64()) }
	shapes := map[string]func() string{
		"POINT":              func() string { return point(0) },
		"LINESTRING":         func() string { return list(g.between(2, 4), point) },
		"POLYGON":            func() string { return "(0 0, 9 0, " + point(0) + ", 0 0)" },
		"MULTIPOINT":         func() string { return list(g.between(1, 3), point) },
		"MULTILINESTRING":    func() string { return "(" + list(2, point) + "), (" + list(2, point) + ")" },
		"MULTIPOLYGON":       func() string { return "((0 0, 9 0, " + point(0) + ", 0 0))" },
		"GEOMETRYCOLLECTION": func() string { return "POINT(" + point(0) + "), LINESTRING(" + list(2, point) + ")" },
	}
	anyShape := func() string {
		return pick(g, "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION")
	}
	kind := pick(g, "GEOMETRY", anyShape())
	return &Column{Kind: kind, Type: kind, literal: func() string {
		shape := kind
		if shape == "GEOMETRY" {
			shape = anyShape()
		}
		return fmt.Sprintf("ST_GeomFromText('%s(%s)', %d)", shape, shapes[shape](), pick(g, 0, 3857, 4326))
	}}
}
