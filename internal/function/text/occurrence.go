package text

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errOccurrence = sqlerr.Define("INVALID_PARAMETER_VALUE.OCCURRENCE", "22023", sqlerr.Runtime,
	"The value of <parameter> in <functionName> is invalid: it must be positive, but it is <actual>.")

// instrFrom is the form of instr that takes a start and an occurrence.
var instrFrom = function.Overload{
	Args: function.Args(types.String, types.String, types.Int, function.Default(types.Int, int32(1))),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		for _, arg := range b.Args {
			if collation := arg.Type().Collation; collation != "" {
				return nil, sqlerr.NotImplemented("instr with a start under the collation %s", collation)
			}
		}
		return types.Int, nil
	},
	Kernel: function.Implementation{Traits: plan.Strict | plan.Fallible, New: func(*plan.Call) (function.Kernel, error) {
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(types.Int, in.Len)
			positions := vector.Values[int32](out)
			return function.EachRow(out, in, plan.ANSI, func(i int) error {
				r := row{in.Columns, i, out}
				if n := r.int(3); n <= 0 {
					return errOccurrence.New("parameter", "`occurrence`", "functionName", "`instr`", "actual", strconv.Itoa(int(n)))
				}
				positions[i] = int32(occurrence(r.text(0), r.text(1), int(r.int(2)), int(r.int(3))))
				return nil
			})
		}, nil
	}},
}

// occurrence returns the position of the n-th match from start, or 0. A negative
// start counts from the end, and searches backwards. Matches may overlap.
func occurrence(s, part string, start, n int) int {
	var at int
	switch {
	case start == 0:
		return 0
	case part == "":
		return 1
	case start > 0:
		for at = charOffset(s, start-1) - 1; n > 0; n-- {
			next := swar.Index(s[at+1:], part)
			if at += next + 1; next < 0 {
				return 0
			}
		}
	case -start > charCount(s):
		return 0
	default:
		for at = charOffset(s, charCount(s)+start) + 1; n > 0; n-- {
			if at = strings.LastIndex(s[:min(len(s), at-1+len(part))], part); at < 0 {
				return 0
			}
		}
	}
	return charCount(s[:at]) + 1
}
