package temporal

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errExtractField = sqlerr.Define("INVALID_EXTRACT_FIELD", "42601", sqlerr.Analysis, "Cannot extract <field> from <expr>.")

// noField marks a part that intervals lack.
const noField = types.Second + 1

// parts lists what EXTRACT knows: the spellings, the function that does it for
// a date, time or timestamp, and the field of an interval.
var parts = []struct {
	spellings, function string
	field               types.IntervalField
}{
	{"YEAR Y YEARS YR YRS", "year", types.Year},
	{"YEAROFWEEK", "iso year", noField},
	{"QUARTER QTR", "quarter", noField},
	{"MONTH MON MONS MONTHS", "month", types.Month},
	{"WEEK W WEEKS", "weekofyear", noField},
	{"DAY D DAYS", "day", types.Day},
	{"DAYOFWEEK DOW", "dayofweek", noField},
	{"DAYOFWEEK_ISO DOW_ISO", "iso weekday", noField},
	{"DOY", "dayofyear", noField},
	{"HOUR H HOURS HR HRS", "hour", types.Hour},
	{"MINUTE M MIN MINS MINUTES", "minute", types.Minute},
	{"SECOND S SEC SECONDS SECS", "exact second", types.Second},
}

func extractFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name: "extract", Aliases: []string{"date_part", "datepart"},
			Doc:     "Returns one field of a date, time, timestamp or interval.",
			Example: example("extract(DOY FROM DATE '2024-02-29')", "60"),
			Args:    function.Args(function.Any, function.Any), Rewrite: extract,
			Label: func(b *binding) string {
				if b.Name == "date_part" {
					return b.Format(b.Name)
				}
				return b.Name + "(" + strings.Join(b.Labels, " FROM ") + ")"
			},
		},
		intervalPart(types.Year, types.Int, func(c types.Calendar) int32 { return c.Months / 12 }),
		intervalPart(types.Month, types.Byte, func(c types.Calendar) int8 { return int8(c.Months % 12) }),
		intervalPart(types.Day, types.Int, func(c types.Calendar) int32 { return c.Days + int32(c.Micros/datetime.MicrosPerDay) }),
		intervalPart(types.Hour, types.Byte, func(c types.Calendar) int8 { return int8(c.Micros / datetime.MicrosPerHour % 24) }),
		intervalPart(types.Minute, types.Byte, func(c types.Calendar) int8 { return int8(c.Micros / datetime.MicrosPerMinute % 60) }),
		intervalPart(types.Second, secondsType, func(c types.Calendar) int64 { return c.Micros % datetime.MicrosPerMinute }),
	}
}

func intervalPart[R any](field types.IntervalField, result *types.Type, part func(types.Calendar) R) function.Scalar {
	return function.Scalar{Name: "interval " + field.String(), Internal: true, Overloads: []function.Overload{
		{Args: function.Args(types.YearMonth), Result: result,
			Kernel: function.Unary(func(months int32) R { return part(types.Calendar{Months: months}) })},
		{Args: function.Args(types.DayTime), Result: result,
			Kernel: function.Unary(func(micros int64) R { return part(types.Calendar{Micros: micros}) })},
		{Args: function.Args(types.CalendarInterval), Result: result, Kernel: function.Unary(part)},
	}}
}

func extract(b *binding) (plan.Expr, error) {
	value, constant, err := b.Constant(0)
	name, isText := value.(string)
	switch {
	case err != nil:
		return nil, err
	case !constant || value != nil && !isText:
		return nil, function.ErrNotConstant.New("funcName", types.Quote(b.Name), "paramName", "`field`", "paramType", `"STRING"`)
	case value == nil:
		return plan.Null(types.Double), nil
	}
	source := b.Args[1]
	for _, part := range parts {
		if !slices.Contains(strings.Fields(part.spellings), strings.ToUpper(name)) {
			continue
		}
		switch t := source.Type(); {
		case t.IsInterval():
			if part.field != noField && (t.Kind == types.KindCalendarInterval || t.Start <= part.field && part.field <= t.End) {
				return b.Call("interval "+part.field.String(), source)
			}
		case t.IsNanos() && part.field == types.Second:
			return b.Call("nanos second", source)
		case t.Kind != types.KindTime || part.field >= types.Hour && part.field != noField:
			return b.Call(part.function, source)
		}
	}
	return nil, errExtractField.New("field", types.Quote(name), "expr", `"`+b.Labels[1]+`"`)
}
