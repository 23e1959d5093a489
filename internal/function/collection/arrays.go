package collection

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errSliceStart = sqlerr.Define("INVALID_PARAMETER_VALUE.START", "22023", sqlerr.Runtime,
	"The value of parameter(s) <parameter> in <functionName> is invalid: it counts from 1 or from -1, and cannot be 0.")

// fallible is [strict] for a function that raises its errors in every mode.
func fallible(build func(call *plan.Call) function.Kernel) function.Implementation {
	k := strict(build)
	k.Traits |= plan.Fallible
	return k
}

func arrayFunctions() []function.Scalar {
	return []function.Scalar{
		extreme("array_max", "greatest", "2", 1), extreme("array_min", "least", "1", -1),
		{
			Name: "array_compact", Doc: "Returns an array without its NULLs.",
			Example:  function.Example{SQL: "array_compact(array(1, NULL))", Want: "[1]"},
			Args:     function.Args(function.AnyArray),
			ResultOf: func(b *function.Binding) (*types.Type, error) { return types.Array(b.Args[0].Type().Elem, false), nil },
			Kernel: function.Rearrange(func(values *vector.Vector, elements []uint32) []uint32 {
				return slices.DeleteFunc(elements, func(element uint32) bool { return values.IsNull(int(element)) })
			}),
		},
		{
			Name: "array_position", Doc: "Returns the place of a value in an array, from 1; or 0.",
			Example: function.Example{SQL: "array_position(array(5, 6), 6)", Want: "2"},
			Args:    function.Args(function.Any, function.Any), ResultOf: positionType, Kernel: strict(positionKernel), CodedList: true,
		},
		{
			Name: "array_remove", Doc: "Returns an array without the elements that equal a value.",
			Example: function.Example{SQL: "array_remove(array(1, 2, 1), 1)", Want: "[2]"},
			Args:    function.Args(function.Any, function.Any), Kernel: strict(removeKernel),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				if err := widenArray(b, 1); err != nil {
					return nil, err
				}
				return b.Args[0].Type(), b.CheckOrderable(b.Args[1].Type())
			},
		},
		{
			Name: "slice", Doc: "Returns so many elements of an array, from an index that counts from 1, or from the end if it is negative.",
			Example: function.Example{SQL: "slice(array(1, 2, 3), -2, 1)", Want: "[2]"},
			Args:    function.Args(function.AnyArray, types.Int, types.Int), ResultOf: function.SameAs(0), Kernel: fallible(sliceKernel),
		},
		{
			Name: "flatten", Doc: "Joins an array of arrays into one; NULL if one of them is.",
			Example: function.Example{SQL: "flatten(array(array(1), array(2, 3)))", Want: "[1,2,3]"},
			Args:    function.Args(function.Any), Null: nullIfElement, Kernel: strict(flattenKernel),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				if t := b.Args[0].Type(); t.Kind == types.KindArray && t.Elem.Kind == types.KindArray {
					return t.Elem, nil
				}
				return nil, b.UnexpectedType(0, `"ARRAY" of "ARRAY"`)
			},
		},
		{
			Name: "arrays_zip", Doc: "Returns an array whose nth struct holds the nth element of each array, or NULL past its end.",
			Example: function.Example{SQL: "arrays_zip(array(1), array(2))", Want: `[{"0":1,"1":2}]`},
			Args:    function.Args(function.Repeated(function.AnyArray)), ResultOf: zipType, Kernel: strict(zipKernel),
		},
	}
}

func nullIfElement(b *function.Binding) bool {
	return b.Args[0].Nullable() || b.Args[0].Type().ContainsNull
}

// widenArray is [widenElements] for a function that takes no map.
func widenArray(b *function.Binding, i int) error {
	if t := b.Args[0].Type(); t.Kind == types.KindMap {
		return b.UnexpectedType(0, `"ARRAY"`)
	}
	return widenElements(b, i, coerce.Tightest)
}

func extreme(name, meaning, want string, direction int) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns an array's " + meaning + " element that is not NULL.",
		Example: function.Example{SQL: name + "(array(1, NULL, 2))", Want: want},
		Args:    function.Args(function.AnyArray), Null: function.Nullable,
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			return b.Args[0].Type().Elem, b.CheckOrderable(b.Args[0].Type().Elem)
		},
		Kernel: strict(func(call *plan.Call) function.Kernel {
			compare := key.Comparer(call.Result)
			var w weaver
			var words []int64
			return func(out *vector.Vector, in *vector.Batch) error {
				arrays, values := in.Columns[0], in.Columns[0].Children[0]
				w.reset(1)
				var areIntegers bool
				words, areIntegers = integerWords(words, values)
				for i := range in.Len {
					best := -1
					element, end := bounds(arrays, i)
					if areIntegers && element < end {
						best, element = element+extremeAt(words[element:end], direction), end
					}
					for ; element < end; element++ {
						if !values.IsNull(element) && (best < 0 || direction*compare(values, element, values, best) > 0) {
							best = element
						}
					}
					if best < 0 || arrays.IsNull(i) {
						w.addNulls(1)
					} else {
						w.add(0, best, best+1)
					}
				}
				w.finish(out, call.Result, values)
				return nil
			}
		}),
	}
}

// extremeAt returns the place of the greatest word or, if direction is negative, of the least.
func extremeAt(words []int64, direction int) (at int) {
	flip, best := int64(direction)>>63, int64(math.MinInt64)
	for i, word := range words {
		if word ^= flip; word > best {
			at, best = i, word
		}
	}
	return at
}

func positionType(b *function.Binding) (*types.Type, error) {
	switch b.Args[0].Type().Kind {
	case types.KindArray:
		if err := widenArray(b, 1); err != nil {
			return nil, err
		}
		return types.Long, b.CheckOrderable(b.Args[1].Type())
	case types.KindNull:
		return nil, b.Mismatch(errNullType, "functionName", types.Quote(b.Name))
	}
	return nil, b.UnexpectedType(0, `"ARRAY"`)
}

func positionKernel(call *plan.Call) function.Kernel {
	find := finder(call)
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(types.Long, in.Len)
		places := vector.Values[int64](out)
		return function.EachRow(out, in, plan.ANSI, func(i int) error {
			from, _ := bounds(in.Columns[0], i)
			places[i] = int64(max(find(in, i)-from+1, 0))
			return nil
		})
	}
}

func removeKernel(call *plan.Call) function.Kernel {
	compare := key.Comparer(call.Result.Elem)
	var s spread
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		s.load(in.Columns[0], out)
		s.keep(out, func(element int) bool {
			return compare(s.parts[0], element, in.Columns[1], int(s.owners[element])) != 0
		})
		return nil
	}
}

func sliceKernel(call *plan.Call) function.Kernel {
	var starts, lengths function.Reader[int32]
	var w weaver
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		w.reset(1)
		start, length := starts.Read(in.Columns[1]), lengths.Read(in.Columns[2])
		for i := range in.Len {
			from, to := bounds(in.Columns[0], i)
			switch at, n := int(start.At(i)), int(length.At(i)); {
			case out.IsNull(i):
			case at == 0:
				return errSliceStart.New("parameter", "`start`", "functionName", "`slice`")
			case n < 0:
				return function.ErrNegativeLength.New("parameter", "`length`", "functionName", "`slice`", "length", strconv.Itoa(n))
			case at > 0:
				w.add(0, from+at-1, min(to, from+at-1+n))
			case to+at >= from:
				w.add(0, to+at, min(to, to+at+n))
			}
			w.endRow(out, i)
		}
		w.finish(out.Children[0], call.Result.Elem, in.Columns[0].Children[0])
		return nil
	}
}

// nullWithElements makes a row of out null where that of arrays holds a null.
func nullWithElements(out, arrays *vector.Vector) {
	for i := 0; i < out.Len && arrays.Children[0].Valid != nil; i++ {
		if from, to := bounds(arrays, i); hasNull(arrays.Children[0], from, to) {
			out.SetNull(i)
		}
	}
}

func flattenKernel(call *plan.Call) function.Kernel {
	var w weaver
	return func(out *vector.Vector, in *vector.Batch) error {
		outer, inner := in.Columns[0], in.Columns[0].Children[0]
		startLists(out, call.Result, in.Len, outer)
		nullWithElements(out, outer)
		w.reset(1)
		for i := range in.Len {
			if from, to := bounds(outer, i); from < to && !out.IsNull(i) {
				w.add(0, int(inner.Offsets[from]), int(inner.Offsets[to]))
			}
			w.endRow(out, i)
		}
		w.finish(out.Children[0], call.Result.Elem, inner.Children[0])
		return nil
	}
}

func zipType(b *function.Binding) (*types.Type, error) {
	fields := make([]types.Field, len(b.Args))
	for i, arg := range b.Args {
		name := strconv.Itoa(i)
		if field, ok := arg.(*plan.Field); ok {
			record := field.Input.Type()
			name = cmp.Or(record.Elem, record).Fields[field.Index].Name
		}
		if i < len(b.Names) {
			name = cmp.Or(b.Names[i], name)
		}
		fields[i] = types.Field{Name: name, Type: arg.Type().Elem, Nullable: true}
	}
	return types.Array(types.Struct(fields...), false), nil
}

func zipKernel(call *plan.Call) function.Kernel {
	var z zipper
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		structs := out.Children[0]
		z.zip(out, in.Columns, structs.Children)
		structs.Len = len(z.owners)
		return nil
	}
}
