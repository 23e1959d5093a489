package aggregate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errDistinctOrdered = withinGroupError("DISTINCT_UNSUPPORTED", "The function does not take DISTINCT.")
	errOrderMissing    = withinGroupError("WITHIN_GROUP_MISSING", "The function needs that clause.")
	errOrderCount      = withinGroupError("WRONG_NUM_ORDERINGS", "The function takes <expectedNum> keys, but it was given <actualNum>.")
	errOrderMismatch   = withinGroupError("MISMATCH_WITH_DISTINCT_INPUT", "With DISTINCT, the order <orderingExpr> must be the input <funcArg>.")
)

func withinGroupError(subclass, template string) sqlerr.Condition {
	return sqlerr.Define("INVALID_WITHIN_GROUP_EXPRESSION."+subclass, "42K0K", sqlerr.Analysis, "Invalid function <funcName> with WITHIN GROUP. "+template)
}

// checkOrder refuses DISTINCT, and any other number of keys in WITHIN GROUP than want.
func checkOrder(b *function.Binding, want int) error {
	switch name := types.Quote(b.Name); {
	case b.Distinct:
		return errDistinctOrdered.New("funcName", name)
	case len(b.Order) == want:
		return nil
	case len(b.Order) == 0:
		return errOrderMissing.New("funcName", name)
	default:
		return errOrderCount.New("funcName", name, "expectedNum", strconv.Itoa(want), "actualNum", strconv.Itoa(len(b.Order)))
	}
}

func withinGroupLabel(key string, descending bool) string {
	if descending {
		key += " DESC"
	}
	return " WITHIN GROUP (ORDER BY " + key + ")"
}

// Constant makes argument i, which errors call name, a literal.
func Constant(b *function.Binding, i int, name string) (types.Value, error) {
	value, ok, err := b.Constant(i)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, b.NotFoldable(i, name, types.QuoteType(b.Args[i].Type()))
	}
	b.Args[i] = &plan.Literal{Value: value, Result: b.Args[i].Type()}
	return value, nil
}

// Required is [Constant] for a value that must not be NULL.
func Required(b *function.Binding, i int, name string) (types.Value, error) {
	value, err := Constant(b, i, name)
	if err == nil && value == nil {
		err = b.Mismatch(function.ErrNullArgument, "exprName", name)
	}
	return value, err
}

// OutOfRange reports that the literal argument i, called name, is not in a range such as "[0, 1)".
func OutOfRange(b *function.Binding, i int, name, want string) error {
	values, t := ListOf(b.Args[i])
	texts := make([]string, len(values))
	for at, value := range values {
		texts[at] = cast.TypedLiteral(value, t, b.Settings)
	}
	return b.Mismatch(function.ErrValueRange, "exprName", name, "valueRange", want, "currentValue", strings.Join(texts, ","))
}

// ListOf returns the elements of a literal array, or else the literal alone, and their type.
func ListOf(literal plan.Expr) ([]types.Value, *types.Type) {
	value, t := literal.(*plan.Literal).Value, literal.Type()
	if t.Kind != types.KindArray {
		return []types.Value{value}, t
	}
	values, _ := value.([]types.Value)
	return values, t.Elem
}

// CoerceOneOrMany makes argument i a t or, if it is an array, an array of t.
// Spark casts no array that may hold a null, and reads a null in any other as 0.
func CoerceOneOrMany(b *function.Binding, i int, t *types.Type) error {
	if given := b.Args[i].Type(); given.Kind == types.KindArray {
		if t = types.Array(t, false); given.ContainsNull && !types.Equal(given.Elem, t.Elem) {
			return b.UnexpectedType(i, types.QuoteType(t))
		}
	}
	return b.Coerce(i, t)
}

// OneOrMany returns t, or an array of t if like is an array.
func OneOrMany(like plan.Expr, t *types.Type) *types.Type {
	if like.Type().Kind == types.KindArray {
		return types.Array(t, false)
	}
	return t
}

// checkPercentages makes the second argument a literal of one or more fractions.
func checkPercentages(b *function.Binding) error {
	if err := CoerceOneOrMany(b, 1, types.Double); err != nil {
		return err
	}
	if _, err := Required(b, 1, "percentage"); err != nil {
		return err
	}
	if slices.ContainsFunc(percentagesOf(b.Args), func(p float64) bool { return !(p >= 0 && p <= 1) }) {
		return OutOfRange(b, 1, "percentage", "[0.0, 1.0]")
	}
	return nil
}

func percentagesOf(args []plan.Expr) []float64 {
	values, _ := ListOf(args[1])
	percentages := make([]float64, len(values))
	for i, value := range values {
		percentages[i], _ = value.(float64)
	}
	return percentages
}

// percentileResult returns a call's value from the one at each of its percentages.
func percentileResult(t *types.Type, percentages []float64, at func(p float64) float64) types.Value {
	if t.Kind != types.KindArray {
		return fromDouble(at(percentages[0]), t)
	}
	if len(percentages) == 0 {
		return nil
	}
	values := make([]types.Value, len(percentages))
	for i, p := range percentages {
		values[i] = fromDouble(at(p), t.Elem)
	}
	return values
}

// withDefault adds a last argument to a call that has fewer than n.
func withDefault(b *function.Binding, n int, t *types.Type, value types.Value, label string) {
	if len(b.Args) < n {
		b.Args, b.Labels = append(b.Args, &plan.Literal{Value: value, Result: t}), append(b.Labels, label)
	}
}
