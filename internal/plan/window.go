package plan

import (
	"fmt"
	"slices"
)

// Window adds a column for each of Calls. The rows of each partition come out
// sorted by Order, and ties keep their input order.
type Window struct {
	Input     Node
	Partition []Expr
	Order     []SortKey
	Calls     []WindowCall

	// If Top is positive, a filter above drops each row that has so many before it
	// in its partition, or with DenseTop so many distinct values. The window may too.
	Top      int
	DenseTop bool
}

// WindowCall gives Column by applying an aggregate or a window function to each
// row's frame. Call is not Distinct and has no Filter.
type WindowCall struct {
	Column *Column
	Call   *AggregateCall
	Frame  Frame
}

// Frame is the rows of its partition that a row's call sees. The zero Frame is
// the row alone.
type Frame struct {
	Range        bool
	Lower, Upper FrameBound
}

// FrameBound is one end of a frame, which includes it.
type FrameBound struct {
	Unbounded bool
	// Rows is how far after the current row the end of a ROWS frame lies.
	Rows int64
	// Value is the value of the one order key at the end of a RANGE frame. If it
	// is nil, the frame ends with the current row's peers.
	Value Expr
}

// Columns returns the input's columns, then those of the calls.
func (n *Window) Columns() []*Column {
	columns := slices.Grow(slices.Clip(n.Input.Columns()), len(n.Calls))
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

// SortsLike reports whether n and other have the same partitions and order.
func (n *Window) SortsLike(other *Window) bool {
	return slices.EqualFunc(n.Partition, other.Partition, SameExpr) &&
		slices.EqualFunc(n.Order, other.Order, func(a, b SortKey) bool {
			return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && SameExpr(a.Expr, b.Expr)
		})
}

// window maps the calls' arguments, and not the calls themselves.
func (m *exprMapper) window(n *Window) *Window {
	calls, _ := mapSlice(n.Calls, func(c WindowCall) WindowCall {
		c.Call = MapArgs(c.Call, m.one).(*AggregateCall)
		c.Frame.Lower.Value, c.Frame.Upper.Value = m.one(c.Frame.Lower.Value), m.one(c.Frame.Upper.Value)
		return c
	})
	return Edit(n, func(n *Window) { n.Partition, n.Order, n.Calls = m.list(n.Partition), m.sortKeys(n.Order), calls })
}

func (p *printer) window(n *Window) string {
	text := "Window [" + list(n.Calls, func(c WindowCall) string {
		return p.expr(c.Call) + p.frame(c.Frame) + " AS " + p.column(c.Column)
	}) + "]"
	if len(n.Partition) > 0 {
		text += " within [" + list(n.Partition, p.expr) + "]"
	}
	if len(n.Order) > 0 {
		text += " by " + list(n.Order, p.sortKey)
	}
	if n.Top > 0 {
		text += fmt.Sprint(" top ", n.Top)
	}
	return text
}

func (p *printer) frame(f Frame) string {
	bound := func(b FrameBound, unbounded string) string {
		switch {
		case b.Unbounded:
			return unbounded
		case b.Value != nil:
			return p.operand(b.Value)
		case f.Range:
			return "peers"
		}
		return fmt.Sprintf("row %+d", b.Rows)
	}
	if f == (Frame{}) {
		return ""
	}
	return " from " + bound(f.Lower, "first") + " to " + bound(f.Upper, "last")
}
