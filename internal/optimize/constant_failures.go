package optimize

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// raiseConstantFailures fails a query of files whose select list holds a constant
// that cannot be computed, as Spark does even if there is no row. Constants under
// a condition still wait for a row to reach them.
func (o *optimizer) raiseConstantFailures(root plan.Node) plan.Node {
	project, ok := root.(*plan.Project)
	if ok && plan.AnyNode(root, scansFiles) {
		for _, item := range project.Items {
			o.err = cmp.Or(o.err, o.constantFailure(item.Expr))
		}
	}
	return root
}

func scansFiles(n plan.Node) bool {
	scan, ok := n.(*plan.Scan)
	if ok {
		_, ok = scan.Table.(source.FileTable)
	}
	return ok
}

func (o *optimizer) constantFailure(e plan.Expr) (err error) {
	switch e := e.(type) {
	case *plan.Cast:
		if isLiteral(e.Input) {
			_, _, err = o.Call.Fold(e)
		}
	case *plan.Call:
		// raise_error, which has the type of NULL, is not folded.
		if all(e.Args, isLiteral) && isDeterministic(e) && !e.Traits.Has(plan.Bulky) && e.Result.Kind != types.KindNull {
			_, _, err = o.Call.Fold(e)
		}
	case *plan.Compare, *plan.Not, *plan.IsNull:
	default:
		return nil
	}
	for _, arg := range plan.Args(e) {
		err = cmp.Or(err, o.constantFailure(arg))
	}
	return err
}
