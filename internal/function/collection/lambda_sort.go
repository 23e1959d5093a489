package collection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errComparatorType = function.Mismatch("UNEXPECTED_RETURN_TYPE", "The <functionName> must return <expectedType>, but it returns <actualType>.")
	errComparatorNull = sqlerr.Define("COMPARATOR_RETURNS_NULL", "22004", sqlerr.Runtime,
		"The comparator returned NULL for <firstValue> and <secondValue>. It must return a negative number, 0 or a positive one.")
)

// defaultComparator is how Spark names the order of array_sort, with _ for a parameter.
const defaultComparator = "lambdafunction((IF(((_ IS NULL) AND (_ IS NULL)), 0, (IF((_ IS NULL), 1, (IF((_ IS NULL), -1, " +
	"(IF((_ < _), -1, (IF((_ > _), 1, 0)))))))))), _, _)"

func arraySort() function.Scalar {
	return function.Scalar{
		Name: "array_sort", Doc: "Sorts an array, with NULL last; or by a lambda that is negative if its first element comes before its second.",
		Example:     function.Example{SQL: "array_sort(array(1, 3, 2), (a, b) -> b - a)", Want: "[3,2,1]"},
		Args:        function.Args(function.Any, function.Optional(function.Any)),
		HigherOrder: &function.HigherOrder{First: 1, Kernel: sortKernel},
		Traits:      plan.Strict | plan.Fallible,
		Null:        func(b *function.Binding) bool { return b.Args[0].Nullable() },
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			t := b.Args[0].Type()
			if len(b.Args) == 1 {
				b.Labels = append(b.Labels, strings.ReplaceAll(defaultComparator, "_", "namedlambdavariable()"))
			}
			if err := requireKind(b, types.KindArray, 1); err != nil {
				return nil, err
			}
			if len(b.Args) == 1 {
				return t, b.CheckOrderable(t.Elem)
			}
			lambda, err := b.BindLambda(1, t.Parts()[0], t.Parts()[0])
			if err == nil && lambda.Type().Kind != types.KindInt {
				err = b.Mismatch(errComparatorType, "functionName", "`lambdafunction`",
					"expectedType", `"INT"`, "actualType", types.QuoteType(lambda.Type()))
			}
			return t, err
		},
	}
}

func sortKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	if len(lambdas) == 1 {
		return (&sorter{call: call, compare: lambdas[0]}).compute
	}
	compare := key.Comparer(call.Result.Elem)
	kernel, _ := sortingIntegers(function.Rearrange(func(values *vector.Vector, elements []uint32) []uint32 {
		slices.SortFunc(elements, func(a, b uint32) int {
			order := compare(values, int(a), values, int(b))
			if values.Valid != nil && values.IsNull(int(a)) != values.IsNull(int(b)) {
				return -order
			}
			return cmp.Or(order, cmp.Compare(a, b))
		})
		return elements
	}), false).New(call)
	return kernel
}

// blockSize is the most elements that are sorted by insertion. Up to it, the
// comparisons are Java's, so even a lambda that is no true order gives Spark's result.
const blockSize = 31

// sorter sorts all rows in step: each call of the lambda answers one question of
// every block that is being sorted, or of every pair of runs that is being merged.
type sorter struct {
	spread
	call    *plan.Call
	compare function.Lambda

	order, spare []uint32
	insertions   []insertion
	merges       []merge
	asking       []uint32
	picks        [2][]uint32
	operands     [2]vector.Vector
}

// task is part of a sort, which asks whether one element comes before another.
type task[T any] interface {
	*T
	question() (first, second uint32)
	answer(before bool) (done bool)
}

func (s *sorter) compute(out *vector.Vector, in *vector.Batch) error {
	startLists(out, s.call.Result, in.Len, in.Columns[0])
	s.load(in.Columns[0], out)
	s.order, s.insertions = append(s.order[:0], vector.Identity(len(s.owners))...), s.insertions[:0]
	s.eachRun(blockSize, func(from, to int) {
		if to-from > 1 && s.call.Result.Elem.Kind != types.KindNull {
			s.insertions = append(s.insertions, insertion{block: s.order[from:to], sorted: 1})
		}
	})
	err := runTasks(s, s.insertions)
	for width := blockSize; err == nil && s.call.Result.Elem.Kind != types.KindNull; width *= 2 {
		s.spare, s.merges = append(s.spare[:0], s.order...), s.merges[:0]
		s.eachRun(2*width, func(from, to int) {
			if middle := from + width; middle < to {
				s.merges = append(s.merges, merge{s.spare[from:middle], s.spare[middle:to], s.order[from:to]})
			}
		})
		if len(s.merges) == 0 {
			break
		}
		err = runTasks(s, s.merges)
	}
	out.Offsets = s.offsets
	out.Children[0].Gather(s.parts[0], s.order)
	return err
}

// eachRun cuts each row's elements into runs of up to width.
func (s *sorter) eachRun(width int, visit func(from, to int)) {
	for i, end := range s.offsets[1:] {
		for from := int(s.offsets[i]); from < int(end); from += width {
			visit(from, min(from+width, int(end)))
		}
	}
}

func runTasks[T any, P task[T]](s *sorter, tasks []T) error {
	for len(tasks) > 0 {
		s.asking, s.picks[0], s.picks[1] = s.asking[:0], s.picks[0][:0], s.picks[1][:0]
		for i := range tasks {
			a, b := P(&tasks[i]).question()
			s.asking, s.picks[0], s.picks[1] = append(s.asking, s.owners[a]), append(s.picks[0], a), append(s.picks[1], b)
		}
		for i := range s.operands {
			s.operands[i].Gather(s.parts[0], s.picks[i])
		}
		answers, err := s.compare(s.asking, &s.operands[0], &s.operands[1])
		if err != nil {
			return err
		}
		open := tasks[:0]
		for i, order := range vector.Values[int32](answers)[:len(tasks)] {
			if answers.IsNull(i) {
				text := cast.Printer(s.call.Result.Elem, cast.StyleCast, s.call.Settings)
				return errComparatorNull.New("firstValue", string(text(nil, &s.operands[0], i)), "secondValue", string(text(nil, &s.operands[1], i)))
			}
			if !P(&tasks[i]).answer(order < 0) {
				open = append(open, tasks[i])
			}
		}
		tasks = open
	}
	return nil
}

// insertion takes a block's leading run, ascending or descending, and puts each
// later element in its place by binary search.
type insertion struct {
	block                 []uint32
	sorted, low, high     int
	descending, searching bool
}

func (n *insertion) question() (first, second uint32) {
	if n.searching {
		return n.block[n.sorted], n.block[(n.low+n.high)/2]
	}
	return n.block[n.sorted], n.block[n.sorted-1]
}

func (n *insertion) answer(before bool) (done bool) {
	if !n.searching {
		if n.sorted == 1 {
			n.descending = before
		}
		if before == n.descending {
			if n.sorted++; n.sorted < len(n.block) {
				return false
			}
		}
		if n.searching = true; n.descending {
			slices.Reverse(n.block[:n.sorted])
		}
	} else {
		if middle := (n.low + n.high) / 2; before {
			n.high = middle
		} else {
			n.low = middle + 1
		}
		if n.low < n.high {
			return false
		}
		element := n.block[n.sorted]
		copy(n.block[n.low+1:], n.block[n.low:n.sorted])
		n.block[n.low] = element
		n.sorted++
	}
	n.low, n.high = 0, n.sorted
	return n.sorted == len(n.block)
}

// merge joins two sorted runs.
type merge struct{ left, right, into []uint32 }

func (m *merge) question() (first, second uint32) { return m.right[0], m.left[0] }

func (m *merge) answer(before bool) (done bool) {
	from := &m.left
	if before {
		from = &m.right
	}
	m.into[0] = (*from)[0]
	if m.into, *from = m.into[1:], (*from)[1:]; len(*from) > 0 {
		return false
	}
	copy(m.into, m.left)
	copy(m.into, m.right)
	return true
}
