package function

import (
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Accumulator computes one aggregate call for many groups, numbered from 0, on
// one goroutine. Its partial state is ordinary vectors, so that it can move
// between workers, to disk, or to another process.
//
// Arguments and states may have any shape, and are borrowed. Output vectors are
// flat, and borrowed until the accumulator's next call.
type Accumulator interface {
	// Grow adds empty groups until there are n.
	Grow(n int)
	// Reset drops every group, and keeps the memory.
	Reset()
	// Update adds rows of arguments to their groups, in order.
	Update(groups *Groups, args []*vector.Vector) error
	// Merge adds rows of partial state, which come after what the groups have seen.
	Merge(groups *Groups, state []*vector.Vector) error
	// StateTypes describes the vectors of the partial state.
	StateTypes() []*types.Type
	// State writes the partial state of the n groups that start at from.
	State(from, n int, out []*vector.Vector)
	// Result writes their final values.
	Result(from, n int, out *vector.Vector) error
	// Size returns the bytes held, in constant time.
	Size() int64
}

// Streamer is an accumulator whose state holds its groups' values, but which needs
// far less memory if they come in order. Instead of merging states that are too
// large, a caller unpacks them all, sorts that, adds it, and takes the results.
type Streamer interface {
	Accumulator
	// ValueType is the type of the values that Unpack returns.
	ValueType() *types.Type
	// Unpack returns the values in rows of partial state, borrowed, as rows of a
	// group (INT), a value, and how many times it counts (BIGINT).
	Unpack(groups *Groups, state []*vector.Vector) *vector.Batch
	// AddSorted takes the next such rows, flat, in order of group and value.
	AddSorted(*vector.Batch)
}

// Lister is an accumulator that keeps every element of its state, which is one array.
type Lister interface {
	// Expect makes room for so many elements in all, so that growing wastes none.
	Expect(elements int)
}
