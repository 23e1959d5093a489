package types

import (
	"fmt"
	"regexp"
	"strings"
)

var kindNames = [...]string{
	KindNull: "void", KindBoolean: "boolean", KindByte: "tinyint", KindShort: "smallint",
	KindInt: "int", KindLong: "bigint", KindDecimal: "decimal", KindFloat: "float",
	KindDouble: "double", KindString: "string", KindBinary: "binary", KindDate: "date",
	KindTime: "time", KindTimestamp: "timestamp", KindTimestampNTZ: "timestamp_ntz",
	KindTimestampNanos: "timestamp_ltz", KindTimestampNTZNanos: "timestamp_ntz",
	KindYearMonthInterval: "interval", KindDayTimeInterval: "interval", KindCalendarInterval: "interval",
	KindArray: "array", KindMap: "map", KindStruct: "struct", KindVariant: "variant",
	KindGeometry: "geometry", KindGeography: "geography",
}

func (f IntervalField) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[f]
}

// String returns the name that typeof prints, such as array<decimal(10,2)>.
func (t *Type) String() string {
	name := kindNames[t.Kind]
	switch t.Kind {
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case KindTime, KindTimestampNanos, KindTimestampNTZNanos:
		return fmt.Sprintf("%s(%d)", name, t.Precision)
	case KindString:
		if t.Bound != Unbounded {
			name = fmt.Sprintf("%s(%d)", [...]string{Char: "char", Varchar: "varchar"}[t.Bound], t.Length)
		}
		if t.Collation != "" {
			name += " collate " + t.Collation
		}
	case KindYearMonthInterval, KindDayTimeInterval:
		if name += " " + t.Start.String(); t.End != t.Start {
			name += " to " + t.End.String()
		}
	case KindGeometry, KindGeography:
		if t.SRID == AnySRID {
			return name + "(any)"
		}
		return fmt.Sprintf("%s(%d)", name, t.SRID)
	case KindArray:
		return "array<" + t.Elem.String() + ">"
	case KindMap:
		return "map<" + t.Key.String() + "," + t.Elem.String() + ">"
	case KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	}
	return name
}

// SQL returns the name in casts and errors, such as ARRAY<DECIMAL(10,2)>.
func (t *Type) SQL() string {
	switch t.Kind {
	case KindArray:
		return "ARRAY<" + t.Elem.SQL() + ">"
	case KindMap:
		return "MAP<" + t.Key.SQL() + ", " + t.Elem.SQL() + ">"
	case KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			if fields[i] = QuoteIfNeeded(f.Name) + ": " + f.Type.SQL(); !f.Nullable {
				fields[i] += " NOT NULL"
			}
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	case KindString:
		if base, collation, ok := strings.Cut(t.String(), " collate "); ok {
			return strings.ToUpper(base) + " COLLATE " + collation
		}
	}
	return strings.ToUpper(t.String())
}

var plainIdentifier = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

// Quote puts an identifier in backticks.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteIfNeeded is [Quote] for identifiers that could not be written bare.
func QuoteIfNeeded(name string) string {
	if plainIdentifier.MatchString(name) {
		return name
	}
	return Quote(name)
}

// QuoteName puts each part of a name in backticks.
func QuoteName(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = Quote(part)
	}
	return strings.Join(quoted, ".")
}

// QuoteType returns a type as errors print it.
func QuoteType(t *Type) string { return `"` + t.SQL() + `"` }
