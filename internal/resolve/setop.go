package resolve

import (
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) setOperation(n *ast.SetOperation) (*relation, error) {
	if c := r.recursionOf(n); c != nil {
		return r.recursiveUnion(n, c)
	}
	left, err := r.relation(leftOperand(n))
	if err != nil {
		return nil, err
	}
	right, err := r.relation(n.Right)
	if err != nil {
		return nil, err
	}
	return r.combine(n, left, right)
}

func (r *resolver) combine(n *ast.SetOperation, left, right *relation) (_ *relation, err error) {
	inputs := []*relation{left, right}
	if n.ByName {
		if left, right, err = r.alignByName(left, right, n.AllowMissing); err != nil {
			return nil, err
		}
	}
	if left, right, err = r.widen(n, left, right); err != nil {
		return nil, err
	}
	if n.Kind == ast.Union {
		return r.union(left, right, n.All)
	}
	if err := checkSetTypes(left.visible); err != nil {
		return nil, err
	}
	combine := r.keepMatching
	if n.All {
		combine = r.countMatching
	}
	result, err := combine(left, right, n.Kind)
	if err != nil {
		return nil, err
	}
	for i, a := range result.visible {
		column := *a.column
		column.Field.Nullable = left.visible[i].column.Nullable() && (n.Kind == ast.Except || right.visible[i].column.Nullable())
		result.visible[i] = a.heldIn(&column)
	}
	return &relation{node: result.node, namespace: result.namespace, inputs: inputs}, nil
}

// leftOperand lets the last UNION of a chain remove the duplicates of them all.
func leftOperand(n *ast.SetOperation) ast.Relation {
	inner, ok := n.Left.(*ast.SetOperation)
	if !ok || n.Kind != ast.Union || n.All || inner.Kind != ast.Union {
		return n.Left
	}
	return keepingDuplicates(inner)
}

func keepingDuplicates(union *ast.SetOperation) *ast.SetOperation {
	all := *union
	if inner, ok := union.Left.(*ast.SetOperation); ok && inner.Kind == ast.Union {
		all.Left = keepingDuplicates(inner)
	}
	all.All = true
	return &all
}

func operatorName(n *ast.SetOperation) string {
	name := [...]string{ast.Union: "UNION", ast.Intersect: "INTERSECT", ast.Except: "EXCEPT"}[n.Kind]
	if n.All && n.Kind != ast.Union {
		name += " ALL"
	}
	return name
}

// widen casts both sides' columns to their common types.
func (r *resolver) widen(n *ast.SetOperation, left, right *relation) (*relation, *relation, error) {
	if len(left.visible) != len(right.visible) {
		return nil, nil, errColumnCount.New("operator", operatorName(n), "firstNumColumns", strconv.Itoa(len(left.visible)),
			"invalidOrdinalNum", "second", "invalidNumColumns", strconv.Itoa(len(right.visible)))
	}
	common := make([]*types.Type, len(left.visible))
	for i := range common {
		a, b := left.visible[i].column.Type(), right.visible[i].column.Type()
		var ok bool
		if common[i], ok = r.commonType(a, b); !ok {
			return nil, nil, errColumnType.New("operator", operatorName(n), "columnOrdinalNumber", function.Ordinal(i),
				"tableOrdinalNumber", "second", "dataType1", types.QuoteType(b), "dataType2", types.QuoteType(a), "hint", "")
		}
	}
	return r.castColumns(left, common), r.castColumns(right, common), nil
}

// commonType is the type of a set operation's column. Structs pair by position
// and take a's field names.
func (r *resolver) commonType(a, b *types.Type) (*types.Type, bool) {
	if wider, ok := coerce.Wider(r.settings(), a, b); ok {
		return wider, true
	}
	renamed := withFieldNames(b, a)
	if !types.EqualIgnoringNulls(a, renamed) {
		return nil, false
	}
	return coerce.Wider(r.settings(), a, renamed)
}

// withFieldNames returns t with the field names of model, as far as their shapes agree.
func withFieldNames(t, model *types.Type) *types.Type {
	if !t.IsNested() || t.Kind != model.Kind || len(t.Fields) != len(model.Fields) {
		return t
	}
	renamed := *t
	if t.Key != nil {
		renamed.Key = withFieldNames(t.Key, model.Key)
	}
	if t.Elem != nil {
		renamed.Elem = withFieldNames(t.Elem, model.Elem)
	}
	renamed.Fields = slices.Clone(t.Fields)
	for i, f := range model.Fields {
		renamed.Fields[i].Name, renamed.Fields[i].Type = f.Name, withFieldNames(t.Fields[i].Type, f.Type)
	}
	return &renamed
}

func (r *resolver) castColumns(rel *relation, to []*types.Type) *relation {
	values := attributeValues(rel.visible)
	for i, v := range values {
		if !types.Equal(v.expr.Type(), to[i]) {
			values[i].expr, values[i].metadata = coerce.To(r.settings(), v.expr, to[i]), ""
		}
	}
	return r.computeValues(rel, values)
}

// computeValues projects values that the resolver made itself.
func (r *resolver) computeValues(input *relation, values []value) *relation {
	return r.compute(input.node, mapped(values, func(v value) *selected { return &selected{value: v} }), nil)
}

func (r *resolver) union(left, right *relation, all bool) (*relation, error) {
	node := &plan.Union{}
	for _, side := range []*relation{left, right} {
		input := r.exact(side)
		if nested, ok := input.(*plan.Union); ok && !r.KeepSteps {
			node.Inputs = append(node.Inputs, nested.Inputs...)
		} else {
			node.Inputs = append(node.Inputs, input)
		}
	}
	visible := make([]*attribute, len(left.visible))
	for i, a := range left.visible {
		field := a.column.Field
		field.Nullable = field.Nullable || right.visible[i].column.Nullable()
		column := r.IDs.New(field)
		node.Output = append(node.Output, column)
		visible[i] = a.heldIn(column)
	}
	result := &relation{node: node, namespace: &namespace{visible: visible}}
	if all {
		return result, nil
	}
	return r.deduplicate(result, visible)
}

// keepMatching is INTERSECT and EXCEPT.
func (r *resolver) keepMatching(left, right *relation, kind ast.SetKind) (*relation, error) {
	join := &plan.Join{Type: plan.SemiJoin, Left: left.node, Right: right.node}
	if kind == ast.Except {
		join.Type = plan.AntiJoin
	}
	var equalities []plan.Expr
	for i, a := range left.visible {
		equalities = append(equalities, &plan.Compare{Op: plan.NotDistinct, Left: a.column, Right: right.visible[i].column})
	}
	join.Condition = plan.Conjoin(equalities)
	return r.deduplicate(left.wrappedIn(join), left.visible)
}

// countMatching is INTERSECT ALL and EXCEPT ALL: it counts each row's copies on
// either side, and repeats it by the lesser count or by their difference.
func (r *resolver) countMatching(left, right *relation, kind ast.SetKind) (*relation, error) {
	tag := func(rel *relation, isLeft, isRight int64) *relation {
		return r.computeValues(rel, append(attributeValues(rel.visible), r.literal(isLeft, types.Long), r.literal(isRight, types.Long)))
	}
	both, err := r.union(tag(left, 1, 0), tag(right, 0, 1), true)
	if err != nil {
		return nil, err
	}
	width := len(left.visible)
	columns := both.node.Columns()
	node := &plan.Aggregate{Input: both.node, Groups: plan.PassThrough(columns[:width])}
	var counts [2]value
	for i, column := range columns[width:] {
		sum, err := r.apply("sum", sqlerr.Span{}, value{expr: column})
		if err != nil {
			return nil, err
		}
		item := r.IDs.Define("copies", sum.expr)
		node.Aggregates, counts[i] = append(node.Aggregates, item), value{expr: item.Column}
	}
	operator := "least"
	if kind == ast.Except {
		operator = "-"
	}
	times, err := r.apply(operator, sqlerr.Span{}, counts[:]...)
	if err != nil {
		return nil, err
	}
	return &relation{node: &plan.Replicate{Input: node, Times: times.expr}, namespace: &namespace{visible: both.visible[:width]}}, nil
}
