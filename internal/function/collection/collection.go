// Package collection holds the functions of arrays, maps and structs.
package collection

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(structOf, namedStruct, arrayOf, mapOf, subscript, get, elementAt, tryElementAt,
		size, arraySize, arrayContains, mapContainsKey, mapKeys, mapValues, sortArray, arrayJoin)
	r.AddScalars(arrayFunctions()...)
	r.AddScalars(insertFunctions()...)
	r.AddScalars(setFunctions()...)
	r.AddScalars(mapFunctions()...)
	r.AddScalars(arrayLambdaFunctions()...)
	r.AddScalars(mapLambdaFunctions()...)
	r.AddScalars(aggregateFunction(), arraySort(), shuffle())
}

var arrayOrMap = function.Uncast(function.OneOf(function.AnyArray, function.AnyMap))

// bounds returns where row i of an array or map lies in its children.
func bounds(v *vector.Vector, i int) (from, to int) {
	v, i = v.Locate(i)
	return int(v.Offsets[i]), int(v.Offsets[i+1])
}

// children returns the elements, or the keys and values, that [bounds] points into.
func children(v *vector.Vector) []*vector.Vector {
	v, _ = v.Locate(0)
	return v.Children
}

// strict implements a function that is null where an argument is.
func strict(build func(call *plan.Call) function.Kernel) function.Implementation {
	return function.Implementation{Traits: plan.Strict, New: func(call *plan.Call) (function.Kernel, error) { return build(call), nil }}
}

var size = function.Scalar{
	Name:    "size",
	Aliases: []string{"cardinality"},
	Doc:     "Returns the number of elements of an array or map. That of NULL is NULL in ANSI mode, and otherwise -1.",
	Example: function.Example{SQL: "size(array(1, 2))", Want: "2"},
	Args:    function.Args(arrayOrMap),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		list := b.Args[0]
		var err error
		if list.Type().Kind == types.KindMap {
			if list, err = b.Call("map_keys", list); err != nil {
				return nil, err
			}
		}
		count, err := b.Call("array_size", list)
		if b.Settings.ANSI || b.Settings.NullSizeOfNull {
			return count, err
		}
		return &plan.Coalesce{Args: []plan.Expr{count, &plan.Literal{Value: int32(-1), Result: types.Int}}}, err
	},
}

var arraySize = function.Scalar{
	Name:    "array_size",
	Doc:     "Returns the number of elements of an array.",
	Example: function.Example{SQL: "array_size(array(1, 2))", Want: "2"},
	Args:    function.Args(function.AnyArray),
	Result:  types.Int,
	Kernel: strict(func(*plan.Call) function.Kernel {
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(types.Int, in.Len)
			function.AddNulls(out, in)
			sizes := vector.Values[int32](out)
			for i := range sizes {
				from, to := bounds(in.Columns[0], i)
				sizes[i] = int32(to - from)
			}
			return nil
		}
	}),
}

var (
	mapKeys   = mapPart("map_keys", "keys", "[1]", 0)
	mapValues = mapPart("map_values", "values", "[2]", 1)
)

func mapPart(name, meaning, want string, part int) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Returns an array of a map's " + meaning + ".",
		Example: function.Example{SQL: name + "(map(1, 2))", Want: want},
		Args:    function.Args(function.AnyMap),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			return types.Array(b.Args[0].Type().Parts()[part].Type, true), nil
		},
		Kernel: strict(func(call *plan.Call) function.Kernel {
			return func(out *vector.Vector, in *vector.Batch) error {
				out.Alias(in.Columns[0])
				out.Type, out.Children, out.ID = call.Result, out.Children[part:part+1], 0
				return nil
			}
		}),
	}
}

var sortArray = function.Scalar{
	Name:    "sort_array",
	Doc:     "Sorts an array, with NULL first; or, if the second argument is false, in reverse.",
	Example: function.Example{SQL: "sort_array(array(2, NULL, 1))", Want: "[null,1,2]"},
	Args:    function.Args(function.Uncast(function.AnyArray), function.Foldable(function.Uncast(function.Default(types.Boolean, true)))),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		return b.Args[0].Type(), b.CheckOrderable(b.Args[0].Type())
	},
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		compare, direction := key.Comparer(call.Result.Elem), -1
		if ascending, _ := function.Literal[bool](call.Args, 1); ascending {
			direction = 1
		}
		return sortingIntegers(function.Rearrange(func(values *vector.Vector, elements []uint32) []uint32 {
			slices.SortFunc(elements, func(a, b uint32) int {
				return cmp.Or(direction*compare(values, int(a), values, int(b)), cmp.Compare(a, b))
			})
			return elements
		}), direction < 0), nil
	}),
}

var arrayJoin = function.Scalar{
	Name:    "array_join",
	Doc:     "Joins an array's elements with a separator. It skips NULL, unless given a text for it.",
	Example: function.Example{SQL: "array_join(array('a', NULL, 'b'), '-', '?')", Want: "a-?-b"},
	Args:    function.Args(types.Array(types.String, true), function.Uncast(types.String), function.Optional(function.Uncast(types.String))),
	Result:  types.String,
	Kernel: strict(func(*plan.Call) function.Kernel {
		var joined []byte
		textAt := func(v *vector.Vector, i int) []byte {
			v, i = v.Locate(i)
			return v.Bytes(i)
		}
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(types.String, in.Len)
			texts := in.Columns[0].Children[0]
			return function.EachRow(out, in, plan.ANSI, func(i int) error {
				var pending []byte
				joined = joined[:0]
				for element, end := bounds(in.Columns[0], i); element < end; element++ {
					text := texts.Bytes(element)
					if texts.IsNull(element) {
						if len(in.Columns) == 2 {
							continue
						}
						text = textAt(in.Columns[2], i)
					}
					out.ExpectValue(len(joined) + len(pending) + len(text))
					joined, pending = append(append(joined, pending...), text...), textAt(in.Columns[1], i)
				}
				out.SetBytes(i, joined)
				return nil
			})
		}
	}),
}
