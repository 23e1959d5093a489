package text

import (
	"fmt"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errInvalidText = sqlerr.Define("INVALID_UTF8_STRING", "22029", sqlerr.IllegalArgument, "The string is not valid UTF-8: <str>.")

var isValidUTF8 = function.Scalar{
	Name:    "is_valid_utf8",
	Doc:     "Returns whether a string is valid UTF-8.",
	Example: function.Example{SQL: "is_valid_utf8(X'80')", Want: "false"},
	Args:    function.Args(types.String),
	Result:  types.Boolean,
	Null:    function.Nullable,
	Kernel:  function.Unary(swar.Valid),
}

var makeValidUTF8 = function.Scalar{
	Name:     "make_valid_utf8",
	Doc:      "Replaces each sequence that is not valid UTF-8 with U+FFFD.",
	Example:  function.Example{SQL: "hex(make_valid_utf8(X'6180'))", Want: "61EFBFBD"},
	Args:     function.Args(types.String),
	ResultOf: function.SameAs(0),
	Null:     function.Nullable,
	Kernel:   function.Unary(validText),
}

var validateUTF8 = function.Scalar{
	Name:     "validate_utf8",
	Doc:      "Returns a string if it is valid UTF-8, and otherwise fails.",
	Example:  function.Example{SQL: "validate_utf8(X'C3A9')", Want: "é"},
	Args:     function.Args(types.String),
	ResultOf: function.SameAs(0),
	Null:     function.Nullable,
	Failure:  function.Raise,
	Kernel: function.UnaryFallible(func(s string) (string, error) {
		if swar.Valid(s) {
			return s, nil
		}
		return "", errInvalidText.New("str", strings.ReplaceAll(fmt.Sprintf(" % X", s), " ", `\x`))
	}),
}

var tryValidateUTF8 = function.Scalar{
	Name:     "try_validate_utf8",
	Doc:      "Returns a string if it is valid UTF-8, and otherwise NULL.",
	Example:  function.Example{SQL: "try_validate_utf8(X'80')", Want: "NULL"},
	Args:     function.Args(types.String),
	ResultOf: function.SameAs(0),
	Kernel:   function.UnaryOrNull(func(s string) (string, bool) { return s, swar.Valid(s) }),
}

var luhnCheck = function.Scalar{
	Name:    "luhn_check",
	Doc:     "Returns whether a string of digits, such as a card's number, has a valid Luhn checksum.",
	Example: function.Example{SQL: "luhn_check('4242')", Want: "true"},
	Args:    function.Args(types.String),
	Result:  types.Boolean,
	Null:    function.Nullable,
	Kernel:  function.Unary(hasLuhnSum),
}

func hasLuhnSum(s string) bool {
	doubled := [10]int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}
	var sum, shifted int // the sum if the digits end here, and if one more follows
	for _, c := range s {
		digit := int(c - '0')
		if c < '0' || c > '9' {
			if !javachar.IsDigit(c) {
				return false
			}
			digit = int(javachar.Digit(c))
		}
		sum, shifted = shifted+digit, sum+doubled[digit]
	}
	return s != "" && sum%10 == 0
}
