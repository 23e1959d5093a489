package eval

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// fuseExtractions makes the calls of get_json_object on one column share one
// reading of each text. Each becomes a field of a call that follows all their paths.
func fuseExtractions(exprs []plan.Expr) []plan.Expr {
	var fused map[plan.ColumnID]*plan.Call
	for _, e := range exprs {
		plan.Any(e, func(e plan.Expr) bool {
			column, path := extraction(e)
			if column == nil {
				return false
			}
			if fused == nil {
				fused = map[plan.ColumnID]*plan.Call{}
			}
			if fused[column.ID] == nil {
				fused[column.ID] = &plan.Call{Name: "get_json_objects", Args: []plan.Expr{column}, Settings: e.(*plan.Call).Settings}
			}
			if call := fused[column.ID]; placeOf(path, call) < 0 {
				call.Args = append(call.Args, path)
			}
			return false
		})
	}
	if fused == nil {
		return exprs
	}
	for _, call := range fused {
		call.Result = types.Struct(slices.Repeat([]types.Field{{Type: types.String, Nullable: true}}, len(call.Args)-1)...)
	}
	rewritten := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		rewritten[i] = plan.Rewrite(e, func(e plan.Expr) plan.Expr {
			column, path := extraction(e)
			if column == nil || len(fused[column.ID].Args) == 2 {
				return e
			}
			return &plan.Field{Input: fused[column.ID], Index: placeOf(path, fused[column.ID]), Result: types.String, Null: true}
		})
	}
	return rewritten
}

// extraction returns the arguments of a get_json_object of a column and a literal, or else nils.
func extraction(e plan.Expr) (*plan.Column, plan.Expr) {
	call, ok := e.(*plan.Call)
	if !ok || call.Name != "get_json_object" || call.UDF != nil || !types.Equal(call.Result, types.String) {
		return nil, nil
	}
	if path, ok := call.Args[1].(*plan.Literal); ok && path.Value != nil {
		column, _ := call.Args[0].(*plan.Column)
		return column, path
	}
	return nil, nil
}

func placeOf(path plan.Expr, fused *plan.Call) int {
	return slices.IndexFunc(fused.Args[1:], func(other plan.Expr) bool { return plan.SameExpr(path, other) })
}
