package datetime

import "strings"

// Parsed is what a text says. What its pattern leaves out is that of 1970-01-01 00:00.
type Parsed struct {
	Days   int32
	Micros int64 // since midnight
	Zone   *Zone // nil if none is written
	Within int16 // nanoseconds past Micros
}

// The fields that a text may set.
const (
	eraField = iota
	yearField
	monthField
	dayField
	dayOfYearField
	halfDayField
	hourField
	hourOfHalfField
	minuteField
	secondField
	nanoField
	offsetField
	fieldCount
)

var fieldOfLetter = [128]uint8{
	'G': eraField, 'y': yearField, 'M': monthField, 'L': monthField, 'd': dayField, 'D': dayOfYearField,
	'a': halfDayField, 'H': hourField, 'k': hourField, 'h': hourOfHalfField, 'K': hourOfHalfField,
	'm': minuteField, 's': secondField, 'S': nanoField,
	'O': offsetField, 'X': offsetField, 'x': offsetField, 'Z': offsetField,
}

// reading is the state of a parse.
type reading struct {
	cursor
	values [fieldCount]int
	found  uint16
	zone   *Zone
	// invalid marks a value out of range, which no optional section forgives.
	invalid bool
}

func (r *reading) has(field int) bool { return r.found>>field&1 != 0 }

func (r *reading) agrees(field, value int) bool { return !r.has(field) || r.values[field] == value }

// Parse reads the whole of text.
func (p *Pattern) Parse(text string) (Parsed, bool) {
	if p.dialect != Modern {
		return p.ParseIn(text, UTC)
	}
	if p.layout != nil {
		if days, micros, ok := p.layout.parse(text); ok {
			return Parsed{Days: days, Micros: micros}, true
		}
	}
	r := reading{cursor: cursor{text: text}, values: [fieldCount]int{eraField: 1, yearField: 1970, monthField: 1, dayField: 1}}
	if !r.read(p.elements) || r.text != "" || r.invalid {
		return Parsed{}, false
	}
	days, dateOK := r.date(p.hasEra)
	micros, timeOK := r.clock()
	if r.zone == nil && r.has(offsetField) {
		r.zone = zoneAt(r.values[offsetField])
	}
	return Parsed{days, micros, r.zone, int16(r.values[nanoField] % NanosPerMicro)}, dateOK && timeOK && (r.zone != nil || !r.has(offsetField))
}

func (r *reading) read(elements []element) bool {
	for i := range elements {
		var value int
		var ok bool
		switch e := &elements[i]; {
		case e.most > 0:
			value, ok = r.digitsOf(e)
		case e.letter == 0:
			if (len(e.text) > 1 || !r.take(e.text[0])) && !r.takeFold(e.text) {
				return false
			}
			continue
		case e.letter == '[':
			if before := *r; !r.read(e.section) {
				*r = before
			}
			continue
		case e.letter == 'V' || e.letter == 'v' || e.letter == 'z':
			if r.zone = r.takeZone(e.letter != 'V', e.count == 4); r.zone == nil {
				return false
			}
			continue
		case fieldOfLetter[e.letter] == offsetField:
			value, ok = e.offsetStyle().read(&r.cursor)
		default:
			value, ok = r.nameOf(e)
		}
		field := int(fieldOfLetter[elements[i].letter])
		if !ok || !r.agrees(field, value) {
			return false
		}
		r.values[field], r.found = value, r.found|1<<field
	}
	return true
}

func (r *reading) nameOf(e *element) (int, bool) {
	names, first := e.names()
	for i, name := range names {
		if r.takeFold(name) {
			return first + i, true
		}
	}
	return 0, false
}

func (r *reading) digitsOf(e *element) (int, bool) {
	padded := e.letter == 'y' && e.count >= 4 // it has a plus exactly when it is longer than that
	minus := e.most == unboundedDigits && r.take('-')
	plus := padded && !minus && r.take('+')
	text, n := r.text, 0
	for n < len(text) && n < e.most+e.reserved && text[n]-'0' <= 9 {
		n++
	}
	if n < e.fewest {
		return 0, false
	}
	n = max(e.fewest, n-e.reserved)
	value := 0
	for _, digit := range []byte(text[:n]) {
		value = min(value*10+int(digit-'0'), 10*MaxYear)
	}
	r.text = text[n:]
	switch {
	case minus:
		return -value, value != 0
	case padded:
		return value, plus == (n > e.fewest)
	case e.letter == 'y' && e.count == 2:
		value += 2000
	case e.letter == 'S':
		value *= int(powersOfTen[9-n])
	case e.letter == 'h':
		value, r.invalid = value%12, r.invalid || value < 1 || value > 12
	case e.letter == 'k':
		value, r.invalid = value%24, r.invalid || value < 1 || value > 24
	}
	return value, true
}

func (s offsetStyle) read(c *cursor) (seconds int, ok bool) {
	if s.zero == "Z" && c.takeFold("Z") {
		return 0, true
	}
	if !c.takeFold(s.prefix) {
		return 0, false
	}
	if c.text == "" || c.text[0] != '+' && c.text[0] != '-' {
		return 0, s.prefix != ""
	}
	sign, colon := c.sign(), ""
	for i, size := range []int{3600, 60, 1}[:s.most] {
		rest, separated := strings.CutPrefix(c.text, colon)
		digits := cursor{text: rest[:min(2, len(rest))]}
		part := digits.digits()
		value := fraction(part, len(part))
		if !separated || part == "" || len(part) == 1 && (i > 0 || !s.shortHour) || value > 59 {
			return sign * seconds, i >= s.fewest
		}
		c.text, colon, seconds = rest[len(part):], s.colon, seconds+value*size
	}
	return sign * seconds, true
}

func (r *reading) date(hasEra bool) (int32, bool) {
	year := r.values[yearField]
	if hasEra && r.has(yearField) {
		switch {
		case year < 1:
			return 0, false
		case !r.has(eraField):
			year = 1970 // Java does not guess an era
		case r.values[eraField] == 0:
			year = 1 - year
		}
	}
	if !r.has(dayOfYearField) {
		return Date(year, r.values[monthField], r.values[dayField])
	}
	first, ok := Date(year, 1, 1)
	days := first + int32(min(r.values[dayOfYearField], 400)) - 1
	y, month, day := Civil(days)
	return days, ok && r.values[dayOfYearField] > 0 && y == year && r.agrees(monthField, month) && r.agrees(dayField, day)
}

func (r *reading) clock() (int64, bool) {
	hour, ok := r.values[hourField], uint(r.values[hourOfHalfField]) < 12
	if r.has(hourField) {
		ok = r.agrees(halfDayField, hour/12) && r.agrees(hourOfHalfField, hour%12)
	} else {
		hour = 12*r.values[halfDayField] + r.values[hourOfHalfField]
	}
	micros, valid := ClockMicros(hour, r.values[minuteField], r.values[secondField], r.values[nanoField]/NanosPerMicro)
	return micros, ok && valid
}
