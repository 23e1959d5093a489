package function

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Mismatch declares a subclass of DATATYPE_MISMATCH, for [Binding.Mismatch].
func Mismatch(subclass, template string) sqlerr.Condition {
	return sqlerr.Define("DATATYPE_MISMATCH."+subclass, "42K09", sqlerr.Analysis,
		"Cannot resolve <sqlExpr> due to data type mismatch: "+template)
}

var (
	errNotFoldable    = Mismatch("NON_FOLDABLE_INPUT", "<inputName> must be a constant <inputType>, but it is <inputExpr>.")
	errDifferentTypes = Mismatch("DATA_DIFF_TYPES", "The inputs of <functionName> need a common type, but they are <dataType>.")
	errNotOrderable   = Mismatch("INVALID_ORDERING_TYPE", "<functionName> cannot order values of type <dataType>.")
)

// Ordinal names the argument at index i as errors do: first, second, third, 4th.
func Ordinal(i int) string {
	if i < 3 {
		return [...]string{"first", "second", "third"}[i]
	}
	return strconv.Itoa(i+1) + "th"
}

// Mismatch returns an error of a condition from [Mismatch], about this call.
func (b *Binding) Mismatch(condition sqlerr.Condition, params ...string) error {
	return condition.New(append(params, "sqlExpr", `"`+b.Label()+`"`)...).At(b.Span)
}

// UnexpectedType reports that argument i is not of the required type, which is quoted.
func (b *Binding) UnexpectedType(i int, required string) error {
	return b.Mismatch(ErrUnexpectedType, "paramIndex", Ordinal(i), "requiredType", required,
		"inputSql", `"`+b.Labels[i]+`"`, "inputType", types.QuoteType(b.Args[i].Type()))
}

// NotFoldable reports that argument i, called name, is not a constant of the quoted type.
func (b *Binding) NotFoldable(i int, name, required string) error {
	return b.Mismatch(errNotFoldable, "inputName", types.Quote(name), "inputType", required, "inputExpr", `"`+b.Labels[i]+`"`)
}

// DifferentTypes reports that args have no common type.
func (b *Binding) DifferentTypes(args []plan.Expr) error {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = types.QuoteType(arg.Type())
	}
	return b.Mismatch(errDifferentTypes, "functionName", types.Quote(b.Name), "dataType", "["+strings.Join(names, ", ")+"]")
}

// CheckOrderable returns an error unless values of t can be compared.
func (b *Binding) CheckOrderable(t *types.Type) error {
	if coerce.Orderable(t) {
		return nil
	}
	return b.Mismatch(errNotOrderable, "functionName", types.Quote(b.Name), "dataType", types.QuoteType(t))
}

// WrongCount reports that the call needs another number of arguments, such as "2n (n > 0)".
func (b *Binding) WrongCount(expected string) error {
	return ErrArgumentCount.New("functionName", types.Quote(b.Name), "expectedNum", expected,
		"actualNum", strconv.Itoa(len(b.Args)), "docroot", "https://spark.apache.org/docs/latest").At(b.Span)
}

// UnsupportedSyntax reports that the function takes no such clause, such as DISTINCT.
func (b *Binding) UnsupportedSyntax(syntax string) error {
	return ErrSyntax.New("prettyName", types.Quote(b.Name), "syntax", syntax).At(b.Span)
}

func expectedCount(overloads []Overload) string {
	var counts []int
	for _, o := range overloads {
		least, most := signature(o.Args).arity()
		if most < 0 {
			return "> " + strconv.Itoa(least-1)
		}
		for n := least; n <= most; n++ {
			counts = append(counts, n)
		}
	}
	slices.Sort(counts)
	if counts = slices.Compact(counts); len(counts) == 1 {
		return strconv.Itoa(counts[0])
	}
	return strings.ReplaceAll(fmt.Sprint(counts), " ", ", ")
}
