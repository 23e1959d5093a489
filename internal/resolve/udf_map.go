package resolve

import (
	"cmp"
	"context"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

var errCogroupKeys = analysis("COGROUP_KEYS_MISMATCH", "42K09", "Cogroup keys must have the same number and types: <left> and <right>.")

// mappedSide is a resolved [ast.MappedSide].
type mappedSide struct {
	node plan.Node
	keys []plan.Expr
	row  plan.Expr
}

func (r *resolver) mapRows(n *ast.MapRows) (*relation, error) {
	sides := make([]mappedSide, len(n.Sides))
	for i, side := range n.Sides {
		var err error
		if sides[i], err = r.mappedSide(side); err != nil {
			return nil, err
		}
	}
	node, keys, rows := sides[0].node, sides[0].keys, []plan.Expr{sides[0].row}
	if n.UDF.Form != udf.GroupMap {
		return leaf(r.replaceRows(node, n.UDF, rows...)), nil
	}
	if len(sides) > 1 {
		union, err := r.cogroup(sides[0], sides[1])
		if err != nil {
			return nil, err
		}
		columns := mapped(union.Output, func(c *plan.Column) plan.Expr { return c })
		node, keys, rows = union, columns[:len(keys)], columns[len(keys):]
	}
	node, marker, err := r.inGroups(node, keys, nil)
	if err != nil {
		return nil, err
	}
	key, err := r.rowOf(mapped(keys, func(e plan.Expr) value { return value{expr: e} }))
	return leaf(r.replaceRows(node, n.UDF, append([]plan.Expr{marker, key}, rows...)...)), err
}

func (r *resolver) mappedSide(side ast.MappedSide) (mappedSide, error) {
	input, err := r.relation(side.Input)
	if err != nil {
		return mappedSide{}, err
	}
	s := r.scopeOver(input, otherClause)
	keys, err := s.values(side.Keys)
	if err != nil {
		return mappedSide{}, err
	}
	for _, key := range keys {
		if !coerce.Orderable(key.expr.Type()) {
			return mappedSide{}, errGroupByType.New("sqlExpr", quoteExpr(key.label), "dataType", types.QuoteType(key.expr.Type()))
		}
	}
	row, err := r.rowOf(mapped(input.visible, func(a *attribute) value { return columnValue(a, a.name()) }))
	return mappedSide{input.node, mapped(keys, value.expression), row}, cmp.Or(err, s.refuseAggregates())
}

// cogroup returns the rows of both sides: the keys, then a struct for each side.
func (r *resolver) cogroup(left, right mappedSide) (*plan.Union, error) {
	if len(left.keys) != len(right.keys) {
		return nil, errCogroupKeys.New("left", strconv.Itoa(len(left.keys)), "right", strconv.Itoa(len(right.keys)))
	}
	projects := []*plan.Project{{Input: left.node}, {Input: right.node}}
	union := &plan.Union{Inputs: []plan.Node{projects[0], projects[1]}}
	add := func(t *types.Type, exprs ...plan.Expr) {
		union.Output = append(union.Output, r.IDs.New(types.Field{Name: "side", Type: t, Nullable: true}))
		for i, e := range exprs {
			projects[i].Items = append(projects[i].Items, r.IDs.Define("side", coerce.To(r.settings(), e, t)))
		}
	}
	for i, key := range left.keys {
		t, ok := coerce.Wider(r.settings(), key.Type(), right.keys[i].Type())
		if !ok {
			return nil, errCogroupKeys.New("left", types.QuoteType(key.Type()), "right", types.QuoteType(right.keys[i].Type()))
		}
		add(t, key, right.keys[i])
	}
	add(left.row.Type(), left.row, plan.Null(left.row.Type()))
	add(right.row.Type(), plan.Null(right.row.Type()), right.row)
	return union, nil
}

// replaceRows applies a UDF whose rows stand in place of its input's.
func (r *resolver) replaceRows(input plan.Node, d *udf.Definition, args ...plan.Expr) plan.Node {
	call := udf.Call{Definition: d}
	for i := range args {
		call.Columns = append(call.Columns, i)
	}
	return &plan.Apply{Input: input, Args: args, Calls: []udf.Call{call}, Output: mapped(d.Result.Fields, r.IDs.New)}
}

// MapRows resolves a query, and passes each of its partitions through the UDF that
// choose returns for the type of its rows.
func MapRows(ctx context.Context, rel ast.Relation, env *Env, choose func(row *types.Type) (*udf.Definition, error)) (plan.Node, error) {
	r := newResolver(ctx, env)
	side, err := r.mappedSide(ast.MappedSide{Input: rel})
	if err != nil {
		return nil, err
	}
	d, err := choose(side.row.Type())
	if err != nil {
		return nil, err
	}
	return r.replaceRows(side.node, d, side.row), nil
}
