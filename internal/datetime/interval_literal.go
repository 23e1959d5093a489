package datetime

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// The functions here read the three forms of interval literal. With legacy,
// which is spark.sql.legacy.interval.enabled, each yields a calendar interval.

var (
	// ErrIntervalOverflow is an interval that does not fit its type.
	ErrIntervalOverflow = sqlerr.Define("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "22015", sqlerr.Arithmetic,
		"Integer overflow while operating with intervals.")
	errMixedUnits = sqlerr.Define("_LEGACY_ERROR_TEMP_0029", "42601", sqlerr.Parse,
		"Cannot mix year-month and day-time fields: <literal>.")
	errNotANumber = sqlerr.Define("_LEGACY_ERROR_TEMP_0026", "42601", sqlerr.Parse,
		"The amount before an interval's unit must be a number, not <value>.")
)

// ParseIntervalText reads INTERVAL '1 day 2 hours'.
func ParseIntervalText(text string, legacy bool) (types.Value, *types.Type, error) {
	s, err := parseUnits(text)
	if err != nil {
		return nil, nil, invalidLiteral("INTERVAL", text)
	}
	return s.literal("INTERVAL '"+text+"'", legacy)
}

// ParseIntervalUnits reads INTERVAL 1 DAY -'2' HOURS. Each amount is a number or
// a string's content, with any sign that was written before it.
func ParseIntervalUnits(amounts, unitNames []string, legacy bool) (types.Value, *types.Type, error) {
	var terms strings.Builder
	for i, amount := range amounts {
		if strings.ToLower(amount) != strings.ToUpper(amount) {
			return nil, nil, errNotANumber.New("value", amount)
		}
		terms.WriteString(" " + foldSigns(amount) + " " + unitNames[i])
	}
	text := terms.String()
	s, err := parseUnits(text)
	if err != nil {
		return nil, nil, whileParsing(err)
	}
	return s.literal("INTERVAL"+text, legacy)
}

// ParseIntervalRange reads INTERVAL -'1 02' DAY TO HOUR. The text is the string's
// content, with any sign that was written before it; from and to are the units.
func ParseIntervalRange(text, from, to string, legacy bool) (types.Value, *types.Type, error) {
	text, from, to = foldSigns(text), strings.ToLower(from), strings.ToLower(to)
	start, end := types.Second, types.Year
	for f := types.Year; f <= types.Second; f++ {
		if f.String() == from {
			start = f
		} else if f.String() == to {
			end = f
		}
	}
	if start >= end || start <= types.Month && end > types.Month {
		return nil, nil, whileParsing(badInterval("UNSUPPORTED_FROM_TO_EXPRESSION",
			"there is no interval from <from> to <to>", text, "from", from, "to", to))
	}
	x, err := ParseInterval(text, types.Interval(start, end))
	if err != nil {
		return nil, nil, whileParsing(err)
	}
	s := unitSum{types.Calendar{Days: int32(x / MicrosPerDay), Micros: x % MicrosPerDay}, start, end}
	if start == types.Year {
		s.Calendar = types.Calendar{Months: int32(x)}
	}
	return s.literal(text, legacy)
}

// foldSigns merges the sign before a string with the one inside it.
func foldSigns(text string) string {
	if rest, ok := strings.CutPrefix(text, "--"); ok {
		return rest
	}
	if strings.HasPrefix(text, "+-") || strings.HasPrefix(text, "++") {
		return text[1:]
	}
	return text
}

func whileParsing(err error) error {
	e := sqlerr.Of(err)
	e.Class = sqlerr.Parse
	return e
}

func (s unitSum) literal(text string, legacy bool) (types.Value, *types.Type, error) {
	switch {
	case legacy:
		return s.Calendar, types.CalendarInterval, nil
	case s.last <= types.Month:
		return s.Months, types.Interval(s.first, s.last), nil
	case s.first <= types.Month:
		return nil, nil, errMixedUnits.New("literal", text)
	}
	micros, ok := Join(int64(s.Days), s.Micros)
	if !ok {
		return nil, nil, ErrIntervalOverflow.New()
	}
	return micros, types.Interval(s.first, s.last), nil
}
