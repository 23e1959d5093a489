package parser

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/types"
)

var plainTypes = map[string]*types.Type{
	"BOOLEAN": types.Boolean, "TINYINT": types.Byte, "BYTE": types.Byte, "SMALLINT": types.Short,
	"SHORT": types.Short, "INT": types.Int, "INTEGER": types.Int, "BIGINT": types.Long, "LONG": types.Long,
	"FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Double, "DATE": types.Date,
	"TIMESTAMP": types.Timestamp, "TIMESTAMP_LTZ": types.Timestamp, "TIMESTAMP_NTZ": types.TimestampNTZ,
	"STRING": types.String, "BINARY": types.Binary, "VOID": types.Null, "VARIANT": types.Variant,
}

// intervalFields is indexed by [types.IntervalField].
var intervalFields = []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}

const maxTimePrecision = 6

func (p *parser) schema() types.Schema {
	if p.is("STRUCT") && p.peek(1).in("<", "<>") {
		return append(types.Schema{}, p.dataType().Fields...)
	}
	return list(p, p.field)
}

func (p *parser) field() types.Field {
	field := types.Field{Name: p.declaredName()}
	p.accept(":")
	field.Type = p.dataType()
	field.Nullable = !p.accept("NOT", "NULL")
	if p.accept("COMMENT") {
		metadata, _ := json.Marshal(map[string]string{"comment": p.stringValue()}) // strings always encode
		field.Metadata = string(metadata)
	}
	return field
}

func (p *parser) dataType() *types.Type {
	p.nest()
	defer p.unnest()
	start := p.at
	switch name := strings.ToUpper(p.anyWord()); name {
	case "ARRAY", "MAP", "STRUCT":
		return p.nestedType(start, name)
	case "INTERVAL":
		return p.intervalType()
	case "GEOMETRY", "GEOGRAPHY":
		return p.spatialType(start, name)
	default:
		var sizes []int
		if p.is("(") {
			sizes = bracketed(p, p.integer)
		}
		return p.typeSuffix(p.simpleType(start, name, sizes))
	}
}

func (p *parser) simpleType(start int, name string, sizes []int) *types.Type {
	if name == "TIMESTAMP" && sizes == nil && p.settings.LocalTimestamps() && !p.is("WITH", "LOCAL") && !p.is("WITHOUT") {
		return types.TimestampNTZ
	}
	if t, ok := plainTypes[name]; ok && sizes == nil {
		return t
	}
	switch {
	case (name == "DECIMAL" || name == "DEC" || name == "NUMERIC") && len(sizes) <= 2:
		size := [2]int{10, 0}
		copy(size[:], sizes)
		if size[1] > size[0] {
			p.fail(errScale.New("precision", strconv.Itoa(size[0]), "scale", strconv.Itoa(size[1])), start)
		}
		if size[0] > types.MaxPrecision {
			p.fail(types.TooPrecise(size[0]), start)
		}
		return types.Decimal(size[0], size[1])
	case (name == "CHAR" || name == "CHARACTER" || name == "VARCHAR") && len(sizes) <= 1:
		if sizes == nil {
			p.fail(errTypeSize.New("type", `"`+name+`"`), start)
		}
		if p.settings.CharAsString {
			return types.String
		}
		if name == "VARCHAR" {
			return &types.Type{Kind: types.KindString, Bound: types.Varchar, Length: sizes[0]}
		}
		return &types.Type{Kind: types.KindString, Bound: types.Char, Length: sizes[0]}
	case name == "TIME" && len(sizes) <= 1:
		precision := append(sizes, maxTimePrecision)[0]
		if precision > maxTimePrecision {
			p.fail(errTimePrecision.New("precision", strconv.Itoa(precision)), start)
		}
		return types.Time(precision)
	case strings.HasPrefix(name, "TIMESTAMP") && plainTypes[name] != nil && len(sizes) == 1:
		t := p.typeSuffix(plainTypes[name])
		if err := p.settings.CheckTimestampPrecision(sizes[0], t.Kind == types.KindTimestampNTZ); err != nil {
			p.fail(err, start)
		}
		return t.WithDigits(sizes[0])
	}
	at := p.from(start)
	p.fail(errType.New("typeName", `"`+strings.ToUpper((*p.text)[at.Start:at.End])+`"`), start)
	return nil
}

// typeSuffix parses the words that may follow a type's name and sizes.
func (p *parser) typeSuffix(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindTimestamp:
		if p.accept("WITHOUT", "TIME", "ZONE") {
			return types.TimestampNTZ
		}
		p.accept("WITH", "LOCAL", "TIME", "ZONE")
	case types.KindTime:
		p.accept("WITHOUT", "TIME", "ZONE")
	case types.KindString:
		if t.Bound == types.Unbounded && p.acceptKeyword("COLLATE") {
			return t.WithCollation(p.collationName())
		}
	}
	return t
}

// collationName returns its canonical form.
func (p *parser) collationName() string {
	start := p.at
	name, err := types.ParseCollation(strings.Join(p.dottedName(), "."))
	if err != nil {
		p.fail(err, start)
	}
	return name
}

func (p *parser) nestedType(start int, name string) *types.Type {
	if name == "STRUCT" && p.accept("<>") {
		return types.Struct()
	}
	if !p.accept("<") {
		switch name {
		case "ARRAY":
			p.fail(errArrayType.New("elementType", "<INT>"), start)
		case "MAP":
			p.fail(errMapType.New(), start)
		}
		p.fail(errStructType.New(), start)
	}
	var t *types.Type
	switch {
	case name == "ARRAY":
		t = types.Array(p.dataType(), true)
	case name == "MAP":
		key := p.dataType()
		p.expect(",")
		t = types.Map(key, p.dataType(), true)
	case strings.HasPrefix(p.token().key, ">"):
		t = types.Struct()
	default:
		t = types.Struct(list(p, p.field)...)
	}
	// The lexer took the end of array<array<int>> for a shift.
	if closer := p.token(); closer.in(">>", ">>>", ">=") {
		closer.key, closer.start = closer.key[1:], closer.start+1
	} else {
		p.expect(">")
	}
	return t
}

func (p *parser) intervalType() *types.Type {
	if !p.token().in(intervalFields...) {
		return types.CalendarInterval
	}
	start := p.at
	first := p.intervalField()
	if !p.accept("TO") {
		return types.Interval(first, first)
	}
	last := p.intervalField()
	if (first <= types.Month) != (last <= types.Month) || last == types.Year || last == types.Day {
		p.at--
		p.unexpected()
	}
	if last <= first {
		p.fail(errIntervalType.New("from", first.String(), "to", last.String()), start)
	}
	return types.Interval(first, last)
}

func (p *parser) intervalField() types.IntervalField {
	field := slices.Index(intervalFields, p.token().key)
	if field < 0 {
		p.unexpected()
	}
	p.advance()
	return types.IntervalField(field)
}

// spatialType reads the reference system of GEOMETRY or GEOGRAPHY.
func (p *parser) spatialType(start int, name string) *types.Type {
	t := &types.Type{Kind: types.KindGeometry, SRID: types.AnySRID}
	if name == "GEOGRAPHY" {
		t.Kind = types.KindGeography
	}
	if !p.accept("(") {
		p.fail(errType.New("typeName", `"`+name+`"`), start)
	}
	if !p.accept("ANY") {
		t.SRID = p.integer()
		if err := types.CheckSRID(t.Kind, t.SRID); err != nil {
			p.fail(err, start)
		}
	}
	p.expect(")")
	return t
}
