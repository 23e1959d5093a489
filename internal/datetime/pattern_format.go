package datetime

import (
	"slices"
	"strings"
)

// moment is an instant with its fields in a zone.
type moment struct {
	instant                        int64
	within                         int16 // nanoseconds
	zone                           *Zone
	days                           int32
	year, month, day               int
	hour, minute, second, fraction int
}

// Append appends an instant as it reads in a zone that passed [Pattern.CheckZone].
func (p *Pattern) Append(dst []byte, instant int64, zone *Zone) []byte {
	return p.AppendNanos(dst, instant, 0, zone)
}

// AppendNanos is [Pattern.Append] for a nanosecond timestamp.
func (p *Pattern) AppendNanos(dst []byte, instant int64, within int16, zone *Zone) []byte {
	if p.dialect != Modern {
		return p.appendLegacy(dst, instant, zone)
	}
	days, micros := zone.Split(instant)
	if p.layout != nil {
		if text, ok := p.layout.append(dst, days, micros); ok {
			return text
		}
	}
	m := moment{instant: instant, within: within, zone: zone, days: days}
	m.year, m.month, m.day = Civil(m.days)
	m.hour, m.minute, m.second, m.fraction = Clock(micros)
	return p.appendElements(dst, p.elements, &m)
}

func (p *Pattern) appendElements(dst []byte, elements []element, m *moment) []byte {
	for i := range elements {
		switch e := &elements[i]; e.letter {
		case 0:
			if len(e.text) == 1 {
				dst = append(dst, e.text[0])
			} else {
				dst = append(dst, e.text...)
			}
		case '[':
			dst = p.appendElements(dst, e.section, m)
		case 'y':
			dst = p.appendYear(dst, m.year, e.count)
		case 'S':
			dst = AppendPadded(dst, uint64((int64(m.fraction)*NanosPerMicro+int64(m.within))/powersOfTen[9-e.count]), e.count)
		case 'V':
			dst = append(dst, m.zone.location.String()...)
		case 'z', 'v':
			dst = append(dst, m.zone.name(m.instant, e.count == 4, e.letter == 'v')...)
		case 'O', 'X', 'x', 'Z':
			dst = e.offsetStyle().append(dst, m.zone.Offset(m.instant)/MicrosPerSecond)
		default:
			if e.most > 0 {
				dst = AppendPadded(dst, uint64(m.field(e.letter)), e.fewest)
			} else {
				names, first := e.names()
				dst = append(dst, names[m.field(e.letter)-first]...)
			}
		}
	}
	return dst
}

func (p *Pattern) appendYear(dst []byte, year, count int) []byte {
	if p.hasEra && year < 1 {
		year = 1 - year
	}
	if count == 2 {
		return AppendPadded(dst, uint64(max(year, -year)%100), 2)
	}
	if count >= 4 && int64(year) >= powersOfTen[count] {
		dst = append(dst, '+')
	}
	dst, magnitude := appendSign(dst, int64(year))
	return AppendPadded(dst, magnitude, count)
}

func (m *moment) field(letter byte) int {
	switch letter {
	case 'G':
		return min(max(m.year, 0), 1)
	case 'Q', 'q':
		return (m.month + 2) / 3
	case 'M', 'L':
		return m.month
	case 'd':
		return m.day
	case 'D':
		return int(DayOfYear(m.days))
	case 'E':
		return int(Weekday(m.days))
	case 'F':
		return (m.day-1)%7 + 1
	case 'a':
		return m.hour / 12
	case 'H':
		return m.hour
	case 'h':
		return (m.hour+11)%12 + 1
	case 'k':
		return (m.hour+23)%24 + 1
	case 'K':
		return m.hour % 12
	case 'm':
		return m.minute
	}
	return m.second
}

func (s offsetStyle) append(dst []byte, seconds int64) []byte {
	if seconds == 0 && s.zero != "" {
		return append(dst, s.zero...)
	}
	if dst = append(dst, s.prefix...); seconds >= 0 {
		dst = append(dst, '+')
	}
	dst, rest := appendSign(dst, seconds)
	parts, n := [...]uint64{rest / 3600, rest / 60 % 60, rest % 60}, s.most
	for n > s.fewest && parts[n-1] == 0 {
		n--
	}
	if s.shortHour {
		dst = AppendPadded(dst, parts[0], 1)
	} else {
		dst = AppendPadded(dst, parts[0], 2)
	}
	for _, part := range parts[1:n] {
		dst = AppendPadded(append(dst, s.colon...), part, 2)
	}
	return dst
}

// PrintsOnlyDate reports whether all the instants of a local date print alike.
func (p *Pattern) PrintsOnlyDate() bool {
	return p.dialect == Modern && !slices.ContainsFunc(p.elements, func(e element) bool {
		return strings.IndexByte("\x00GyQqMLdDEF", e.letter) < 0
	})
}
