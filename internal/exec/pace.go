package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	pacedElements = 64 << 10 // so many stay in a core's cache
	paceSample    = 16
)

// pace cuts f's batches short if exprs would make long sequences of them, so that
// the arrays are used while they are in the cache, and take little memory.
func (q *query) pace(f *flow, exprs []plan.Expr) {
	q.startSlowly(f, exprs)
	var outline *plan.Call
	if !slices.ContainsFunc(exprs, func(e plan.Expr) bool {
		return plan.Any(e, func(e plan.Expr) bool {
			outline, _ = q.Functions.Series(e)
			// Only the length of a sequence of integers is always quick to tell.
			return outline != nil && e.Type().Elem.IsIntegral() && !plan.IsVolatile(e) && !plan.Any(e, func(e plan.Expr) bool {
				_, bound := e.(*plan.LambdaVariable)
				return bound
			})
		})
	}) {
		return
	}
	compiler := q.compiler(f.columns)
	f.stream(f.columns, func(_ *worker, next push) (push, error) {
		measure, err := compiler.Projection([]plan.Expr{outline})
		var part vector.Batch
		return func(b *vector.Batch) error {
			if b.Len <= paceSample {
				return next(b)
			}
			part.Slice(b, 0, paceSample)
			outlines, err := measure.Eval(&part)
			if err != nil { // exprs raise it, if they reach that row
				return next(b)
			}
			step := max(1, pacedElements*paceSample/max(1, totalLength(outlines[0], paceSample)))
			if step >= b.Len {
				return next(b)
			}
			for from := 0; from < b.Len && err == nil; from += step {
				part.Slice(b, from, min(step, b.Len-from))
				err = next(&part)
			}
			return err
		}, err
	})
}

func totalLength(outlines *vector.Vector, rows int) (total int) {
	for row := range rows {
		if stored, at := outlines.Locate(row); !stored.IsNull(at) {
			total += int(vector.Values[int32](stored.Children[0])[at])
		}
	}
	return total
}
