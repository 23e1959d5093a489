package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Explain prints a plan as an indented tree, followed by its shared subplans and
// subqueries. annotate, if not nil, gives a remark for the end of a node's line.
func Explain(node Node, annotate func(Node) string) string {
	p := printer{annotate: annotate}
	p.tree(node, 0)
	for i := 0; i < len(p.subplans); i++ { // printing one may discover others
		p.lines = append(p.lines, "", p.subplans[i].title+":")
		p.tree(p.subplans[i].query, 1)
	}
	return strings.Join(p.lines, "\n") + "\n"
}

// printer accumulates the text of one plan.
type printer struct {
	lines    []string
	annotate func(Node) string
	subplans []subplan
	abridged *abridged // nil unless it prints an outline
	labels   map[ColumnID]string
	bearers  map[string]int // how many columns have each name
}

// subplan is a tree that is printed after the main one.
type subplan struct {
	title string
	query Node
}

// refer returns the title under which query is printed later.
func (p *printer) refer(kind string, query Node) string {
	if p.abridged != nil {
		p.abridged.referred = append(p.abridged.referred, query)
	}
	i := slices.IndexFunc(p.subplans, func(s subplan) bool { return s.query == query })
	if i < 0 {
		i = len(p.subplans)
		p.subplans = append(p.subplans, subplan{fmt.Sprintf("%s $%d", kind, i+1), query})
	}
	return p.subplans[i].title
}

// tree describes n after its inputs, so that a column is labelled where it is defined.
func (p *printer) tree(n Node, depth int) {
	line := len(p.lines)
	p.lines = append(p.lines, "")
	for _, input := range Inputs(n) {
		p.tree(input, depth+1)
	}
	text := p.node(n)
	if p.annotate != nil {
		if remark := p.annotate(n); remark != "" {
			text += "  -- " + remark
		}
	}
	p.lines[line] = strings.Repeat("  ", depth) + text
}

func (p *printer) node(n Node) string {
	switch n := n.(type) {
	case *Scan:
		return "Scan " + n.Table.Name() + " " + p.columns(n.Output) + p.narrowed(n) + p.clause("where", Conjoin(n.Filters))
	case *Values:
		return "Values " + p.columns(n.Output) + " " + p.rows(n.Rows)
	case *Range:
		return fmt.Sprintf("Range %s from %d to %d step %d", p.columns(n.Columns()), n.Start, n.End, n.Step)
	case *SharedScan:
		return "Read " + p.refer(strings.TrimSpace("shared "+n.Shared.Name), n.Shared.Query) + " " + p.columns(n.Output)
	case *Project:
		return "Project " + p.items(n.Items)
	case *Filter:
		return "Filter " + p.expr(n.Condition)
	case *Join:
		return p.join(n)
	case *Aggregate:
		if len(n.Groups) == 0 {
			return n.Step.String() + " " + p.items(n.Aggregates)
		}
		return n.Step.String() + " " + p.items(n.Aggregates) + " by " + p.items(n.Groups)
	case *Observe:
		return "Observe " + n.Name + " " + p.items(n.Aggregates)
	case *Expand:
		return "Expand " + p.columns(n.Output) + " " + p.rows(n.Rows)
	case *Replicate:
		return "Replicate " + p.expr(n.Times) + " times"
	case *Sort:
		return p.sort(n)
	case *Window:
		return p.window(n)
	case *Unnest:
		return p.unnest(n)
	case *Apply:
		return p.apply(n)
	case *Limit:
		return limitText(n)
	case *Recursion:
		return p.recursion(n)
	case *LastRound:
		return "Last round " + p.columns(n.Output)
	case *Union:
		return "Union " + p.columns(n.Output)
	case *Repartition:
		if n.Coalesce {
			return fmt.Sprintf("Coalesce into %d", n.Partitions)
		}
		if len(n.Range) > 0 {
			return fmt.Sprintf("Repartition into %d by ranges of %s", n.Partitions, list(n.Range, p.sortKey))
		}
		return fmt.Sprintf("Repartition into %d", n.Partitions) + p.clause("by", n.Hash)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.")
}

func (p *printer) join(n *Join) string {
	text := n.Type.String() + " join"
	if n.Lateral {
		text += " lateral"
	}
	if len(n.Keys) > 0 {
		text += " on " + list(n.Keys, func(key JoinKey) string {
			if key.NullSafe {
				return p.expr(&Compare{NotDistinct, key.Left, key.Right})
			}
			return p.expr(&Compare{Equal, key.Left, key.Right})
		})
	}
	text += p.clause("where", n.Condition)
	if n.Mark != nil {
		text += " marking " + p.expr(n.Mark) + p.clause("if", n.Test)
	}
	return text
}

func (p *printer) sort(n *Sort) string {
	text := "Sort"
	if n.Top > 0 {
		text = fmt.Sprintf("Top %d", n.Top)
	}
	if n.WithinPartitions {
		text += " within partitions"
	}
	return text + " by " + list(n.Keys, p.sortKey)
}

func (p *printer) sortKey(key SortKey) string {
	text := p.expr(key.Expr)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.Descending && key.NullsFirst:
		text += " NULLS FIRST"
	case !key.Descending && !key.NullsFirst:
		text += " NULLS LAST"
	}
	return text
}

func limitText(n *Limit) string {
	text := fmt.Sprintf("Limit %d", n.Count)
	if n.Count < 0 {
		text = "Limit all"
	}
	if n.FromEnd {
		text += " from the end"
	}
	if n.Offset > 0 {
		text += fmt.Sprintf(" offset %d", n.Offset)
	}
	return text
}

func (p *printer) clause(keyword string, e Expr) string {
	if e == nil {
		return ""
	}
	return " " + keyword + " " + p.expr(e)
}

func (p *printer) narrowed(n *Scan) (text string) {
	for _, column := range n.Output {
		if n.Narrowed && column.Type().IsNested() {
			text += " " + p.column(column) + ":" + column.Type().String()
		}
	}
	if text == "" {
		return ""
	}
	return " reading" + text
}

func (p *printer) columns(columns []*Column) string { return "[" + list(columns, p.column) + "]" }

func (p *printer) items(items []Item) string {
	return "[" + list(items, func(item Item) string {
		if column, ok := item.Expr.(*Column); ok && column.ID == item.Column.ID {
			if label := p.column(column); strings.Split(label, "#")[0] != item.Column.Name && label != item.Column.Name {
				return label + " AS " + item.Column.Name
			}
			return p.column(column)
		}
		name, value := p.column(item.Column), p.expr(item.Expr)
		if name == value {
			return value
		}
		return value + " AS " + name
	}) + "]"
}

// rows prints a few rows, and counts many.
func (p *printer) rows(rows [][]Expr) string {
	const mostShown = 8
	if len(rows) == 0 || len(rows) > mostShown {
		return fmt.Sprintf("%d rows", len(rows))
	}
	return list(rows, func(row []Expr) string { return "(" + list(row, p.expr) + ")" })
}

func list[T any](items []T, text func(T) string) string { return joinTexts(items, text, ", ") }

func joinTexts[T any](items []T, text func(T) string, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}
