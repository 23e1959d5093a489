package datetime

import (
	"fmt"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// intervalFields describes the fields of an ANSI interval's text.
var intervalFields = [...]struct {
	name      string
	size      int64 // in months or microseconds
	separator byte  // what comes before it when it is not the first
	digits    int   // the most that it has when it is the first
	symbol    string
}{
	types.Year:   {"YEAR", 12, 0, 18, "y"},
	types.Month:  {"MONTH", 1, '-', 18, "m"},
	types.Day:    {"DAY", MicrosPerDay, 0, 9, "d"},
	types.Hour:   {"HOUR", MicrosPerHour, ' ', 10, "h"},
	types.Minute: {"MINUTE", MicrosPerMinute, ':', 12, "m"},
	types.Second: {"SECOND", MicrosPerSecond, ':', 13, "s.n"},
}

// FieldSize returns the months in a year-month field, or the microseconds in a
// day-time one.
func FieldSize(f types.IntervalField) int64 { return intervalFields[f].size }

func badInterval(subclass, reason, input string, params ...string) *sqlerr.Error {
	return sqlerr.Define("INVALID_INTERVAL_FORMAT."+subclass, "22006", sqlerr.IllegalArgument,
		"Error parsing '<input>' to interval: "+reason+".").New(append(params, "input", strings.Clone(input))...)
}

// ParseInterval reads the months or microseconds of an ANSI interval type as CAST
// does: the fields alone, such as -1 02:03, or a whole literal of that type.
func ParseInterval(text string, t *types.Type) (int64, error) {
	x, matched, fits := scanInterval(text, t)
	family, subclass := "year-month", "UNMATCHED_FORMAT_STRING"
	if t.Kind == types.KindDayTimeInterval {
		family, subclass = "day-time", subclass+"_WITH_NOTICE"
	}
	switch {
	case !matched:
		shape := "[+|-]" + intervalFields[t.Start].symbol
		for _, field := range intervalFields[t.Start+1 : t.End+1] {
			shape += string(field.separator) + field.symbol
		}
		return 0, badInterval(subclass, "the <intervalStr> type <typeName> takes <supportedFormat>", text,
			"intervalStr", family, "typeName", t.String(), "supportedFormat",
			fmt.Sprintf("`%s`, `INTERVAL [+|-]'%[1]s' %s`", shape, strings.TrimPrefix(t.SQL(), "INTERVAL ")))
	case !fits:
		return 0, badInterval("INTERVAL_PARSING", "a <interval> field is out of range", text, "interval", family)
	}
	return x, nil
}

// TryParseInterval is [ParseInterval] without the cost of an error.
func TryParseInterval(text string, t *types.Type) (int64, bool) {
	x, matched, fits := scanInterval(text, t)
	return x, matched && fits
}

func scanInterval(text string, t *types.Type) (x int64, matched, fits bool) {
	c, sign := cursor{text: Trim(text)}, 1
	literal := c.takeFold("INTERVAL")
	if literal {
		c.failed = !c.spaces()
		sign = c.sign()
		c.expect('\'')
	}
	sign *= c.sign()
	fits = true
	for f := t.Start; f <= t.End; f++ {
		field := &intervalFields[f]
		digits := field.digits
		if f > t.Start {
			if c.expect(field.separator); f != types.Month {
				digits = 2
			}
		}
		amount := int64(c.number(1, digits))
		var ok bool
		x, ok = MulAdd(amount, int64(sign)*field.size, x)
		fits = fits && ok && (f == t.Start || amount < intervalFields[f-1].size/field.size)
	}
	if t.End == types.Second && c.take('.') {
		digits := c.digits()
		var ok bool
		x, ok = Add(x, int64(sign*fraction(digits, 6)))
		fits, c.failed = fits && ok, c.failed || digits == "" || len(digits) > 9
	}
	if literal {
		c.expect('\'')
		word := func(w string) bool { return c.spaces() && c.takeFold(w) }
		if !word(intervalFields[t.Start].name) || t.End != t.Start && (!word("TO") || !word(intervalFields[t.End].name)) {
			c.failed = true
		}
	}
	return x, c.done(), fits && (t.Kind == types.KindDayTimeInterval || x == int64(int32(x)))
}

// units is the words of a calendar interval's text.
var units = [...]struct {
	name  string
	field types.IntervalField
	size  int64 // in months, days or microseconds, as the field says
}{
	{"year", types.Year, 12}, {"month", types.Month, 1}, {"week", types.Day, 7}, {"day", types.Day, 1},
	{"hour", types.Hour, MicrosPerHour}, {"minute", types.Minute, MicrosPerMinute},
	{"second", types.Second, MicrosPerSecond}, {"millisecond", types.Second, MicrosPerMilli},
	{"microsecond", types.Second, 1},
}

// ParseCalendar reads amounts and units, such as "1 year -2.5 seconds".
func ParseCalendar(text string) (types.Calendar, error) {
	s, err := parseUnits(text)
	return s.Calendar, err
}

// unitSum is a calendar interval, and the range of the fields that made it.
type unitSum struct {
	types.Calendar
	first, last types.IntervalField
}

func parseUnits(text string) (unitSum, error) {
	s := unitSum{first: types.Second}
	c := cursor{text: strings.ToLower(Trim(text))}
	if c.takeFold("interval") && !c.spaces() && c.text != "" {
		word, _, _ := strings.Cut(c.text, " ")
		return s, badInterval("INVALID_PREFIX", "<prefix> is not the word INTERVAL", text, "prefix", "interval"+word)
	}
	if c.text == "" {
		return s, badInterval("INPUT_IS_EMPTY", "it is empty", text)
	}
	for c.text != "" {
		if err := s.addTerm(&c, text); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (c *cursor) word() string {
	end := strings.IndexAny(c.text, whiteSpace)
	if end < 0 {
		end = len(c.text)
	}
	word := c.text[:end]
	c.text = c.text[end:]
	c.spaces()
	return word
}

// addTerm reads one amount and its unit.
func (s *unitSum) addTerm(c *cursor, input string) error {
	mark := c.text[:1]
	sign := int64(c.sign())
	if c.spaces(); c.text == "" {
		return badInterval("MISSING_NUMBER", "a number must follow <word>", input, "word", mark)
	}
	number := c.word()
	n := cursor{text: number}
	whole, places := n.digits(), ""
	point := n.take('.')
	if point {
		places = n.digits()
	}
	switch {
	case n.text == number && mark != "+" && mark != "-":
		return badInterval("UNRECOGNIZED_NUMBER", "<number> is not a number", input, "number", number)
	case len(places) > 9:
		return badInterval("INVALID_PRECISION", "<value> has more than nine places", input, "value", number)
	case n.text != "" || whole+places == "":
		return badInterval("INVALID_VALUE", "<value> is not a number", input, "value", number)
	case c.text == "":
		return badInterval("MISSING_UNIT", "a unit must follow <word>", input, "word", number)
	}
	name, micros := c.word(), int64(fraction(places, 6))
	for _, unit := range units {
		if unit.name != strings.TrimSuffix(name, "s") {
			continue
		}
		if point && unit.name != "second" {
			return badInterval("INVALID_FRACTION", "<unit> cannot have a fraction", input, "unit", name)
		}
		if !s.add(whole, sign*unit.size, sign*micros, unit.field) {
			return badInterval("ARITHMETIC_EXCEPTION", "it overflows", input)
		}
		return nil
	}
	return badInterval("INVALID_UNIT", "<unit> is not a unit", input, "unit", name)
}

// add adds digits times size, and a fraction of a second, to a field.
func (s *unitSum) add(digits string, size, micros int64, field types.IntervalField) bool {
	s.first, s.last = min(s.first, field), max(s.last, field)
	amount, ok := micros, true
	var whole int64
	for i := 0; i < len(digits) && ok; i++ {
		whole, ok = MulAdd(whole, 10, int64(digits[i]-'0'))
	}
	if ok {
		amount, ok = MulAdd(whole, size, micros)
	}
	var fits bool
	switch {
	case field <= types.Month:
		s.Months, fits = Narrow(int64(s.Months) + amount)
	case field == types.Day:
		s.Days, fits = Narrow(int64(s.Days) + amount)
	default:
		s.Micros, fits = Add(s.Micros, amount)
	}
	return ok && fits
}
