package cast

import (
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// nested converts each child. A child must not fail on what lies under a null
// row, or outside a slice, so it is not shown those values.
func (c conversion) nested() step {
	sources, targets := c.from.Parts(), c.to.Parts()
	steps := make([]step, len(sources))
	live, results := make([]vector.Vector, len(sources)), make([]*vector.Vector, len(sources))
	for i := range sources {
		steps[i], results[i] = conversion{sources[i].Type, targets[i].Type, c.mode, c.settings}.step(), new(vector.Vector)
	}
	var elements liveElements
	return func(out, in *vector.Vector) error {
		_ = c.alias(out, in)
		out.Children = results
		compacted := c.from.Kind != types.KindStruct && elements.find(in)
		if compacted {
			out.Offsets = elements.offsets
		}
		for i, child := range in.Children {
			if compacted {
				live[i].Gather(child, elements.rows)
			} else if live[i].Alias(child); c.from.Kind == types.KindStruct {
				live[i].AddNulls(in)
			}
			if err := steps[i](results[i], &live[i]); err != nil {
				return err
			}
		}
		if c.from.Kind == types.KindMap {
			dropNullKeys(out)
		}
		return nil
	}
}

// liveElements is the elements of a list's rows that are not null.
type liveElements struct {
	rows    []uint32
	offsets []int32
}

// find reports false, and does nothing, if every element is live.
func (e *liveElements) find(list *vector.Vector) bool {
	if list.Valid == nil && list.Offsets[0] == 0 && int(list.Offsets[list.Len]) == list.Children[0].Len {
		return false
	}
	e.rows, e.offsets = e.rows[:0], append(e.offsets[:0], 0)
	for row := range list.Len {
		for i := list.Offsets[row]; i < list.Offsets[row+1] && !list.IsNull(row); i++ {
			e.rows = append(e.rows, uint32(i))
		}
		e.offsets = append(e.offsets, int32(len(e.rows)))
	}
	return true
}

// dropNullKeys makes a map null if TRY_CAST could not convert one of its keys.
func dropNullKeys(maps *vector.Vector) {
	keys := maps.Children[0]
	for row := 0; row < maps.Len && keys.MayHaveNulls(); row++ {
		for i := maps.Offsets[row]; i < maps.Offsets[row+1]; i++ {
			if keys.IsNull(int(i)) {
				maps.SetNull(row)
			}
		}
	}
}
