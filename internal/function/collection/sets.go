package collection

import (
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errArrayTypes = function.Mismatch("BINARY_ARRAY_DIFF_TYPES",
	"<functionName> takes two of <arrayType> with one type of element, but they are [<leftType>, <rightType>].")

func setFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name: "array_distinct", Doc: "Returns an array without its repeated elements.",
			Example: function.Example{SQL: "array_distinct(array(2, 1, 2))", Want: "[2,1]"},
			Args:    function.Args(function.AnyArray),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				return b.Args[0].Type(), b.CheckOrderable(b.Args[0].Type().Elem)
			},
			Kernel: strict(func(call *plan.Call) function.Kernel { return setKernel(call, false) }),
		},
		setOperation("array_union", "either array", "[1,2,3]", func(a, b bool) bool { return a || b }, unionKernel),
		setOperation("array_intersect", "both arrays", "[2]", func(a, b bool) bool { return a && b },
			func(call *plan.Call) function.Kernel { return setKernel(call, true) }),
		setOperation("array_except", "just the first array", "[1]", func(a, _ bool) bool { return a },
			func(call *plan.Call) function.Kernel { return setKernel(call, false) }),
		{
			Name: "arrays_overlap", Doc: "Returns whether two arrays share a value; NULL if they do not, but neither is empty and one has a NULL.",
			Example:  function.Example{SQL: "arrays_overlap(array(1, 2), array(2, 3))", Want: "true"},
			Args:     function.Args(function.Any, function.Any),
			ResultOf: func(b *function.Binding) (*types.Type, error) { return types.Boolean, matchArrays(b) },
			Null: func(b *function.Binding) bool {
				return function.NullIfArgument(b) || b.Args[0].Type().ContainsNull || b.Args[1].Type().ContainsNull
			},
			Kernel: strict(overlapKernel),
		},
	}
}

func setOperation(name, where, want string, containsNull func(a, b bool) bool, kernel func(*plan.Call) function.Kernel) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the distinct elements that are in " + where + ".",
		Example: function.Example{SQL: name + "(array(1, 2), array(2, 3))", Want: want},
		Args:    function.Args(function.Any, function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if err := matchArrays(b); err != nil {
				return nil, err
			}
			left, right := b.Args[0].Type(), b.Args[1].Type()
			return types.Array(left.Elem, containsNull(left.ContainsNull, right.ContainsNull)), nil
		},
		Kernel: strict(kernel),
	}
}

// matchArrays brings the elements of two arrays to one type, which has an order.
func matchArrays(b *function.Binding) error {
	left, right := b.Args[0].Type(), b.Args[1].Type()
	common, ok := types.Null, left.Kind == types.KindArray && right.Kind == types.KindArray
	if ok {
		common, ok = coerce.WiderWithoutStrings(withoutANSI(b), left.Elem, right.Elem)
	}
	if !ok {
		return b.Mismatch(errArrayTypes, "functionName", types.Quote(b.Name), "arrayType", `"ARRAY"`,
			"leftType", types.QuoteType(left), "rightType", types.QuoteType(right))
	}
	for i, arg := range b.Args {
		b.Args[i] = coerce.To(b.Settings, arg, types.Array(common, arg.Type().ContainsNull))
	}
	return b.CheckOrderable(common)
}

// comparison finds which elements of each row's first array are in its second, if it has one.
type comparison struct {
	*numbering
	sides    [2]spread
	ids      [2][]uint32
	inSecond []bool // by number
}

func (c *comparison) load(live *vector.Vector, lists []*vector.Vector) {
	for i, side := range lists {
		c.sides[i].load(side, live)
	}
	c.inSecond = filled(c.inSecond, c.number(c.ids[:len(lists)], c.sides[:len(lists)]), false)
	for _, id := range c.ids[1] {
		c.inSecond[id] = true
	}
}

// setKernel keeps the distinct elements of the first array that are, or are not, in the second.
func setKernel(call *plan.Call, shared bool) function.Kernel {
	c := comparison{numbering: newNumbering(call.Result.Elem)}
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		c.load(out, in.Columns)
		c.sides[0].keep(out, func(element int) bool {
			mark := &c.inSecond[c.ids[0][element]]
			passes := *mark == shared
			*mark = !shared // so that no repeat passes
			return passes
		})
		if kept := out.Children[0]; kept.Shape == vector.Flat {
			withoutNegativeZeros(kept)
		}
		return nil
	}
}

func unionKernel(call *plan.Call) function.Kernel {
	concatenate, distinct := concatenation(call), setKernel(call, false)
	all := vector.Batch{Columns: []*vector.Vector{new(vector.Vector)}}
	return func(out *vector.Vector, in *vector.Batch) error {
		if err := concatenate(all.Columns[0], in); err != nil {
			return err
		}
		all.Len = in.Len
		return distinct(out, &all)
	}
}

func overlapKernel(call *plan.Call) function.Kernel {
	c := comparison{numbering: newNumbering(call.Args[0].Type().Elem)}
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, types.Boolean, in.Len, in.Columns...)
		c.load(out, in.Columns)
		found, left, right := vector.Values[bool](out), &c.sides[0], &c.sides[1]
		clear(found)
		for element, id := range c.ids[0] {
			if c.inSecond[id] && !left.parts[0].IsNull(element) {
				found[left.owners[element]] = true
			}
		}
		for i := range found {
			a, aEnd, b, bEnd := int(left.offsets[i]), int(left.offsets[i+1]), int(right.offsets[i]), int(right.offsets[i+1])
			if !found[i] && a < aEnd && b < bEnd && (hasNull(left.parts[0], a, aEnd) || hasNull(right.parts[0], b, bEnd)) {
				out.SetNull(i)
			}
		}
		return nil
	}
}
