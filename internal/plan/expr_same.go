package plan

import (
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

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
