package plan

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Step is one node of a plan's [Outline].
type Step struct {
	Node   Node
	Name   string   // such as "Scan" or "Inner join"
	Detail string   // the rest of its line in [Explain], abridged
	Inputs []int    // the steps that it reads: its inputs, then its shared subplans and subqueries
	Places []string // where the user's code made its expressions
}

// Outline lists each node of a plan once, after those that it reads. Its text
// leaves out long literals and the ends of large expressions, so it is cheap to keep.
func Outline(root Node) []Step {
	var steps []Step
	positions := map[Node]int{}
	p := printer{abridged: new(abridged)}
	var visit func(Node) int
	visit = func(n Node) int {
		if position, seen := positions[n]; seen {
			return position
		}
		step := Step{Node: n}
		for _, input := range Inputs(n) {
			step.Inputs = append(step.Inputs, visit(input))
		}
		*p.abridged = abridged{}
		step.Name, step.Detail = splitName(n, p.node(n))
		step.Places = p.abridged.places
		for _, query := range p.abridged.referred {
			step.Inputs = append(step.Inputs, visit(query))
		}
		positions[n], steps = len(steps), append(steps, step)
		return len(steps) - 1
	}
	visit(root)
	return steps
}

func splitName(n Node, line string) (name, detail string) {
	name, _, _ = strings.Cut(line, " ")
	switch n := n.(type) {
	case *Join:
		name = n.Type.String() + " join"
	case *LastRound:
		name = "Last round"
	}
	return name, strings.TrimPrefix(line[len(name):], " ")
}

// abridged is what a printer has met in one node of an outline.
type abridged struct {
	terms    int
	places   []string
	referred []Node
}

// omits reports whether e is left out, and notes where it was made.
func (a *abridged) omits(e Expr) bool {
	const mostTerms, longestLiteral = 200, 200
	switch e := e.(type) {
	case *Subquery:
		return false
	case *Literal:
		if text, ok := e.Value.(string); ok && len(text) > longestLiteral || e.Value != nil && e.Result.IsNested() {
			return true
		}
	case *Call:
		a.note(e.Span)
	case *Cast:
		a.note(e.Span)
	case *AggregateCall:
		a.note(e.Span)
	}
	a.terms++
	return a.terms > mostTerms
}

func (a *abridged) note(span sqlerr.Span) {
	const mostPlaces = 4
	if span.Call != nil && len(a.places) < mostPlaces && !slices.Contains(a.places, span.Call.Place) {
		a.places = append(a.places, span.Call.Place)
	}
}
