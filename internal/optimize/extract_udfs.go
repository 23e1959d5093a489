package optimize

import (
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

var errUDFInJoin = sqlerr.Define("UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE", "0A000", sqlerr.Analysis,
	"A Python UDF cannot read both sides of a <joinType> JOIN. For an inner join, use a WHERE clause.")

// extractUDFs moves each call of a UDF into an operator. As in
// Spark, the call then sees every row, whatever CASE or AND it stood in; but a
// filter's other conditions go first.
func (o *optimizer) extractUDFs(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		columns := n.Columns
		extracted := o.scalarUDFs(n)
		switch inner := extracted.(type) {
		case *plan.Aggregate:
			extracted = o.aggregateUDFs(inner)
		case *plan.Window:
			extracted = o.windowUDFs(inner)
		}
		if extracted == n {
			return n
		}
		return withColumns(extracted, columns())
	})
}

func callsUDF(e plan.Expr) bool { return plan.Any(e, plan.IsUDFCall) }

// scalarUDFs returns n's rows, perhaps with further columns.
func (o *optimizer) scalarUDFs(n plan.Node) plan.Node {
	if !anyExpr(n, callsUDF) {
		return n
	}
	switch n := n.(type) {
	case *plan.Scan:
		late, early := partition(n.Filters, callsUDF)
		return o.scalarUDFs(newFilter(plan.Edit(n, func(n *plan.Scan) { n.Filters = early }), late))
	case *plan.Filter:
		late, early := partition(plan.Conjuncts(n.Condition), func(e plan.Expr) bool { return callsUDF(e) || plan.IsVolatile(e) })
		return o.applyBelow(newFilter(newFilter(n.Input, early), late))
	case *plan.Values:
		return &plan.Union{Output: n.Output, Inputs: mapped(n.Rows, func(row []plan.Expr) plan.Node {
			return o.scalarUDFs(&plan.Project{Input: &plan.Values{Rows: [][]plan.Expr{nil}}, Items: zipItems(o.fresh(n.Output), row)})
		})}
	case *plan.Join:
		return o.joinUDFs(n)
	}
	return o.applyBelow(n)
}

func (o *optimizer) joinUDFs(n *plan.Join) plan.Node {
	n = o.applyBelow(n).(*plan.Join)
	if !anyExpr(n, callsUDF) {
		return n
	}
	if n.Type != plan.InnerJoin {
		o.fail(errUDFInJoin.New("joinType", n.Type.String()))
		return n
	}
	late, early := partition(plan.Conjuncts(n.Condition), callsUDF)
	return o.applyBelow(newFilter(plan.Edit(n, func(n *plan.Join) { n.Condition = plan.Conjoin(early) }), late))
}

// applyBelow computes n's calls over the inputs that have their arguments,
// innermost first. Scalar calls that do not depend on each other share a worker.
func (o *optimizer) applyBelow(n plan.Node) plan.Node {
	for side := 0; side < len(plan.Inputs(n)); {
		input := plan.Inputs(n)[side]
		available := columnSet(input)
		apply := &plan.Apply{Input: input}
		var done []plan.Item
		var replace func(plan.Expr) plan.Expr
		replace = func(e plan.Expr) plan.Expr {
			if !plan.IsUDFCall(e) || slices.ContainsFunc(plan.Args(e), callsUDF) {
				return plan.MapArgs(e, replace)
			}
			call := e.(*plan.Call)
			if at := slices.IndexFunc(done, func(item plan.Item) bool { return plan.SameExpr(item.Expr, e) }); at >= 0 {
				return done[at].Column
			}
			if !available.Covers(e) || len(done) > 0 && (call.UDF.Form != udf.Scalar || apply.Form() != udf.Scalar) {
				return e
			}
			item := o.IDs.Define(call.Name, e)
			done = append(done, item)
			addCall(apply, call.UDF, call.Args, item.Column)
			return item.Column
		}
		if n = plan.MapExprs(n, replace); len(done) == 0 {
			side++
		} else if join, ok := n.(*plan.Join); !ok {
			n = withInput(n, apply)
		} else {
			n = plan.Edit(join, func(n *plan.Join) { *[]*plan.Node{&n.Left, &n.Right}[side] = apply })
		}
	}
	return n
}

func addCall(apply *plan.Apply, d *udf.Definition, args []plan.Expr, output *plan.Column) *plan.Apply {
	call := udf.Call{Definition: d}
	for _, arg := range args {
		at := slices.IndexFunc(apply.Args, func(e plan.Expr) bool { return plan.SameExpr(e, arg) })
		if at < 0 {
			at, apply.Args = len(apply.Args), append(apply.Args, arg)
		}
		call.Columns = append(call.Columns, at)
	}
	apply.Calls, apply.Output = append(apply.Calls, call), append(apply.Output, output)
	return apply
}

// aggregateUDFs collects each group's arguments, for a UDF above.
func (o *optimizer) aggregateUDFs(n *plan.Aggregate) plan.Node {
	custom, aggregates := partition(n.Aggregates, func(item plan.Item) bool { return aggregateCall(item).UDF != nil })
	if len(custom) == 0 {
		return n
	}
	grouped := &plan.Aggregate{Input: n.Input, Groups: n.Groups, Aggregates: aggregates}
	var above plan.Node = grouped
	for _, item := range custom {
		call := aggregateCall(item)
		var fields []plan.Expr
		for i, arg := range call.Args {
			fields = append(fields, &plan.Literal{Value: "_" + strconv.Itoa(i), Result: types.String}, arg)
		}
		collect, ok := o.call("collect_list", o.call("named_struct", fields...)).(*plan.AggregateCall)
		if !ok {
			return n
		}
		collect.Filter = call.Filter
		above = addCall(&plan.Apply{Input: above}, call.UDF, []plan.Expr{o.intern(&grouped.Aggregates, "rows", collect)}, item.Column)
	}
	return above
}

// windowUDFs has the window find each row's frame, for a UDF above.
func (o *optimizer) windowUDFs(n *plan.Window) plan.Node {
	custom, calls := partition(n.Calls, func(c plan.WindowCall) bool { return c.Call.UDF != nil })
	if len(custom) == 0 {
		return n
	}
	window := plan.Edit(n, func(n *plan.Window) { n.Calls = calls })
	add := func(name string, frame plan.Frame) plan.Expr {
		call := o.call(name).(*plan.AggregateCall) // with no argument, it cannot fail to bind
		column := o.IDs.Define(name, call).Column
		window.Calls = append(window.Calls, plan.WindowCall{Column: column, Call: call, Frame: frame})
		return column
	}
	marker := add("row_number", plan.Frame{})
	var above plan.Node = window
	for _, c := range custom {
		args := append([]plan.Expr{marker, add("frame_ends", c.Frame)}, c.Call.Args...)
		above = addCall(&plan.Apply{Input: above}, c.Call.UDF.As(udf.Window, c.Call.Result), args, c.Column)
	}
	return above
}
