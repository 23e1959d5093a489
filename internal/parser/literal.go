package parser

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (p *parser) literal(start int, t *types.Type, value types.Value) *ast.Literal {
	return &ast.Literal{Pos: p.from(start), Type: t, Value: value}
}

// number parses a numeric literal, with its minus sign.
func (p *parser) number() ast.Expr {
	start, sign := p.at, ""
	if p.accept("-") {
		sign = "-"
	}
	written := sign + p.source(p.advance())
	text := strings.TrimRight(written, "YSLFDByslfdb")
	switch suffix := strings.ToUpper(written[len(text):]); {
	case suffix == "Y":
		return p.literal(start, types.Byte, int8(p.sizedInteger(start, text, types.Byte, 8)))
	case suffix == "S":
		return p.literal(start, types.Short, int16(p.sizedInteger(start, text, types.Short, 16)))
	case suffix == "L":
		return p.literal(start, types.Long, p.sizedInteger(start, text, types.Long, 64))
	case suffix == "F":
		return p.literal(start, types.Float, float32(p.float(start, text, types.Float, 32, "3.4028234663852886E+38")))
	case suffix == "D", suffix == "" && strings.ContainsAny(text, "eE") && !p.settings.ExponentDecimals:
		return p.literal(start, types.Double, p.float(start, text, types.Double, 64, "1.7976931348623157E+308"))
	case suffix == "":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			if n == int64(int32(n)) {
				return p.literal(start, types.Int, int32(n))
			}
			return p.literal(start, types.Long, n)
		}
	}
	return p.decimal(start, text)
}

func (p *parser) sizedInteger(start int, text string, t *types.Type, bits int) int64 {
	n, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		highest := int64(math.MaxInt64) >> (64 - bits)
		p.outOfRange(start, text, t, strconv.FormatInt(-highest-1, 10), strconv.FormatInt(highest, 10))
	}
	return n
}

func (p *parser) float(start int, text string, t *types.Type, bits int, highest string) float64 {
	x, err := strconv.ParseFloat(text, bits)
	if err != nil || math.Abs(x) >= math.MaxFloat32 && exceeds(text, highest) {
		p.outOfRange(start, text, t, "-"+highest, highest)
	}
	return x
}

// exceeds compares a number's exact size with a bound, which it may round to.
func exceeds(number, bound string) bool {
	x, _ := new(big.Rat).SetString(number)
	limit, _ := new(big.Rat).SetString(bound)
	return x != nil && x.Abs(x).Cmp(limit) > 0
}

func (p *parser) outOfRange(start int, text string, t *types.Type, lowest, highest string) {
	p.fail(errNumberRange.New("rawStrippedQualifier", text, "typeName", t.String(),
		"minValue", lowest, "maxValue", highest), start)
}

func (p *parser) decimal(start int, text string) ast.Expr {
	unscaled, precision, scale, ok := decimal.Parse(text)
	if !ok {
		p.fail(types.TooPrecise(precision), start)
	}
	return p.literal(start, types.Decimal(precision, scale), unscaled)
}

// integer parses the digits in a place such as DECIMAL(10).
func (p *parser) integer() int {
	start, digits := p.at, ""
	if p.isParameter(0) {
		digits = p.scalarText()
	} else {
		digits = p.source(p.advance())
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		p.at = start
		p.unexpected()
	}
	return int(n)
}

// stringValue parses one or more strings side by side, which are joined.
func (p *parser) stringValue() string {
	if start := p.at; !p.isString(0) {
		if p.isParameter(0) {
			p.constantParameter()
		}
		p.at = start
		p.unexpected()
	}
	var value strings.Builder
	for p.isString(0) {
		value.WriteString(p.oneString())
	}
	return value.String()
}

func (p *parser) oneString() string {
	if p.isParameter(0) {
		text, _ := stringOf(p.constantParameter())
		return text
	}
	quoted := p.source(p.advance())
	if p.settings.RawStrings {
		return quoted[1 : len(quoted)-1]
	}
	var value strings.Builder
	unquoteString(&value, quoted, p.settings.ConsecutiveStrings)
	return value.String()
}

// unquoteString reads a doubled quote as one, or if joined, as the gap between two strings.
func unquoteString(out *strings.Builder, quoted string, joined bool) {
	quote := quoted[0]
	if quote == 'r' || quote == 'R' {
		out.WriteString(quoted[2 : len(quoted)-1])
		return
	}
	for s := quoted[1 : len(quoted)-1]; s != ""; {
		switch s[0] {
		case '\\':
			s = unescape(out, s)
		case quote:
			if !joined {
				out.WriteByte(quote)
			}
			s = s[2:]
		default:
			out.WriteByte(s[0])
			s = s[1:]
		}
	}
}

// unescape writes the escape sequence that starts s, and returns the rest.
func unescape(out *strings.Builder, s string) string {
	if r, ok := codePoint(s, `\u`, 4, 16); ok {
		if low, ok := codePoint(s[6:], `\u`, 4, 16); ok && r >= 0xD800 && r < 0xDC00 && low >= 0xDC00 && low < 0xE000 {
			r, s = utf16.DecodeRune(r, low), s[6:]
		} else if utf16.IsSurrogate(r) {
			r = '?' // as Java encodes half a pair
		}
		out.WriteRune(r)
		return s[6:]
	}
	if r, ok := codePoint(s, `\U`, 8, 16); ok {
		out.WriteRune(r)
		return s[10:]
	}
	if r, ok := codePoint(s, `\`, 3, 8); ok && r < 0o200 {
		out.WriteRune(r)
		return s[4:]
	}
	if i := strings.IndexByte("0bnrtZ", s[1]); i >= 0 {
		out.WriteByte("\x00\b\n\r\t\x1a"[i])
	} else if s[1] == '%' || s[1] == '_' {
		out.WriteString(s[:2]) // kept for LIKE
	} else {
		out.WriteByte(s[1])
	}
	return s[2:]
}

// codePoint reads the digits that follow prefix at the start of s.
func codePoint(s, prefix string, digits, base int) (rune, bool) {
	rest, ok := strings.CutPrefix(s, prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[:digits], base, 31)
	return rune(n), err == nil
}

// typedLiteral parses a word followed by a string, such as DATE '2020-01-01'.
func (p *parser) typedLiteral() ast.Expr {
	start := p.at
	keyword := strings.ToUpper(p.anyWord())
	text := p.stringValue()
	switch keyword {
	case "DATE", "TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ":
		return &ast.TypedLiteral{Pos: p.from(start), Keyword: keyword, Text: text}
	case "INTERVAL":
		return p.intervalLiteral(start)(datetime.ParseIntervalText(text, p.settings.CalendarIntervals))
	case "X":
		bytes, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text)
		if err != nil {
			p.fail(errTypedLiteral.New("valueType", `"X"`, "value", "'"+text+"'"), start)
		}
		return p.literal(start, types.Binary, string(bytes))
	}
	p.fail(errLiteralType.New("unsupportedType", `"`+keyword+`"`,
		"supportedTypes", `"DATE", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP", "INTERVAL", "X", "TIME"`), start)
	return nil
}
