package datetime

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Pattern is a compiled datetime pattern, in Spark's dialect of Java's. It is immutable.
type Pattern struct {
	elements []element
	hasEra   bool
	layout   *fixedLayout // nil if it has none

	dialect        Dialect
	fractionDigits int // how many S a legacy pattern has
}

// element is a run of one letter, some literal text, or an optional section.
type element struct {
	letter  byte // 0 for text, [ for a section
	count   int
	text    string
	section []element

	// A number has from fewest to most digits, and leaves reserved more for the
	// numbers of fixed width that follow it directly. most is 0 for other elements.
	fewest, most, reserved int
}

const (
	docRoot         = "https://spark.apache.org/docs/latest"
	maxSectionDepth = 100
	unboundedDigits = 19
)

var (
	errPattern = sqlerr.Define("INVALID_DATETIME_PATTERN.WITH_SUGGESTION", "22007", sqlerr.Runtime,
		"Unrecognized datetime pattern: <pattern>. See <docroot>/sql-ref-datetime-pattern.html.")
	errPatternLetter = sqlerr.Define("INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", "22007", sqlerr.IllegalArgument,
		"Unrecognized datetime pattern: <pattern>. It cannot hold the letter <c>.")
	errPatternLength = sqlerr.Define("INVALID_DATETIME_PATTERN.LENGTH", "22007", sqlerr.IllegalArgument,
		"Unrecognized datetime pattern: <pattern> has too many letters.")
	errWeekPattern = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN", "42K0B",
		sqlerr.IllegalArgument, "The pattern letter <c> counts in weeks, which patterns cannot. Use EXTRACT.")
	errOldPattern = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", "42K0B",
		sqlerr.Upgrade, "The pattern <pattern> was valid only before Spark 3.0. See <docroot>/sql-ref-datetime-pattern.html.")
)

// CompilePattern compiles a pattern for [Pattern.Parse] if parsing, and
// otherwise for [Pattern.Append].
func CompilePattern(text string, parsing bool) (*Pattern, error) {
	text = strings.Clone(collation.Valid(text))
	runs, closed := splitPattern(text)
	p := new(Pattern)
	err := checkLetters(text, runs, parsing)
	if err == nil {
		if rest, ok := p.build(&p.elements, runs, parsing, 0); ok && closed && rest == nil {
			p.layout = layoutOf(p.elements)
			return p, nil
		}
		err = BadPattern(text)
	}
	if _, old := LegacyStrict.Compile(text, parsing); old != nil {
		return nil, err
	}
	return nil, errOldPattern.New("pattern", "'"+text+"'", "config", `"spark.sql.legacy.timeParserPolicy"`, "docroot", docRoot)
}

// BadPattern returns the error for a pattern, with no word on what is wrong with it.
func BadPattern(text string) error {
	return errPattern.New("pattern", "'"+text+"'", "docroot", docRoot)
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }

// splitPattern returns runs of letters, literal text and marks, and whether every quote ends.
func splitPattern(text string) (runs []element, closed bool) {
	for text != "" {
		first, n := text[0], 1
		switch {
		case isLetter(first):
			for n < len(text) && text[n] == first {
				n++
			}
			runs = append(runs, element{letter: first, count: n})
		case first == '\'':
			for ; n < len(text) && (text[n] != '\'' || strings.HasPrefix(text[n:], "''")); n++ {
				if text[n] == '\'' {
					n++
				}
			}
			if n >= len(text) {
				return runs, false
			}
			quoted := strings.ReplaceAll(text[1:n], "''", "'")
			if n++; quoted == "" {
				quoted = "'"
			}
			runs = append(runs, element{text: quoted})
		case strings.IndexByte("[]{}#", first) >= 0:
			runs = append(runs, element{letter: first})
		default:
			for n < len(text) && text[n] >= 0x80 {
				n++
			}
			runs = append(runs, element{text: text[:n]})
		}
		text = text[n:]
	}
	return runs, true
}

// checkLetters refuses what Java allows and Spark does not, in Spark's order.
func checkLetters(text string, runs []element, parsing bool) error {
	illegal := "ABnNp"
	if parsing {
		illegal += "EFqQ"
	}
	for i, part := range strings.Split(text, "'") {
		if i%2 == 1 {
			continue
		} else if at := strings.IndexAny(part, "YWwuec"); at >= 0 {
			return errWeekPattern.New("c", part[at:at+1])
		} else if at := strings.IndexAny(part, illegal); at >= 0 {
			return errPatternLetter.New("c", part[at:at+1], "pattern", text)
		}
	}
	for _, run := range runs {
		switch letter := string(rune(run.letter)); {
		case strings.Contains("GMLEqQ", letter) && run.count > 4:
			return errPatternLength.New("pattern", strings.Repeat(letter, 5))
		case letter == "y" && run.count > 6:
			return errPatternLength.New("pattern", "yyyyyyy")
		case letter == "g":
			return sqlerr.NotImplemented("the datetime pattern letter g")
		}
	}
	return nil
}

// build compiles runs up to the end of a section, and returns those after it.
func (p *Pattern) build(elements *[]element, runs []element, parsing bool, depth int) (rest []element, ok bool) {
	leader := -1 // the number that later ones directly follow
	for len(runs) > 0 {
		e := runs[0]
		runs = runs[1:]
		switch e.letter {
		case ']':
			return runs, depth > 0
		case '[':
			if depth == maxSectionDepth {
				return nil, false
			}
			runs, ok = p.build(&e.section, runs, parsing, depth+1)
		default:
			ok = e.measure(parsing)
		}
		if !ok {
			return nil, false
		}
		p.hasEra = p.hasEra || e.letter == 'G'
		switch {
		case e.most == 0 || e.letter == 'S' && e.fewest < e.most:
			leader = -1
		case leader < 0:
			leader = len(*elements)
		case e.fewest == e.most:
			(*elements)[leader].reserved += e.most
		default:
			(*elements)[leader].reserved, leader = 0, len(*elements)
		}
		*elements = append(*elements, e)
	}
	return nil, true
}

// measure sets a number's digits, and reports whether the letter takes this count.
func (e *element) measure(parsing bool) bool {
	n := e.count
	switch e.letter {
	case 0, 'G', 'E':
		return true
	case 'y', 'M', 'L', 'Q', 'q', 'd', 'H', 'h', 'k', 'K', 'm', 's', 'F':
		if n == 2 {
			e.fewest, e.most = 2, 2
		} else if n == 1 || e.letter == 'y' {
			e.fewest, e.most = n, unboundedDigits
		}
		return n == 1 || n == 2 && e.letter != 'F' || strings.IndexByte("yMLQq", e.letter) >= 0
	case 'D':
		if e.fewest, e.most = n, 3; n == 1 {
			e.most = unboundedDigits
		}
		return n <= 3
	case 'S':
		if e.fewest, e.most = n, n; parsing {
			e.fewest = 1
		}
		return n <= 9
	case 'a':
		return n == 1
	case 'V':
		return n == 2
	case 'O', 'v':
		return n == 1 || n == 4
	case 'z':
		return n <= 4
	case 'X', 'x', 'Z':
		return n <= 5
	}
	return false
}

// The names, in US English.
var (
	MonthNames = [...]string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	DayNames = [...]string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}

	shortMonths   = abbreviate(MonthNames[:])
	shortDays     = abbreviate(DayNames[:])
	shortEras     = []string{"BC", "AD"}
	longEras      = []string{"Before Christ", "Anno Domini"}
	shortQuarters = []string{"Q1", "Q2", "Q3", "Q4"}
	longQuarters  = []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
	halfDays      = []string{"AM", "PM"}
)

func abbreviate(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[:3]
	}
	return short
}

// names returns the words of a field that is written as text, and the first one's value.
func (e *element) names() (names []string, first int) {
	var short, long []string
	switch e.letter {
	case 'G':
		short, long = shortEras, longEras
	case 'E':
		short, long = shortDays, DayNames[:]
	case 'M', 'L':
		short, long, first = shortMonths, MonthNames[:], 1
	case 'Q', 'q':
		short, long, first = shortQuarters, longQuarters, 1
	case 'a':
		short = halfDays
	}
	if e.count == 4 {
		return long, first
	}
	return short, first
}

// offsetStyle is a way to write an offset from UTC.
type offsetStyle struct {
	prefix, zero, colon string
	// Of hours, minutes and seconds, so many are always there, and so many may be.
	fewest, most int
	shortHour    bool
}

func (e *element) offsetStyle() offsetStyle {
	letter, n := e.letter, e.count
	switch {
	case letter == 'O' && n == 1:
		return offsetStyle{"GMT", "GMT", ":", 1, 3, true}
	case letter == 'O' || letter == 'Z' && n == 4:
		return offsetStyle{"GMT", "GMT", ":", 2, 3, false}
	case letter == 'Z' && n < 4:
		letter, n = 'x', 2
	}
	style := offsetStyle{fewest: min(n, 2), most: 2 + n/4}
	if n == 3 || n == 5 {
		style.colon = ":"
	}
	if letter != 'x' {
		style.zero = "Z"
	}
	return style
}
