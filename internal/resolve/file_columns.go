package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// A scan outputs a column that describes its files only once the query asks for
// it. The column is then passed up through the nodes that are already resolved.

var errManySources = sqlerr.Define("MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION", "42K0E", sqlerr.Analysis,
	"The expression <expr> does not support more than one source. Select it before the join.")

// fileFunctions holds each function's column, and its value for a row from no file.
var fileFunctions = map[string]struct {
	column source.FileColumn
	absent plan.Literal
}{
	"input_file_name":         {source.FileName, plan.Literal{Value: "", Result: types.String}},
	"input_file_block_start":  {source.BlockStart, plan.Literal{Value: int64(-1), Result: types.Long}},
	"input_file_block_length": {source.BlockLength, plan.Literal{Value: int64(-1), Result: types.Long}},
}

// unionFileColumn is the metadata by which a union's added column is found again.
const unionFileColumn = `{"__file_column":true}`

// fileRequest asks for a column of the files below a node.
type fileRequest struct {
	*resolver
	column source.FileColumn
	scan   *plan.Scan // of _metadata; nil for a function
	name   string
	absent plan.Expr
}

func (s *scope) fileFunction(name string, e *ast.Call) (value, error) {
	if len(e.Args) > 0 {
		return value{}, function.ErrArgumentCount.New("functionName", types.Quote(name), "expectedNum", "0", "actualNum", strconv.Itoa(len(e.Args)))
	}
	called := fileFunctions[name]
	request := fileRequest{resolver: s.resolver, column: called.column, name: name + "()", absent: &called.absent}
	v, found := value{expr: request.absent, label: request.name}, false
	for _, input := range s.fileInputs() {
		column, err := request.from(input.node)
		if err != nil {
			return value{}, err
		} else if column != nil && found {
			return value{}, errManySources.New("expr", quoteExpr(request.name))
		} else if column != nil {
			v.expr, found = s.admit(column), true
		}
	}
	return v, refuseModifiers(name, e)
}

func (s *scope) fileInputs() []*relation {
	if s.inAggregate && s.aggregation != nil {
		return []*relation{s.aggregation.input}
	}
	return s.inputs
}

// admit lets aggregate calls read a column that no attribute stands for.
func (s *scope) admit(column *plan.Column) *plan.Column {
	if a := s.aggregation; a != nil && !a.reads(column) {
		a.inputColumns[column.ID] = true
	}
	return column
}

// metadata resolves a name that goes through a table's _metadata column.
func (s *scope) metadata(n *ast.Name) (match, error) {
	if !slices.ContainsFunc(n.Parts, func(part string) bool { return strings.HasSuffix(strings.ToLower(part), "_metadata") }) {
		return match{}, nil
	}
	var all []*attribute
	requests, tops := map[*attribute]fileRequest{}, map[*attribute]plan.Node{}
	for _, input := range s.fileInputs() {
		visitScans(input, nil, n.Plan, func(scan *plan.Scan, qualifier []string) {
			if table, ok := scan.Table.(source.FileTable); ok {
				a := newAttribute(&plan.Column{Field: table.FileColumns()[source.Metadata]})
				a.qualifier, all = qualifier, append(all, a)
				requests[a], tops[a] = fileRequest{resolver: s.resolver, column: source.Metadata, scan: scan}, input.node
			}
		})
	}
	m, err := s.findAmong(n.Parts, func(name string) []*attribute { return s.filterByName(all, name) })
	if !m.found() {
		return m, err
	}
	column, err := requests[m.attribute].from(tops[m.attribute])
	if column == nil {
		return match{}, err
	}
	m.attribute = m.heldIn(s.admit(column))
	return m, nil
}

// visitScans finds the scans within a relation, or within the given DataFrame there.
func visitScans(rel *relation, qualifier []string, within *ast.PlanID, visit func(*plan.Scan, []string)) {
	if within != nil && rel.is(*within) {
		within = nil
	}
	if qualifier == nil {
		qualifier = rel.qualifier
	}
	if scan, ok := rel.node.(*plan.Scan); ok && len(rel.inputs) == 0 && within == nil {
		visit(scan, qualifier)
	}
	if _, union := rel.node.(*plan.Union); !union {
		for _, input := range rel.inputs {
			visitScans(input, qualifier, within, visit)
		}
	}
}

// from makes a node output the column. It returns nil if the node's rows have
// lost their files, as they do for Spark's functions in any shuffle.
func (f fileRequest) from(node plan.Node) (*plan.Column, error) {
	switch n := node.(type) {
	case *plan.Scan:
		return f.fromScan(n), nil
	case *plan.Project:
		column, err := f.from(n.Input)
		if column == nil {
			return nil, err
		}
		return passThrough([]*plan.Project{n})(column)
	case *plan.Join:
		return f.fromJoin(n)
	case *plan.Union:
		return f.fromUnion(n)
	case *plan.SharedScan:
		if f.scan == nil {
			return nil, sqlerr.NotImplemented("%s outside the common table expression that reads the files", f.name)
		}
	case *plan.Filter, *plan.Observe, *plan.Limit, *plan.Replicate, *plan.Unnest, *plan.Sort, *plan.Repartition, *plan.Window:
		if f.scan != nil || !shuffles(n) {
			return f.from(plan.Inputs(n)[0])
		}
	}
	return nil, nil
}

func shuffles(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Sort:
		return !n.WithinPartitions
	case *plan.Repartition:
		return !n.Coalesce
	case *plan.Window:
		return true
	}
	return false
}

func (f fileRequest) fromScan(n *plan.Scan) *plan.Column {
	table, ok := n.Table.(source.FileTable)
	if !ok || f.scan != nil && f.scan != n {
		return nil
	}
	position := len(table.Schema()) + int(f.column)
	if !slices.Contains(n.Positions, position) {
		n.Output, n.Positions = append(n.Output, f.IDs.New(table.FileColumns()[f.column])), append(n.Positions, position)
	}
	return n.Output[slices.Index(n.Positions, position)]
}

func (f fileRequest) fromJoin(n *plan.Join) (*plan.Column, error) {
	left, err := f.from(n.Left)
	if err != nil {
		return nil, err
	}
	found, err := f.from(n.Right)
	switch {
	case err != nil:
		return nil, err
	case left != nil && found != nil:
		return nil, errManySources.New("expr", quoteExpr(f.name))
	case left != nil:
		found = left
	}
	for _, column := range n.Columns() {
		// Spark shuffles a side that may be missing.
		if found != nil && column.ID == found.ID && (f.scan != nil || !column.Nullable()) {
			return column, nil
		}
	}
	return nil, nil
}

func (f fileRequest) fromUnion(n *plan.Union) (*plan.Column, error) {
	if f.scan != nil {
		return nil, nil
	}
	field := types.Field{Name: f.name, Type: f.absent.Type(), Metadata: unionFileColumn}
	if at := slices.IndexFunc(n.Output, func(c *plan.Column) bool { return c.Field == field }); at >= 0 {
		return n.Output[at], nil
	}
	inputs, found := make([]plan.Node, len(n.Inputs)), false
	for i, input := range n.Inputs {
		items, item := plan.PassThrough(input.Columns()), plan.Item{Column: f.IDs.New(field), Expr: f.absent}
		column, err := f.from(input)
		if err != nil {
			return nil, err
		} else if column != nil {
			item.Expr, found = column, true
		}
		inputs[i] = &plan.Project{Input: input, Items: append(items, item)}
	}
	if !found {
		return nil, nil
	}
	n.Inputs, n.Output = inputs, append(slices.Clip(n.Output), f.IDs.New(field))
	return n.Output[len(n.Output)-1], nil
}
