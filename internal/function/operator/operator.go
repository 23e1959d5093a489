// Package operator declares SQL's operators, and the functions that are other
// spellings of them or that choose among their arguments.
package operator

import (
	"fmt"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(slices.Concat(arithmetic(), signs(), bitwise(), predicates(), conditionals())...)
}

var (
	errOperandTypes = function.Mismatch("BINARY_OP_DIFF_TYPES", "Its operands have incompatible types (<left> and <right>).")
	errOperandType  = function.Mismatch("BINARY_OP_WRONG_TYPE", "The operator requires the input type <inputType>, not <actualDataType>.")
)

func anyArgs(n int) []function.Param { return slices.Repeat([]function.Param{function.Any}, n) }

func example(sql, want string) function.Example { return function.Example{SQL: sql, Want: want} }

// labelled is a Label that prints the arguments into format.
func labelled(format string) func(*function.Binding) string {
	return func(b *function.Binding) string {
		labels := make([]any, len(b.Labels))
		for i, label := range b.Labels {
			labels[i] = label
		}
		return fmt.Sprintf(format, labels...)
	}
}

func differentOperands(b *function.Binding, left, right plan.Expr) error {
	return b.Mismatch(errOperandTypes, "left", types.QuoteType(left.Type()), "right", types.QuoteType(right.Type()))
}

// domain is the types that a binary operator takes.
type domain struct {
	name    string // as errors print it
	accepts func(*types.Type) bool
	ofNull  *types.Type // what two untyped nulls become
}

// operands coerces b's two arguments to the domain.
func (d domain) operands(b *function.Binding) error {
	if b.Args[0].Type().Kind == types.KindNull && b.Args[1].Type().Kind == types.KindNull {
		copy(b.Args, coerce.AllTo(b.Settings, b.Args, d.ofNull))
	}
	left, right, ok := coerce.Operands(b.Settings, b.Args[0], b.Args[1], d.accepts)
	switch l, r := left.Type(), right.Type(); {
	case ok:
		b.Args[0], b.Args[1] = left, right
		return nil
	case types.EqualIgnoringNulls(l, r), l.Kind == types.KindDecimal && r.Kind == types.KindDecimal:
		return b.Mismatch(errOperandType, "inputType", d.name, "actualDataType", types.QuoteType(l))
	}
	return differentOperands(b, left, right)
}
