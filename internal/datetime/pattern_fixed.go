package datetime

import "strings"

// fixedLayout prints and reads the usual patterns, such as dd/MM/yyyy HH:mm, in
// which every field has its place. What does not fit is left to the elements.
type fixedLayout struct {
	template string // has zeros for the digits
	pairs    []digitPair
	literals []int // the places of the other bytes
}

// digitPair is two digits of the century, or of one of fixedLetters.
type digitPair struct{ at, field int }

const fixedLetters = "_yMdHms"

// layoutOf returns nil if an element has no fixed width, or a field comes twice.
func layoutOf(elements []element) *fixedLayout {
	l, seen := new(fixedLayout), 0
	for _, e := range elements {
		at, field := len(l.template), strings.IndexByte(fixedLetters, e.letter)
		switch {
		case e.letter == 0 && !strings.ContainsAny(e.text, "0123456789"):
			for i := range len(e.text) {
				l.literals = append(l.literals, at+i)
			}
			l.template += e.text
			continue
		case field < 1 || seen>>field&1 != 0:
			return nil
		case e.letter == 'y' && e.count == 4:
			l.pairs = append(l.pairs, digitPair{at, 0}, digitPair{at + 2, field})
		case e.letter != 'y' && e.count == 2:
			l.pairs = append(l.pairs, digitPair{at, field})
		default:
			return nil
		}
		l.template, seen = l.template+"0000"[:e.count], seen|1<<field
	}
	return l
}

// append reports false, and adds nothing, unless the year has four digits.
func (l *fixedLayout) append(dst []byte, days int32, micros int64) ([]byte, bool) {
	year, month, day := Civil(days)
	if uint(year) > 9999 {
		return dst, false
	}
	y, s := uint32(year), uint32(uint64(micros)/MicrosPerSecond)
	fields := [8]uint32{y / 100, y % 100, uint32(month), uint32(day), s / 3600, s / 60 % 60, s % 60}
	dst = append(dst, l.template...)
	text := dst[len(dst)-len(l.template):]
	for _, pair := range l.pairs {
		value := fields[pair.field&7]
		tens := value * 103 >> 10
		text[pair.at], text[pair.at+1] = byte('0'+tens), byte('0'+value-10*tens)
	}
	return dst, true
}

// parse reports false unless text fits the layout, and names a real date and time.
func (l *fixedLayout) parse(text string) (days int32, micros int64, ok bool) {
	if len(text) != len(l.template) {
		return 0, 0, false
	}
	for _, at := range l.literals {
		if text[at] != l.template[at] {
			return 0, 0, false
		}
	}
	fields := [8]int{19, 70, 1, 1}
	for _, pair := range l.pairs {
		tens, units := text[pair.at]-'0', text[pair.at+1]-'0'
		if tens > 9 || units > 9 {
			return 0, 0, false
		}
		fields[pair.field&7] = int(10*tens + units)
	}
	days, dateOK := Date(100*fields[0]+fields[1], fields[2], fields[3])
	micros, timeOK := ClockMicros(fields[4], fields[5], fields[6], 0)
	return days, micros, dateOK && timeOK
}
