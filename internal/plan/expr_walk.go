package plan

import (
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

// Args returns e's direct operands, which the caller must not change. A
// subquery's plan is not among them.
func Args(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Cast:
		return []Expr{e.Input}
	case *Compare:
		return []Expr{e.Left, e.Right}
	case *And:
		return e.Args
	case *Or:
		return e.Args
	case *Not:
		return []Expr{e.Input}
	case *IsNull:
		return []Expr{e.Input}
	case *In:
		return append([]Expr{e.Input}, e.List...)
	case *Case:
		return slices.Concat(e.Conditions, e.Results, []Expr{e.Else})
	case *Coalesce:
		return e.Args
	case *Field:
		return []Expr{e.Input}
	case *Let:
		return []Expr{e.Value, e.Body}
	case *Lambda:
		return []Expr{e.Body}
	case *Subquery:
		return e.Values
	case *AggregateCall:
		if e.Filter != nil {
			return append(slices.Clip(e.Args), e.Filter)
		}
		return e.Args
	}
	return nil
}

// WithArgs returns a copy of e with other operands, in the order of [Args].
func WithArgs(e Expr, args []Expr) Expr {
	switch e := e.(type) {
	case *Call:
		return edit(e, func(e *Call) { e.Args = args })
	case *Cast:
		return edit(e, func(e *Cast) { e.Input = args[0] })
	case *Compare:
		return &Compare{e.Op, args[0], args[1]}
	case *And:
		return &And{args}
	case *Or:
		return &Or{args}
	case *Not:
		return &Not{args[0]}
	case *IsNull:
		return &IsNull{args[0], e.Negated}
	case *In:
		return &In{args[0], args[1:]}
	case *Case:
		n := len(e.Conditions)
		return &Case{args[:n:n], args[n : 2*n : 2*n], args[2*n]}
	case *Coalesce:
		return &Coalesce{args}
	case *Field:
		return edit(e, func(e *Field) { e.Input = args[0] })
	case *Let:
		return &Let{args[0], args[1]}
	case *Lambda:
		return &Lambda{e.Params, args[0]}
	case *Subquery:
		return edit(e, func(e *Subquery) { e.Values = args })
	case *AggregateCall:
		return edit(e, func(e *AggregateCall) {
			if e.Args = args[:len(e.Args):len(e.Args)]; e.Filter != nil {
				e.Filter = args[len(e.Args)]
			}
		})
	}
	return e
}

// edit returns a changed copy of a node.
func edit[T any](original *T, change func(*T)) *T {
	changed := *original
	change(&changed)
	return &changed
}

// mapSlice applies f to each item, and copies the slice only if one changes.
func mapSlice[T comparable](items []T, f func(T) T) (mapped []T, changed bool) {
	mapped = items
	for i, item := range items {
		if next := f(item); next != item {
			if !changed {
				mapped, changed = slices.Clone(items), true
			}
			mapped[i] = next
		}
	}
	return mapped, changed
}

// MapArgs applies f to e's operands. It returns e itself if none changes.
func MapArgs(e Expr, f func(Expr) Expr) Expr {
	if args, changed := mapSlice(Args(e), f); changed {
		return WithArgs(e, args)
	}
	return e
}

// Rewrite applies f to every part of e, from the leaves up.
func Rewrite(e Expr, f func(Expr) Expr) Expr {
	return f(MapArgs(e, func(arg Expr) Expr { return Rewrite(arg, f) }))
}

// Any reports whether match holds for e or a part of it.
func Any(e Expr, match func(Expr) bool) bool {
	return match(e) || slices.ContainsFunc(Args(e), func(arg Expr) bool { return Any(arg, match) })
}

// CanFail reports whether evaluating e may raise an error.
func CanFail(e Expr) bool {
	return Any(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return e.Traits.Has(Fallible)
		case *Cast:
			return e.CanFail
		}
		return false
	})
}

// IsVolatile reports whether e may differ between rows with the same columns.
func IsVolatile(e Expr) bool {
	return Any(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && call.Traits.Has(Volatile)
	})
}

// ColumnSet is a set of columns.
type ColumnSet map[ColumnID]bool

// SetOf returns the set of the given columns.
func SetOf(columns []*Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, column := range columns {
		set[column.ID] = true
	}
	return set
}

// Add adds the columns that exprs read, outside their subqueries' plans, and
// returns the set. It skips a nil expression.
func (s ColumnSet) Add(exprs ...Expr) ColumnSet {
	for _, e := range exprs {
		if column, ok := e.(*Column); ok {
			s[column.ID] = true
		}
		s.Add(Args(e)...)
	}
	return s
}

// Covers reports whether e reads only columns in s.
func (s ColumnSet) Covers(e Expr) bool {
	return !Any(e, func(e Expr) bool {
		column, ok := e.(*Column)
		return ok && !s[column.ID]
	})
}

// SameExpr reports whether a and b always have the same value, by being built
// alike. Volatile calls and subqueries equal only themselves.
func SameExpr(a, b Expr) bool {
	if lambda, ok := a.(*Lambda); ok && a != b {
		return sameLambda(lambda, b)
	}
	return a == b || sameHead(a, b) && slices.EqualFunc(Args(a), Args(b), SameExpr)
}

// Digest is the same for expressions that [SameExpr] takes as one, in whatever order
// their operands stand; and unless withIDs is set, whatever columns they read.
func Digest(e Expr, withIDs bool) uint64 {
	var own uint64
	switch e := e.(type) {
	case *Column:
		if withIDs {
			own = uint64(e.ID)
		}
	case *Literal:
		switch e.Value.(type) {
		case int32, int64, string:
			own = maphash.Comparable(digestSeed, e.Value)
		}
	}
	sum := own*own<<16 + own + 1
	for _, arg := range Args(e) {
		sum += Digest(arg, withIDs)
	}
	return sum
}

var digestSeed = maphash.MakeSeed()

func sameHead(a, b Expr) bool {
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.ID == b.ID
	case *LambdaVariable:
		b, ok := b.(*LambdaVariable)
		return ok && a.ID == b.ID
	case *Literal:
		b, ok := b.(*Literal)
		return ok && types.Equal(a.Result, b.Result) && types.SameValue(a.Value, b.Value)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Name == b.Name && a.Mode == b.Mode && a.Settings == b.Settings &&
			types.Equal(a.Result, b.Result) && !a.Traits.Has(Volatile) && udf.Same(a.UDF, b.UDF)
	case *AggregateCall:
		b, ok := b.(*AggregateCall)
		return ok && a.Name == b.Name && a.Mode == b.Mode && a.Settings == b.Settings &&
			a.Distinct == b.Distinct && len(a.Args) == len(b.Args) && types.Equal(a.Result, b.Result) &&
			udf.Same(a.UDF, b.UDF)
	case *Cast:
		b, ok := b.(*Cast)
		return ok && a.Mode == b.Mode && a.Settings == b.Settings && types.Equal(a.To, b.To)
	case *Compare:
		b, ok := b.(*Compare)
		return ok && a.Op == b.Op
	case *IsNull:
		b, ok := b.(*IsNull)
		return ok && a.Negated == b.Negated
	case *Field:
		b, ok := b.(*Field)
		return ok && a.Index == b.Index
	case *Subquery:
		return false
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b)
}
