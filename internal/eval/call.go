package eval

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// arguments is the operands of a kernel or a check.
type arguments struct {
	scope  *scope
	meter  vector.Meter
	nodes  []*node
	batch  vector.Batch
	single []vector.Vector // the one row of each, when all are constant

	codedList bool // the first is not flattened
}

func (u *unit) arguments(s *scope, exprs []plan.Expr, traits plan.Traits) *arguments {
	a := &arguments{scope: s, meter: u.Memory, nodes: make([]*node, len(exprs))}
	a.batch.Columns = make([]*vector.Vector, len(exprs))
	var nullable []*node
	for i := range exprs {
		if traits.Has(plan.DivisorFirst) {
			i = len(exprs) - 1 - i
		}
		if e := exprs[i]; len(nullable) > 0 && u.factsOf(e).canFail {
			a.nodes[i] = &node{scope: s, expr: e, compute: u.unlessNull(s, nullable, e)}
		} else {
			a.nodes[i] = u.value(s, e)
		}
		if traits.Has(plan.Strict) && exprs[i].Nullable() {
			nullable = append(nullable, a.nodes[i])
		}
	}
	return a
}

// unlessNull computes e just for the rows where none of earlier is null.
func (u *unit) unlessNull(s *scope, earlier []*node, e plan.Expr) computation {
	b := u.branch(s, e)
	var nulls vector.Vector
	var selection selection
	return func(out *vector.Vector) (*vector.Vector, error) {
		nulls.Reset(types.Boolean, s.n)
		for _, n := range earlier {
			v, err := n.eval()
			if err != nil {
				return nil, err
			}
			nulls.AddNulls(v)
		}
		rows := s.all()
		if nulls.Valid != nil {
			rows = selection.of(rows, nulls.Valid)
		}
		if len(rows) == 0 {
			return allNull(out, e.Type(), s.n), nil
		}
		v, err := b.eval(rows)
		if err != nil {
			return nil, err
		}
		return merged(out, e.Type(), s.n, []vector.Part{{Values: v, Rows: rows}}), nil
	}
}

// eval returns the arguments, each flat or constant. If collapse is set and all
// are constant, it returns just one row.
func (a *arguments) eval(collapse bool) (*vector.Batch, error) {
	b := &a.batch
	b.Len, b.Partition = a.scope.n, a.scope.batch.Partition
	for i, n := range a.nodes {
		v, err := n.eval()
		if err == nil && (i > 0 || !a.codedList) {
			v, err = n.denseWithin(a.meter)
		}
		if err != nil {
			return nil, err
		}
		b.Columns[i], collapse = v, collapse && v.Shape == vector.Const
	}
	if collapse && b.Len > 1 {
		b.Len = 1
		for i := range hot.Resize(&a.single, len(a.nodes)) {
			a.single[i].Slice(b.Columns[i], 0, 1)
			b.Columns[i] = &a.single[i]
		}
	}
	return b, nil
}

func (u *unit) call(s *scope, exprs []plan.Expr, traits plan.Traits, kernel function.Kernel, span sqlerr.Span) computation {
	return u.apply(u.arguments(s, exprs, traits), traits, kernel, span)
}

func (u *unit) apply(args *arguments, traits plan.Traits, kernel function.Kernel, span sqlerr.Span) computation {
	s, meter, ctx := args.scope, args.meter, u.Context
	var repeated *vector.Vector
	return func(out *vector.Vector) (*vector.Vector, error) {
		if err := ctx.Err(); err != nil { // a lambda may make any number of calls for one batch
			return nil, err
		}
		in, err := args.eval(traits&(plan.Volatile|plan.Salted) == 0)
		if err != nil {
			return nil, err
		}
		if err := out.ComputeMetered(meter, kernel, in); err != nil {
			return nil, sqlerr.At(err, span)
		}
		if in.Len == s.n {
			return out, nil
		}
		if out.Shape == vector.Dict {
			if repeated == nil {
				repeated = new(vector.Vector)
			}
			out = repeated.Flatten(out)
		}
		out.Repeat(s.n)
		return out, nil
	}
}

func not(out *vector.Vector, in *vector.Batch) error {
	out.Reset(types.Boolean, in.Len)
	for i, flag := range in.Columns[0].Data[:in.Len] {
		out.Data[i] = ^flag & 1
	}
	out.AddNulls(in.Columns[0])
	return nil
}

// fieldKernel borrows a struct's child, and adds the struct's nulls to it.
func fieldKernel(e *plan.Field) function.Kernel {
	var element vector.Vector
	children := []*vector.Vector{&element}
	return func(out *vector.Vector, in *vector.Batch) error {
		structs, field := in.Columns[0], out
		if structs.Type.Kind == types.KindArray {
			out.Alias(structs)
			out.Type, out.Children, out.ID = e.Result, children, 0
			structs, field = structs.Children[0], &element
		}
		field.Alias(structs.Children[e.Index])
		field.ID = 0
		if structs.Valid != nil && field.Len > 0 {
			valid := field.MutableValid()
			for i := range min(len(valid), len(structs.Valid)) {
				valid[i] &= structs.Valid[i]
			}
		}
		return nil
	}
}
