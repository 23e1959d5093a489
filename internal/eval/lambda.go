package eval

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// closure is a lambda's body, compiled over batches of its own: they hold its
// parameters, and then what it captures, repeated for each element of a row.
type closure struct {
	meter    vector.Meter
	body     *Projection
	captured []plan.Expr
	outer    []*vector.Vector // the captured values, for the rows of the call

	batch  vector.Batch
	result vector.Vector
}

// higherOrder computes a call whose last arguments are lambdas.
func (u *unit) higherOrder(s *scope, e *plan.Call, f *function.HigherOrder) computation {
	args, traits := u.arguments(s, e.Args[:f.First], e.Traits), e.Traits
	var closures []*closure
	var lambdas []function.Lambda
	for _, arg := range e.Args[f.First:] {
		c := u.closure(s, arg.(*plan.Lambda))
		closures, lambdas = append(closures, c), append(lambdas, c.run)
		for _, captured := range c.captured {
			args.nodes, args.batch.Columns = append(args.nodes, u.value(s, captured)), append(args.batch.Columns, nil)
		}
	}
	if u.factsOf(e).volatile {
		traits |= plan.Volatile
	}
	kernel := f.Kernel(e, lambdas)
	var own vector.Batch
	return u.apply(args, traits, func(out *vector.Vector, in *vector.Batch) error {
		own = vector.Batch{Columns: in.Columns[:f.First], Len: in.Len, Partition: in.Partition}
		rest := in.Columns[f.First:]
		for _, c := range closures {
			c.outer, rest, c.batch.Partition = rest[:len(c.captured)], rest[len(c.captured):], in.Partition
		}
		return kernel(out, &own)
	}, e.Span)
}

func (u *unit) closure(s *scope, lambda *plan.Lambda) *closure {
	c, compiler := &closure{meter: u.Memory}, u.Compiler
	compiler.Columns = nil
	define := func(e plan.Expr) {
		field := types.Field{Type: e.Type(), Nullable: e.Nullable()}
		compiler.Columns = append(compiler.Columns, &plan.Column{ID: plan.ColumnID(len(compiler.Columns) + 1), Field: field})
		c.batch.Columns = append(c.batch.Columns, new(vector.Vector))
	}
	for _, param := range lambda.Params {
		define(param)
	}
	var visit func(e plan.Expr) plan.Expr
	var inner []*plan.Lambda
	visit = func(e plan.Expr) plan.Expr {
		if i := lambda.Position(e); i >= 0 && !slices.ContainsFunc(inner, func(l *plan.Lambda) bool { return l.Position(e) >= 0 }) {
			return compiler.Columns[i]
		}
		if nested, ok := e.(*plan.Lambda); ok {
			inner = append(inner, nested)
			defer func() { inner = inner[:len(inner)-1] }()
		} else if u.oncePerRow(s, e) {
			i := slices.IndexFunc(c.captured, func(other plan.Expr) bool { return plan.SameExpr(e, other) })
			if i < 0 {
				i, c.captured = len(c.captured), append(c.captured, e)
				define(e)
			}
			return compiler.Columns[len(lambda.Params)+i]
		}
		return plan.MapArgs(e, visit)
	}
	body := visit(lambda.Body)
	var err error
	c.body, err = compiler.Projection([]plan.Expr{body})
	u.fail(err)
	return c
}

// oncePerRow reports whether a part of a body can be computed outside it. One
// that may fail cannot, as a row may have no element.
func (u *unit) oncePerRow(s *scope, e plan.Expr) bool {
	f := u.factsOf(e)
	if f.volatile {
		return s.find(nodeKey{hash: f.hash}, e) != nil // the value of a Let
	}
	return f.column != nil && !f.canFail && !plan.Any(e, func(part plan.Expr) bool {
		switch part.(type) {
		case *plan.Variable, *plan.LambdaVariable:
			return true
		}
		return false
	})
}

// run is a [function.Lambda].
func (c *closure) run(owners []uint32, params ...*vector.Vector) (result *vector.Vector, err error) {
	err = c.result.ComputeMetered(c.meter, func(*vector.Vector, *vector.Batch) error {
		result, err = c.inBatches(owners, params)
		return err
	}, nil)
	return result, err
}

// inBatches works in pieces that fit the cache.
func (c *closure) inBatches(owners []uint32, params []*vector.Vector) (*vector.Vector, error) {
	c.result.Reset(c.body.nodes[0].expr.Type(), 0)
	for from := 0; from < len(owners); from += vector.BatchRows {
		rows := owners[from:min(from+vector.BatchRows, len(owners))]
		own := c.batch.Columns[:len(c.batch.Columns)-len(c.outer)]
		for i, column := range own {
			column.Slice(params[i], from, len(rows))
		}
		for i, v := range c.outer {
			if column := c.batch.Columns[len(own)+i]; v.Shape == vector.Flat && v.Type.Layout() >= types.LayoutList {
				column.SetDict(v, rows) // an array is not copied for each of its elements
			} else {
				column.Gather(v, rows)
			}
		}
		c.batch.Len = len(rows)
		results, err := c.body.Eval(&c.batch)
		if err != nil {
			return nil, err
		}
		if len(rows) == len(owners) {
			return c.result.Flatten(results[0]), nil
		}
		c.result.Append(results[0])
	}
	return &c.result, nil
}
