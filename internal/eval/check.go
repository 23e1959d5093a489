package eval

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// matcher marks the rows of its arguments, flat or constant, where a condition
// holds. Unless it says otherwise, its marks at null rows are arbitrary.
type matcher func(mask []uint64, in *vector.Batch)

// check is a condition that is worked out as a mask, and then given as rows or
// as booleans.
type check struct {
	args  *arguments
	match matcher
	// neverNull says that match deals with nulls; else a null argument gives null.
	neverNull bool
	// nullUnlessMatched is for IN with a null in its list.
	nullUnlessMatched bool

	mask      []uint64
	selection selection
	nulls     vector.Vector
}

func (u *unit) check(s *scope, e plan.Expr) *check {
	switch e := e.(type) {
	case *plan.Compare:
		if e.Op == plan.NotDistinct {
			return &check{args: u.arguments(s, plan.Args(e), 0), match: notDistinct(), neverNull: true}
		}
		return &check{args: u.arguments(s, plan.Args(e), plan.Strict), match: comparison(e.Op)}
	case *plan.IsNull:
		return &check{args: u.arguments(s, plan.Args(e), 0), neverNull: true, match: func(mask []uint64, in *vector.Batch) {
			if copyValid(mask, in.Columns[0]); !e.Negated {
				invert(mask)
			}
		}}
	case *plan.In:
		return &check{args: u.arguments(s, []plan.Expr{e.Input}, 0), match: membership(e), nullUnlessMatched: plan.AnyNullable(e.List...)}
	}
	return u.truthCheck(s, e)
}

// truthCheck computes e as booleans, and marks those that are true.
func (u *unit) truthCheck(s *scope, e plan.Expr) *check {
	return &check{args: u.arguments(s, []plan.Expr{e}, 0), match: func(mask []uint64, in *vector.Batch) {
		simd.MaskTrue(mask, in.Columns[0].Data[:in.Len])
	}}
}

// copyValid marks the rows of a flat or constant vector that are not null.
func copyValid(mask []uint64, v *vector.Vector) {
	if v.Valid == nil || v.Shape == vector.Const {
		fill(mask, !v.IsNull(0))
	} else {
		copy(mask, v.Valid)
	}
}

// run sets c.mask, and makes out a vector with the result's nulls. Both have
// just one row if every argument is constant.
func (c *check) run(out *vector.Vector) error {
	in, err := c.args.eval(true)
	if err != nil {
		return err
	}
	c.match(hot.Resize(&c.mask, vector.Words(in.Len)), in)
	out.Reset(types.Boolean, in.Len)
	if !c.neverNull {
		function.AddNulls(out, in)
	}
	if c.nullUnlessMatched {
		intersect(out.MutableValid(), c.mask)
	}
	return nil
}

// test is for a check that has a scope of its own.
func (c *check) test(want bool) test {
	return func(rows []uint32) ([]uint32, error) {
		c.args.scope.enter(rows)
		if err := c.run(&c.nulls); err != nil {
			return nil, err
		}
		if !want {
			invert(c.mask)
		}
		if c.nulls.Valid != nil {
			intersect(c.mask, c.nulls.Valid)
		}
		if c.nulls.Len < len(rows) {
			holds := c.mask[0]&1 != 0
			fill(hot.Resize(&c.mask, vector.Words(len(rows))), holds)
		}
		return c.selection.of(rows, c.mask), nil
	}
}

func (c *check) booleans(out *vector.Vector) (*vector.Vector, error) {
	if err := c.run(out); err != nil {
		return nil, err
	}
	flags, mask := out.Data, c.mask
	for i := range flags {
		flags[i] = byte(mask[i>>6] >> (i & 63) & 1)
	}
	if n := c.args.scope.n; out.Len < n {
		out.Repeat(n)
	}
	return out, nil
}
