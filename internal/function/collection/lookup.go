package collection

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errElementIndex = sqlerr.Define("INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "22003", sqlerr.ArrayIndexOutOfBounds,
		"The index <indexValue> is out of bounds. The array has <arraySize> elements. Use `try_element_at` to get NULL instead.")

	errNullType  = function.Mismatch("NULL_TYPE", "Null typed values cannot be used as arguments of <functionName>.")
	errArrayType = function.Mismatch("ARRAY_FUNCTION_DIFF_TYPES",
		"<functionName> takes an <dataType> and a value of its elements' type, but they are [<leftType>, <rightType>].")
	errMapType = function.Mismatch("MAP_FUNCTION_DIFF_TYPES",
		"<functionName> takes a <dataType> and a value of its keys' type, but they are [<leftType>, <rightType>].")
)

var subscript = function.Scalar{
	Name:    "[]",
	Doc:     "Returns an array's element at an index from 0, or a map's value for a key.",
	Example: function.Example{SQL: "array(1, 2)[1]", Want: "2"},
	Args:    function.Args(arrayOrMap, function.Any),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if t := b.Args[0].Type(); t.Kind == types.KindMap {
			return t.Elem, coerceSubscript(b, t.Key)
		}
		return indexedType(b)
	},
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		if b.Args[0].Type().Kind == types.KindMap {
			b.Mode = plan.Try // a missing key is no error
		}
		return nil, nil
	},
	Null:      func(b *function.Binding) bool { return elementIsNullable(b, false) },
	Kernel:    function.PerCallFallible(func(call *plan.Call) (function.Implementation, error) { return lookup(call, fromZero), nil }),
	CodedList: true,
	Label:     func(b *function.Binding) string { return b.Labels[0] + "[" + b.Labels[1] + "]" },
}

var get = function.Scalar{
	Name:      "get",
	Doc:       "Returns an array's element at an index from 0, or NULL if there is none.",
	Example:   function.Example{SQL: "get(array(1, 2), 2)", Want: "NULL"},
	Args:      function.Args(function.Any, types.Int),
	ResultOf:  indexedType,
	Failure:   function.Try,
	Null:      subscript.Null,
	Kernel:    subscript.Kernel,
	CodedList: true,
}

func indexedType(b *function.Binding) (*types.Type, error) {
	if b.Args[0].Type().Kind != types.KindArray {
		return nil, b.UnexpectedType(0, `"ARRAY"`)
	}
	if !b.Args[1].Type().IsIntegral() && b.Args[1].Type().Kind != types.KindNull {
		return nil, b.UnexpectedType(1, `"INTEGRAL"`)
	}
	b.Args[1] = coerce.To(b.Settings, b.Args[1], types.Long)
	return b.Args[0].Type().Elem, nil
}

var (
	elementAt    = elementFunction("element_at", "", function.AsSettings)
	tryElementAt = elementFunction("try_element_at", " An index out of bounds gives NULL.", function.Try)
)

func elementFunction(name, more string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Returns an array's element at an index from 1, or from the end if it is negative; or a map's value for a key." + more,
		Example: function.Example{SQL: name + "(array(1, 2), -1)", Want: "2"},
		Args:    function.Args(function.Any, function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			switch t, index := b.Args[0].Type(), b.Args[1].Type(); {
			case t.Kind == types.KindMap:
				err := widenElements(b, 1, coerce.Tightest)
				return b.Args[0].Type().Elem, err
			case t.Kind != types.KindArray:
				return nil, b.UnexpectedType(0, `("ARRAY" or "MAP")`)
			case index.Kind != types.KindNull && (!index.IsIntegral() || index.Kind == types.KindLong):
				return nil, b.UnexpectedType(1, `"INT"`)
			}
			return indexedType(b)
		},
		Failure:   failure,
		CodedList: true,
		Traits:    plan.Fallible,
		Null:      func(b *function.Binding) bool { return elementIsNullable(b, true) },
		Kernel:    function.PerCall(func(call *plan.Call) (function.Implementation, error) { return lookup(call, fromOne), nil }),
	}
}

// elementIsNullable looks into an array that is written out, as Spark does.
func elementIsNullable(b *function.Binding, fromOne bool) bool {
	t := b.Args[0].Type()
	value, _, _ := b.Constant(1) // an error comes again when the call runs
	index, constant := value.(int64)
	written, ok := b.Args[0].(*plan.Call)
	// Where a bad index is an error, only a null can give one.
	mayBeNull := b.Mode != plan.ANSI || t.ContainsNull || function.NullIfArgument(b)
	switch {
	case t.Kind != types.KindArray:
		return true
	case !constant:
		return mayBeNull
	case !ok || written.Name != "array":
		return true
	}
	if fromOne && index < 0 {
		index += int64(len(written.Args))
	} else if fromOne {
		index--
	}
	if index < 0 || index >= int64(len(written.Args)) {
		return mayBeNull
	}
	return written.Args[index].Nullable()
}

// placer turns an index into a place in an array, from 0; or -1 for null.
type placer func(index, size int, mode plan.FailureMode) (int, error)

func fromZero(index, size int, mode plan.FailureMode) (int, error) {
	switch {
	case index >= 0 && index < size:
		return index, nil
	case mode == plan.ANSI:
		return 0, function.InvalidIndex(index, size)
	}
	return -1, nil
}

func fromOne(index, size int, mode plan.FailureMode) (int, error) {
	switch {
	case index == 0:
		return 0, function.IndexOfZero()
	case index > 0 && index <= size:
		return index - 1, nil
	case index < 0 && -index <= size:
		return size + index, nil
	case mode == plan.ANSI:
		return 0, errElementIndex.New("indexValue", strconv.Itoa(index), "arraySize", strconv.Itoa(size))
	}
	return -1, nil
}

// finder returns the first element or key of row i that equals the second argument, or -1.
func finder(call *plan.Call) func(in *vector.Batch, i int) int {
	compare := key.Comparer(call.Args[1].Type())
	find := func(in *vector.Batch, i int) int {
		elements := children(in.Columns[0])[0]
		for element, end := bounds(in.Columns[0], i); element < end; element++ {
			if compare(elements, element, in.Columns[1], i) == 0 {
				return element
			}
		}
		return -1
	}
	switch call.Args[1].Type().Layout() {
	case types.LayoutInt32:
		return integerFinder[int32](find)
	case types.LayoutInt64:
		return integerFinder[int64](find)
	default:
		return find
	}
}

// integerFinder compares the values in place, unless nulls or codes call for the general finder.
func integerFinder[T int32 | int64](general func(*vector.Batch, int) int) func(*vector.Batch, int) int {
	return func(in *vector.Batch, i int) int {
		elements := children(in.Columns[0])[0]
		wanted, at := in.Columns[1].Locate(i)
		if elements.Shape != vector.Flat || wanted.IsNull(at) {
			return general(in, i)
		}
		values, value := vector.Values[T](elements), vector.Values[T](wanted)[at]
		for element, end := bounds(in.Columns[0], i); element < end; element++ {
			if values[element] == value && !elements.IsNull(element) {
				return element
			}
		}
		return -1
	}
}

func lookup(call *plan.Call, place placer) function.Implementation {
	find, isMap := finder(call), call.Args[0].Type().Kind == types.KindMap
	var indexes function.Reader[int64]
	var elements []uint32
	found := vector.Part{Values: new(vector.Vector)}
	return strict(func(*plan.Call) function.Kernel {
		return func(out *vector.Vector, in *vector.Batch) error {
			lists, index := in.Columns[0], indexes.Read(in.Columns[1])
			elements, found.Rows = elements[:0], found.Rows[:0]
			for i := range in.Len {
				element := -1
				if from, to := bounds(lists, i); lists.IsNull(i) || in.Columns[1].IsNull(i) {
					continue
				} else if isMap {
					element = find(in, i)
				} else if at, err := place(int(int32(index.At(i))), to-from, call.Mode); err != nil {
					return err
				} else if at >= 0 {
					element = from + at
				}
				if element >= 0 {
					elements, found.Rows = append(elements, uint32(element)), append(found.Rows, uint32(i))
				}
			}
			values := children(lists)[len(lists.Type.Parts())-1]
			if len(elements) == in.Len {
				out.Gather(values, elements)
				return nil
			}
			found.Values.Gather(values, elements)
			out.Merge(call.Result, in.Len, []vector.Part{found})
			return nil
		}
	})
}

// matchElements brings an array's elements, or a map's keys, and the second argument to one type.
func matchElements(b *function.Binding) error {
	if err := widenElements(b, 1, coerce.WiderWithoutStrings); err != nil {
		return err
	}
	return b.CheckOrderable(b.Args[1].Type())
}

// withoutANSI returns the settings under which Spark finds the common type of elements,
// so that an INT and a FLOAT meet as a FLOAT in both modes.
func withoutANSI(b *function.Binding) *conf.Settings {
	settings := *b.Settings
	settings.ANSI = false
	return &settings
}

// widenElements is [matchElements] for argument i, and for types that may have no order.
func widenElements(b *function.Binding, i int, wider func(*conf.Settings, ...*types.Type) (*types.Type, bool)) error {
	t, wanted := b.Args[0].Type(), b.Args[i].Type()
	common, ok := wanted, t.Layout() == types.LayoutList
	if ok {
		common, ok = wider(withoutANSI(b), t.Parts()[0].Type, wanted)
	}
	if !ok {
		condition, kind := errArrayType, `"ARRAY"`
		if t.Kind == types.KindMap {
			condition, kind = errMapType, `"MAP"`
		}
		return b.Mismatch(condition, "functionName", types.Quote(b.Name), "dataType", kind,
			"leftType", types.QuoteType(t), "rightType", types.QuoteType(wanted))
	}
	widened := types.Array(common, t.ContainsNull)
	if t.Kind == types.KindMap {
		widened = types.Map(common, t.Elem, t.ContainsNull)
	}
	b.Args[0], b.Args[i] = coerce.To(b.Settings, b.Args[0], widened), coerce.To(b.Settings, b.Args[i], common)
	return nil
}

var (
	arrayContains = membership("array_contains", "Returns whether an array has a value; NULL if it has not, but has a NULL.",
		"array(1, 2)", types.KindArray, `"ARRAY"`)
	mapContainsKey = membership("map_contains_key", "Returns whether a map has a key.", "map(1, 2)", types.KindMap, `"MAP"`)
)

func membership(name, doc, example string, kind types.Kind, required string) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     doc,
		Example: function.Example{SQL: name + "(" + example + ", 1)", Want: "true"},
		Args:    function.Args(function.Any, function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			switch t := b.Args[0].Type(); {
			case t.Kind == types.KindNull && kind == types.KindArray || b.Args[1].Type().Kind == types.KindNull:
				return nil, b.Mismatch(errNullType, "functionName", types.Quote(name))
			case t.Kind != kind && kind == types.KindMap:
				return nil, b.Mismatch(errMapType, "functionName", types.Quote(name), "dataType", required,
					"leftType", types.QuoteType(t), "rightType", types.QuoteType(b.Args[1].Type()))
			case t.Kind != kind:
				return nil, b.UnexpectedType(0, required)
			}
			return types.Boolean, matchElements(b)
		},
		Null: func(b *function.Binding) bool {
			return function.NullIfArgument(b) || kind == types.KindMap || b.Args[0].Type().ContainsNull
		},
		Kernel:    strict(testMembership),
		CodedList: true,
	}
}

func testMembership(call *plan.Call) function.Kernel {
	find := finder(call)
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(types.Boolean, in.Len)
		found, values := vector.Values[bool](out), children(in.Columns[0])[0]
		return function.EachRow(out, in, plan.ANSI, func(i int) error {
			if found[i] = find(in, i) >= 0; !found[i] && values.Valid != nil {
				for element, end := bounds(in.Columns[0], i); element < end; element++ {
					if values.IsNull(element) {
						return function.ErrNull
					}
				}
			}
			return nil
		})
	}
}

// coerceSubscript fits a key to a map's. Only a literal changes its collation.
func coerceSubscript(b *function.Binding, key *types.Type) error {
	_, literal := b.Args[1].(*plan.Literal)
	if t := b.Args[1].Type(); t.Kind == types.KindString && key.Kind == t.Kind && t.Collation != key.Collation && !literal {
		return b.UnexpectedType(1, types.QuoteType(key))
	}
	if err := b.Coerce(1, key); err != nil || key.Kind != types.KindString {
		return err
	}
	b.Args[1] = coerce.Recollate(b.Settings, b.Args[1], key)
	return nil
}
