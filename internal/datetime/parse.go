package datetime

import (
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// date reads [±]yyyy[-m[m][-d[d]]], and reports whether the day was there.
func (c *cursor) date(yearDigits int) (days int32, whole bool) {
	sign := c.sign()
	year, month, day := sign*c.number(4, yearDigits), 1, 1
	if c.take('-') {
		month = c.number(1, 2)
		if whole = c.take('-'); whole {
			day = c.number(1, 2)
		}
	}
	days, ok := Date(year, month, day)
	c.failed = c.failed || !ok
	return days, whole
}

// ParseDate reads a date as CAST does: a year, perhaps a month and a day, and
// after the day anything that follows a space or a T.
func ParseDate(text string) (int32, bool) {
	c := cursor{text: Trim(text)}
	days, whole := c.date(7)
	return days, !c.failed && (c.text == "" || whole && (c.take(' ') || c.take('T')))
}

// stamp is the parts of a timestamp's text.
type stamp struct {
	days     int32
	micros   int64
	zone     *Zone // nil if none is written
	timeOnly bool
}

func parseStamp(text string) (s stamp, ok bool) {
	c := cursor{text: Trim(text)}
	if strings.HasPrefix(text, "T") {
		s.timeOnly = c.take('T')
	} else {
		s.timeOnly = len(c.text) > 2 && (c.text[1] == ':' || c.text[2] == ':')
	}
	if !s.timeOnly {
		var whole bool
		if s.days, whole = c.date(6); !whole || !c.take(' ') && !c.take('T') {
			return s, c.done()
		}
	}
	hour, minute, second, micros := c.number(1, 2), 0, 0, 0
	if c.take(':') {
		if minute = c.number(1, 2); c.take(':') {
			if second = c.number(1, 2); c.take('.') {
				micros = fraction(c.digits(), 6)
			}
			if c.text != "" && !c.failed {
				s.zone = lookupZone(Trim(c.text))
				c.text, c.failed = "", s.zone == nil
			}
		}
	}
	s.micros, ok = ClockMicros(hour, minute, second, micros)
	return s, ok && c.done()
}

// ParseTimestamp reads an instant as CAST does. The text's own zone overrides
// the given one, and a time alone is today's.
func ParseTimestamp(text string, zone *Zone) (int64, bool) {
	s, ok := parseStamp(text)
	if !ok {
		return 0, false
	}
	if s.zone != nil {
		zone = s.zone
	}
	if s.timeOnly {
		s.days, _ = zone.Split(time.Now().UnixMicro())
	}
	return zone.Join(int64(s.days), s.micros)
}

// ParseTimestampNTZ reads a local timestamp as CAST does, ignoring any zone.
func ParseTimestampNTZ(text string) (int64, bool) {
	s, ok := parseStamp(text)
	local, fits := Join(int64(s.days), s.micros)
	return local, ok && fits && !s.timeOnly
}

// ParseTime reads a time of day as CAST does, and returns nanoseconds.
func ParseTime(text string) (int64, bool) {
	text = strings.TrimRight(text, " ")
	suffix := text[max(0, len(text)-2):]
	am, pm := strings.EqualFold(suffix, "AM"), strings.EqualFold(suffix, "PM")
	if am || pm {
		text = text[:len(text)-2]
	}
	s, ok := parseStamp(text)
	if am || pm {
		ok = ok && s.micros >= MicrosPerHour && s.micros < 13*MicrosPerHour
		if s.micros %= 12 * MicrosPerHour; pm {
			s.micros += 12 * MicrosPerHour
		}
	}
	return s.micros * NanosPerMicro, ok && s.timeOnly && s.zone == nil
}

// Special reads epoch, now, today, yesterday or tomorrow as a value of t, which
// is a date or a timestamp. Spark knows these words in constants only.
func Special(text string, t *types.Type, zone *Zone, now time.Time) (types.Value, bool) {
	text = Trim(text)
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' })
	word, id := strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
	if word == "" || id != "" && (word == "now" || lookupZone(id) == nil) {
		return nil, false
	}
	days, clock := zone.Split(now.UnixMicro())
	var micros int64
	switch word {
	case "epoch":
		days, zone = 0, UTC
	case "now":
		micros = clock
	case "today":
	case "yesterday":
		days--
	case "tomorrow":
		days++
	default:
		return nil, false
	}
	switch t.Kind {
	case types.KindDate:
		return days, true
	case types.KindTimestampNTZ:
		return Join(int64(days), micros)
	}
	return zone.JoinPreferring(int64(days), micros, zone.Offset(now.UnixMicro()))
}

var errTypedLiteral = sqlerr.Define("INVALID_TYPED_LITERAL", "42604", sqlerr.Parse,
	"<value> is not a valid <valueType> literal.")

func invalidLiteral(keyword, text string) error {
	return errTypedLiteral.New("valueType", `"`+keyword+`"`, "value", "'"+text+"'")
}

// ParseLiteral reads the text after DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ or
// TIMESTAMP_NTZ. With preferNTZ, a TIMESTAMP that names no zone is local.
func ParseLiteral(keyword, text string, location *time.Location, now time.Time, preferNTZ bool) (types.Value, *types.Type, error) {
	zone, t := ZoneOf(location), types.Timestamp
	var value types.Value
	var ok bool
	s, _ := parseStamp(text)
	switch {
	case keyword == "DATE":
		t = types.Date
		value, ok = ParseDate(text)
	case keyword == "TIME":
		t = types.Time(6)
		value, ok = ParseTime(text)
	case keyword == "TIMESTAMP_NTZ" || keyword == "TIMESTAMP" && preferNTZ && s.zone == nil:
		t = types.TimestampNTZ
		value, ok = ParseTimestampNTZ(text)
		ok = ok && s.zone == nil
	default:
		value, ok = ParseTimestamp(text, zone)
	}
	if !ok && keyword != "TIME" {
		value, ok = Special(text, t, zone, now)
	}
	if !ok {
		return nil, nil, invalidLiteral(keyword, text)
	}
	return value, t, nil
}

// ParseZonelessTimestamp is [ParseTimestampNTZ] that refuses a zone.
func ParseZonelessTimestamp(text string) (int64, bool) {
	s, ok := parseStamp(text)
	local, fits := Join(int64(s.days), s.micros)
	return local, ok && fits && !s.timeOnly && s.zone == nil
}
