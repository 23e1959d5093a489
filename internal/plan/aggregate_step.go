package plan

import "slices"

// AggregateStep is the part of an [Aggregate]'s work that a node does.
type AggregateStep uint8

// The steps.
const (
	WholeAggregate   AggregateStep = iota
	PartialAggregate               // outputs State in place of the calls' results
	FinalAggregate                 // merges its input's State, and evaluates no call's arguments
)

func (s AggregateStep) String() string {
	return [...]string{"Aggregate", "Partial aggregate", "Final aggregate"}[s]
}

// Columns returns the groups, and then the calls' results or partial states.
func (n *Aggregate) Columns() []*Column {
	if n.Step == PartialAggregate {
		return append(ItemColumns(n.Groups), n.State...)
	}
	return ItemColumns(slices.Concat(n.Groups, n.Aggregates))
}
