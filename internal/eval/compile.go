package eval

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// unit is one compilation.
type unit struct {
	Compiler
	err   error // the first
	facts map[plan.Expr]facts
	// direct is set within a subtree that is already tried on a dictionary.
	direct bool
}

func newUnit(c Compiler) *unit {
	if c.Context == nil {
		c.Context = context.Background()
	}
	return &unit{Compiler: c, facts: map[plan.Expr]facts{}}
}

func (u *unit) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

// facts is what holds of a whole subtree.
type facts struct {
	hash     uint64       // alike for expressions that are plan.SameExpr
	column   *plan.Column // one that it reads
	several  bool         // it reads others too
	volatile bool
	canFail  bool
}

// soleColumn returns the one column that determines the expression, if there is one.
func (f facts) soleColumn() *plan.Column {
	if f.several || f.volatile {
		return nil
	}
	return f.column
}

var seed = maphash.MakeSeed()

func mix(hash, more uint64) uint64 { return bits.RotateLeft64((hash^more)*0x9e3779b97f4a7c15, 29) + 1 }

func (u *unit) factsOf(e plan.Expr) facts {
	f := facts{hash: maphash.Comparable(seed, reflect.TypeOf(e))}
	switch e := e.(type) {
	case *plan.Column:
		return facts{hash: mix(f.hash, uint64(e.ID)), column: e}
	case *plan.Literal:
		if e.Result.Layout() < types.LayoutList {
			f.hash = maphash.Comparable(seed, e.Value)
		}
		return f
	case *plan.Call:
		f = facts{hash: maphash.String(seed, e.Name), volatile: e.Traits&(plan.Volatile|plan.Salted) != 0, canFail: e.Traits.Has(plan.Fallible)}
	case *plan.Cast:
		f.hash, f.canFail = mix(f.hash, uint64(e.To.Kind)), e.CanFail
	case *plan.Compare:
		f.hash = mix(f.hash, uint64(e.Op))
	case *plan.Field:
		f.hash = mix(f.hash, uint64(e.Index))
	}
	if known, ok := u.facts[e]; ok {
		return known
	}
	for _, arg := range plan.Args(e) {
		a := u.factsOf(arg)
		f.several = f.several || a.several || f.column != nil && a.column != nil && f.column.ID != a.column.ID
		f.hash, f.column = mix(f.hash, a.hash), cmp.Or(f.column, a.column)
		f.volatile, f.canFail = f.volatile || a.volatile, f.canFail || a.canFail
	}
	u.facts[e] = f
	return f
}

// value returns the node that computes e for every row of s.
func (u *unit) value(s *scope, e plan.Expr) *node {
	if literal, ok := e.(*plan.Literal); ok {
		return &node{scope: s, expr: e, compute: constant(s, literal)}
	}
	f := u.factsOf(e)
	_, isColumn := e.(*plan.Column)
	key := nodeKey{f.hash, !u.direct && !isColumn && f.soleColumn() != nil}
	if n := s.find(key, e); n != nil {
		return n
	}
	if key.byDictionary {
		return s.add(key, e, u.valueByDictionary(s, e, f.column))
	}
	return s.add(key, e, u.computation(s, e))
}

func (u *unit) computation(s *scope, e plan.Expr) computation {
	switch e := e.(type) {
	case *plan.Column:
		position := u.position(e)
		return func(out *vector.Vector) (*vector.Vector, error) {
			return gathered(out, s.batch.Columns[position], s.batchRows), nil
		}
	case *plan.Call:
		if f := u.Functions.HigherOrder(e.Name); f != nil {
			return u.higherOrder(s, e, f)
		} else if e.Name == function.Caught && e.UDF == nil {
			return u.caught(s, e.Args[0])
		}
		kernel, err := u.Functions.NewKernel(u.Context, e)
		u.fail(sqlerr.At(err, e.Span))
		if u.Functions.TakesCodedList(e) {
			args := u.arguments(s, e.Args, e.Traits)
			args.codedList = true
			return u.apply(args, e.Traits, kernel, e.Span)
		}
		return u.call(s, e.Args, e.Traits, kernel, e.Span)
	case *plan.Cast:
		kernel, err := cast.Kernel(e)
		u.fail(sqlerr.At(err, e.Span))
		return u.call(s, []plan.Expr{e.Input}, 0, kernel, e.Span)
	case *plan.Field:
		return u.call(s, []plan.Expr{e.Input}, 0, fieldKernel(e), sqlerr.Span{})
	case *plan.Not:
		return u.call(s, []plan.Expr{e.Input}, 0, not, sqlerr.Span{})
	case *plan.Compare, *plan.IsNull:
		return u.check(s, e).booleans
	case *plan.In:
		if isLiteralList(e) {
			return u.check(s, e).booleans
		}
		return u.connective(s, equalities(e).Args, true)
	case *plan.And:
		return u.connective(s, operands[*plan.And](nil, e), false)
	case *plan.Or:
		return u.connective(s, operands[*plan.Or](nil, e), true)
	case *plan.Case:
		return u.choice(s, e)
	case *plan.Let:
		u.value(s, e.Value) // each use finds this node, whatever its scope
		body := u.value(s, e.Inline())
		return func(*vector.Vector) (*vector.Vector, error) { return body.eval() }
	case *plan.Coalesce:
		return u.coalesce(s, e)
	}
	u.fail(sqlerr.Internal("a %T cannot be evaluated", e))
	return nil
}

func (u *unit) position(column *plan.Column) int {
	position := slices.IndexFunc(u.Columns, func(c *plan.Column) bool { return c.ID == column.ID })
	if position < 0 {
		u.fail(sqlerr.Internal("the column %s#%d is not in the input", column.Name, column.ID))
	}
	return position
}

// operands appends those of e, and of the nested expressions of its kind.
func operands[Kind plan.Expr](all []plan.Expr, e plan.Expr) []plan.Expr {
	if _, ok := e.(Kind); !ok {
		return append(all, e)
	}
	for _, arg := range plan.Args(e) {
		all = operands[Kind](all, arg)
	}
	return all
}

func constant(s *scope, e *plan.Literal) computation {
	return func(out *vector.Vector) (*vector.Vector, error) {
		if out.Type == nil {
			out.Reset(e.Result, 0)
			out.AppendValue(e.Value)
		}
		out.Repeat(s.n)
		return out, nil
	}
}

func allNull(out *vector.Vector, t *types.Type, n int) *vector.Vector {
	out.Reset(t, 0)
	out.AppendNulls(1)
	out.Repeat(n)
	return out
}
