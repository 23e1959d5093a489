package window

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func rowsSoFar(*plan.AggregateCall) plan.Frame {
	return plan.Frame{Lower: plan.FrameBound{Unbounded: true}}
}

var rowNumber = function.Window{
	Name:     "row_number",
	Doc:      "Returns the row's position in its partition, from 1.",
	Example:  example("row_number()", "[1,2,3,4]"),
	Result:   types.Int,
	Null:     function.NotNull,
	Frame:    rowsSoFar,
	InPieces: true,
	Kernel: byPartition(func(_ *plan.AggregateCall, numbers []int32, before, _ int32) {
		for i := range numbers {
			numbers[i] = before + int32(i+1)
		}
	}),
}

var ntile = function.Window{
	Name:     "ntile",
	Doc:      "Cuts the partition into n buckets, of which the first may have one row more, and returns the row's bucket, from 1.",
	Example:  example("ntile(3)", "[1,1,2,3]"),
	Args:     function.Args(function.Optional(function.Any)),
	ResultOf: ntileType,
	Null:     function.NotNull,
	Frame:    rowsSoFar,
	InPieces: true,
	Kernel: byPartition(func(call *plan.AggregateCall, buckets []int32, before, all int32) {
		n, _ := function.Literal[int32](call.Args, 0)
		size, larger := all/n, all%n
		for i := range buckets {
			if row := before + int32(i); int64(row) < int64(larger)*(int64(size)+1) {
				buckets[i] = row/(size+1) + 1
			} else {
				buckets[i] = (row-larger)/size + 1
			}
		}
	}),
}

func ntileType(b *function.Binding) (*types.Type, error) {
	if len(b.Args) == 0 {
		b.Args, b.Labels = []plan.Expr{&plan.Literal{Value: int32(1), Result: types.Int}}, []string{"1"}
	}
	_, err := b.PositiveInt(0, "buckets")
	return types.Int, err
}

func byPartition(fill func(call *plan.AggregateCall, values []int32, before, all int32)) function.WindowKernel {
	return func(out *vector.Vector, call *plan.AggregateCall, rows function.WindowRows, _ []*vector.Vector) {
		out.Reset(types.Int, rows.Len())
		values, starts, outside := vector.Values[int32](out), rows.Partitions(), rows.Outside()
		for p, end := range starts[1:] {
			fill(call, values[starts[p]:end], int32(outside.RowsBefore), int32(outside.RowsBefore+end-starts[p]+outside.RowsAfter))
		}
	}
}

// peers is a run of rows that tie.
type peers struct {
	index         uint32 // among its partition's runs
	from, to, all uint32 // rows of its partition
}

func byPeers[T int32 | float64](value func(peers) T) function.WindowKernel {
	return func(out *vector.Vector, call *plan.AggregateCall, rows function.WindowRows, _ []*vector.Vector) {
		out.Reset(call.Result, rows.Len())
		values, starts, runs := vector.Values[T](out), rows.Partitions(), rows.Peers()
		outside := rows.Outside()
		for p, end := range starts[1:] {
			shift := outside.RowsBefore - starts[p]
			for index := outside.PeersBefore; runs[0] < end; index, runs = index+1, runs[1:] {
				run := peers{index, runs[0] + shift, runs[1] + shift, end + shift + outside.RowsAfter}
				if runs[0] == 0 {
					run.from -= outside.TiedBefore
				}
				if runs[1] == end {
					run.to += outside.TiedAfter
				}
				x := value(run)
				for i := runs[0]; i < runs[1]; i++ {
					values[i] = x
				}
			}
		}
	}
}

var (
	rank = ranking("rank", "Returns one more than the number of rows that sort before the row.", "[1,2,2,4]",
		types.Int, byPeers(func(p peers) int32 { return int32(p.from + 1) }))
	denseRank = ranking("dense_rank", "Returns one more than the number of distinct values that sort before the row.", "[1,2,2,3]",
		types.Int, byPeers(func(p peers) int32 { return int32(p.index + 1) }))
	percentRank = ranking("percent_rank", "Returns the share of the partition's other rows that sort before the row.",
		"[0.0,0.3333333333333333,0.3333333333333333,1.0]",
		types.Double, byPeers(func(p peers) float64 { return float64(p.from) / float64(max(p.all-1, 1)) }))
)

// ranking declares a function that, as in Spark, takes any arguments and ignores them.
func ranking(name, doc, want string, result *types.Type, kernel function.WindowKernel) function.Window {
	return function.Window{
		Name:    name,
		Doc:     doc,
		Example: example(name+"()", want),
		Args:    function.Args(function.Repeated(function.Any)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			b.Args, b.Labels = nil, nil
			return result, nil
		},
		Null:       function.NotNull,
		Label:      function.Named(strings.ToUpper(name)),
		Frame:      rowsSoFar,
		ReadsPeers: true,
		InPieces:   true,
		Kernel:     kernel,
	}
}

var cumeDist = function.Window{
	Name:    "cume_dist",
	Doc:     "Returns the share of the partition's rows that do not sort after the row.",
	Example: example("cume_dist()", "[0.25,0.75,0.75,1.0]"),
	Result:  types.Double,
	Null:    function.NotNull,
	Frame: func(*plan.AggregateCall) plan.Frame {
		return plan.Frame{Range: true, Lower: plan.FrameBound{Unbounded: true}}
	},
	InPieces: true,
	Kernel:   byPeers(func(p peers) float64 { return float64(p.to) / float64(p.all) }),
}
