package numberformat

import (
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func invalid(subclass, reason string) sqlerr.Condition {
	return sqlerr.Define("INVALID_FORMAT."+subclass, "42601", sqlerr.Analysis, "The format is invalid: <format>. "+reason)
}

var (
	errEmpty          = invalid("EMPTY", "A number format cannot be empty.")
	errNoDigit        = invalid("WRONG_NUM_DIGIT", "It needs at least one digit.")
	errDollarAtDigit  = invalid("CUR_MUST_BEFORE_DIGIT", "The $ must come before the digits.")
	errDollarAtPoint  = invalid("CUR_MUST_BEFORE_DEC", "The $ must come before the decimal point.")
	errLoneSeparator  = invalid("CONT_THOUSANDS_SEPS", "A thousands separator needs a digit on each side.")
	errLateSeparator  = invalid("THOUSANDS_SEPS_MUST_BEFORE_DEC", "A thousands separator cannot follow the decimal point.")
	errRepeatedToken  = invalid("WRONG_NUM_TOKEN", "It may have at most one <token>.")
	errMisplacedToken = invalid("UNEXPECTED_TOKEN", "It has an unexpected <token>; the order is [MI|S] [$] [0|9|G|,]* [.|D] [0|9]* [PR|MI|S].")
)

// format is a number format, whose parts have a fixed order.
type format struct {
	text              string
	leading, trailing string // the signs: S, MI, PR or none
	dollar, point     bool
	whole             string  // 0, 9 and commas
	groups            []group // of whole, from the left
	precision, scale  int
}

// group is the digits between two separators. One that starts with 0 is padded.
type group struct {
	size   int
	padded bool
}

// compile reads a format in any case.
func compile(text string) (*format, error) {
	f := &format{text: strings.ToUpper(text)}
	plain := strings.NewReplacer("G", ",", "D", ".").Replace(f.text)
	if err := check(plain, "'"+f.text+"'"); err != nil {
		return nil, err
	}
	rest := plain
	take := func(choices ...string) string {
		for _, choice := range choices {
			if after, ok := strings.CutPrefix(rest, choice); ok {
				rest = after
				return choice
			}
		}
		return ""
	}
	takeDigits := func() (digits string) {
		n := len(rest) - len(strings.TrimLeft(rest, "09,"))
		digits, rest = rest[:n], rest[n:]
		return digits
	}
	f.leading = take("MI", "S")
	f.dollar = take("$") != ""
	f.whole = takeDigits()
	f.point = take(".") != ""
	f.scale = len(takeDigits())
	if f.trailing = take("MI", "S", "PR"); rest != "" {
		return nil, errMisplacedToken.New("token", describe(rest), "format", "'"+f.text+"'")
	}
	f.precision = f.scale
	for digits := range strings.FieldsFuncSeq(f.whole, func(r rune) bool { return r == ',' }) {
		f.groups = append(f.groups, group{len(digits), digits[0] == '0'})
		f.precision += len(digits)
	}
	return f, nil
}

// check finds the faults that Spark reports ahead of a token out of order.
func check(plain, quoted string) error {
	digit, dollar := strings.IndexAny(plain, "09,"), strings.IndexByte(plain, '$')
	whole, fraction, _ := strings.Cut(plain, ".")
	switch {
	case plain == "":
		return errEmpty.New("format", quoted)
	case digit < 0:
		return errNoDigit.New("format", quoted)
	case digit < dollar:
		return errDollarAtDigit.New("format", quoted)
	case dollar > len(whole):
		return errDollarAtPoint.New("format", quoted)
	case hasLoneSeparator(whole):
		return errLoneSeparator.New("format", quoted)
	case strings.Contains(fraction, ","):
		return errLateSeparator.New("format", quoted)
	}
	for _, token := range []string{".", "S", "MI", "$", "PR"} {
		if strings.Count(plain, token) > 1 {
			return errRepeatedToken.New("token", describe(token), "format", quoted)
		}
	}
	return nil
}

func hasLoneSeparator(whole string) bool {
	isDigit := func(i int) bool { return i >= 0 && i < len(whole) && (whole[i] == '0' || whole[i] == '9') }
	for i := range len(whole) {
		if whole[i] == ',' && (!isDigit(i-1) || !isDigit(i+1)) {
			return true
		}
	}
	return false
}

// describe names the token that rest starts with, as Spark does.
func describe(rest string) string {
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(rest, "MI"), strings.HasPrefix(rest, "PR"):
		return rest[:2]
	case first == 'S' || first == '$':
		return rest[:1]
	case first == '.':
		return ". or D"
	case strings.ContainsRune("09,", first):
		return "digit sequence"
	}
	return "character '" + string(first) + "''"
}

// result returns the type of the numbers that f reads.
func (f *format) result() (*types.Type, error) {
	if f.precision > types.MaxPrecision {
		return nil, types.TooPrecise(f.precision)
	}
	return types.Decimal(f.precision, f.scale), nil
}
