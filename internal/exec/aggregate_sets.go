package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// groupingSets is an aggregate over an Expand, with tables for each of the Expand's rows.
// Those have only the keys that are not constant there, so they are narrower, and
// find groups by dictionary codes and small integers as any other aggregate does.
type groupingSets struct {
	tag  int // the input column that tells the rows apart
	sets []groupingSet
}

type groupingSet struct {
	*aggregation
	tag       *plan.Literal
	constants []*plan.Literal // for each of the whole aggregate's keys; nil where the set groups by it
}

// findSets returns nil unless a's input is a large Expand whose rows share no group.
func (a *aggregation) findSets(node plan.Node, input *flow) *groupingSets {
	const mostSets, leastPart = 32, 4 << 20
	expand, ok := node.(*plan.Expand)
	if !ok || input.rows <= int64(a.morselRows()) || len(expand.Rows) > mostSets || a.part/int64(len(expand.Rows)) < leastPart ||
		!slices.Equal(input.columns, expand.Output) {
		return nil
	}
	at := make([]int, len(a.keys))
	for k, e := range a.keys {
		column, _ := e.(*plan.Column)
		at[k] = slices.IndexFunc(expand.Output, func(c *plan.Column) bool { return column != nil && c.ID == column.ID })
	}
	tagKey := slices.IndexFunc(at, func(c int) bool { return c >= 0 && tellsApart(expand.Rows, c) })
	if tagKey < 0 {
		return nil
	}
	g := &groupingSets{tag: at[tagKey]}
	for _, row := range expand.Rows {
		own := *a
		own.keys, own.part, own.spilled = nil, a.part/int64(len(expand.Rows)), new(hashFile)
		set := groupingSet{&own, row[g.tag].(*plan.Literal), make([]*plan.Literal, len(at))}
		for k, c := range at {
			if c >= 0 && isLiteral(row[c]) && (k == tagKey || row[c].(*plan.Literal).Value == nil) {
				set.constants[k] = row[c].(*plan.Literal)
			} else {
				own.keys = append(own.keys, a.keys[k])
			}
		}
		if own.keys == nil { // no input must still give no row
			own.keys, set.constants[tagKey] = a.keys[tagKey:tagKey+1], nil
		}
		own.keyTypes = typesOf(own.keys)
		g.sets = append(g.sets, set)
	}
	return g
}

// tellsApart reports whether each of rows has an integer of its own in column c.
func tellsApart(rows [][]plan.Expr, c int) bool {
	seen := map[any]bool{nil: true}
	for _, row := range rows {
		literal, ok := row[c].(*plan.Literal)
		if !ok || !literal.Result.IsIntegral() || seen[literal.Value] {
			return false
		}
		seen[literal.Value] = true
	}
	return true
}

// setsSink is one worker's sink for each set.
type setsSink struct {
	*groupingSets
	sinks []*aggregateSink
}

func (s setsSink) push(w *worker, b *vector.Batch) error {
	tag := b.Columns[s.tag].Value(0)
	return s.sinks[slices.IndexFunc(s.sets, func(set groupingSet) bool { return set.tag.Value == tag })].push(w, b)
}

// run returns the groups of one set after another.
func (g *groupingSets) run(w *worker, input *flow, output []*plan.Column) (*flow, error) {
	workers, err := drain(w, input, func() (s setsSink, err error) {
		s = setsSink{g, make([]*aggregateSink, len(g.sets))}
		for i := 0; i < len(g.sets) && err == nil; i++ {
			s.sinks[i], err = g.sets[i].newSink()
		}
		return s, err
	})
	if err != nil {
		return nil, err
	}
	all := new(flow)
	for i, set := range g.sets {
		var sinks []*aggregateSink
		for _, s := range workers {
			sinks = append(sinks, s.sinks[i])
		}
		f, err := set.combine(w, sinks)
		if err != nil {
			return nil, err
		}
		f.stream(output, set.addConstants)
		all.phases, all.accounts = append(all.phases, f.phases...), append(all.accounts, f.accounts...)
		all.rows, all.serial = all.rows+f.rows, all.serial || f.serial
	}
	return all, nil
}

func (set groupingSet) addConstants(_ *worker, next push) (push, error) {
	constants := make([]*vector.Vector, len(set.constants))
	for k, literal := range set.constants {
		if literal != nil {
			constants[k] = vector.NewConst(literal.Result, literal.Value, 0)
		}
	}
	var out vector.Batch
	return func(b *vector.Batch) error {
		out.Columns, out.Len = append(out.Columns[:0], b.Columns...), b.Len
		for k, constant := range constants {
			if constant != nil {
				constant.Repeat(b.Len)
				out.Columns = slices.Insert(out.Columns, k, constant)
			}
		}
		return next(&out)
	}, nil
}
