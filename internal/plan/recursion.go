package plan

import (
	"fmt"
	"slices"
)

type (
	// Recursion outputs Anchor's rows, and then runs Step over the last round's rows
	// until a round has none. Both give Output by position.
	Recursion struct {
		Loop         int
		Anchor, Step Node
		Output       []*Column
		// It is an error to pass MostLevels rounds or reach MostRows, unless they are negative.
		MostLevels, MostRows int64
		// Enough, if positive, is how many rows end the loop early.
		Enough int64
	}

	// LastRound reads the rows that the nearest [Recursion] of this Loop made last.
	LastRound struct {
		Loop   int
		Output []*Column
	}
)

func (n *Recursion) Columns() []*Column { return n.Output }
func (n *LastRound) Columns() []*Column { return n.Output }

// RoundReaders returns a test of whether a plan's rows depend on the last round of a loop.
func RoundReaders(loop int) (reads func(Node) bool) {
	known := map[Node]bool{}
	reads = func(n Node) bool {
		switch n := n.(type) {
		case *LastRound:
			return n.Loop == loop
		case *Recursion:
			if n.Loop == loop {
				return false
			}
		}
		if _, ok := known[n]; !ok {
			known[n] = slices.ContainsFunc(Inputs(n), reads) || slices.ContainsFunc(Subplans(n), reads)
		}
		return known[n]
	}
	return reads
}

func (p *printer) recursion(n *Recursion) string {
	if n.Enough > 0 {
		return fmt.Sprintf("Recursion %s until %d rows", p.columns(n.Output), n.Enough)
	}
	return "Recursion " + p.columns(n.Output)
}
