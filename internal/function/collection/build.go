package collection

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errFieldName = function.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
		"The names of fields must be constant strings, unlike <inputExprs>.")
	errKeyTypes   = function.Mismatch("CREATE_MAP_KEY_DIFF_TYPES", "The keys of <functionName> need a common type, but they are <dataType>.")
	errValueTypes = function.Mismatch("CREATE_MAP_VALUE_DIFF_TYPES", "The values of <functionName> need a common type, but they are <dataType>.")
	errKeyType    = function.Mismatch("INVALID_MAP_KEY_TYPE", "The key of a map cannot be or contain <keyType>.")

	errNullKey      = sqlerr.Define("NULL_MAP_KEY", "2200E", sqlerr.Runtime, "Cannot use null as map key.")
	errDuplicateKey = sqlerr.Define("DUPLICATED_MAP_KEY", "23505", sqlerr.Runtime, "Duplicate map key <key> was found.")
)

var anyArguments = function.Args(function.Repeated(function.Any))

var structKernel = function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(call.Result, in.Len)
		for f, arg := range in.Columns {
			out.Children[f] = out.Children[f].Flatten(arg)
		}
		return nil
	}, nil
}}

var structOf = function.Scalar{
	Name:    "struct",
	Doc:     "Returns a struct of the arguments. A field takes its column's name, or else col1, col2 and so on.",
	Example: function.Example{SQL: "struct(1, 2 AS b)", Want: `{"col1":1,"b":2}`},
	Args:    anyArguments,
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		fields := make([]types.Field, len(b.Args))
		for i, arg := range b.Args {
			name := "col" + strconv.Itoa(i+1)
			if i < len(b.Names) {
				name = cmp.Or(b.Names[i], name)
			}
			fields[i] = fieldOf(name, arg)
		}
		return types.Struct(fields...), nil
	},
	Null:   function.NotNull,
	Kernel: structKernel,
}

func fieldOf(name string, value plan.Expr) types.Field {
	field := types.Field{Name: name, Type: value.Type(), Nullable: value.Nullable()}
	if column, ok := value.(*plan.Column); ok {
		field.Metadata = column.Metadata
	}
	return field
}

var namedStruct = function.Scalar{
	Name:     "named_struct",
	Doc:      "Returns a struct, given each field's name and then its value.",
	Example:  function.Example{SQL: "named_struct('a', 1)", Want: `{"a":1}`},
	Args:     anyArguments,
	ResultOf: namedStructType,
	Null:     function.NotNull,
	Kernel:   structKernel,
}

// namedStructType moves the names from the arguments into the type.
func namedStructType(b *function.Binding) (*types.Type, error) {
	names, values, err := pairs(b)
	if err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(values))
	for i, value := range values {
		name, constant, err := b.Constant(2 * i)
		switch label := `["` + b.Labels[2*i] + `"]`; {
		case err != nil:
			return nil, err
		case !constant || names[i].Type().Kind != types.KindString:
			return nil, b.Mismatch(errFieldName, "inputExprs", label)
		case name == nil:
			return nil, b.Mismatch(function.ErrNullArgument, "exprName", label)
		}
		fields[i] = fieldOf(name.(string), value)
	}
	b.Args = values
	return types.Struct(fields...), nil
}

func pairs(b *function.Binding) (firsts, seconds []plan.Expr, err error) {
	if len(b.Args)%2 != 0 {
		return nil, nil, b.WrongCount("2n (n > 0)")
	}
	for pair := range slices.Chunk(b.Args, 2) {
		firsts, seconds = append(firsts, pair[0]), append(seconds, pair[1])
	}
	return firsts, seconds, nil
}

// unify casts exprs to their common type, which is void if there are none.
func unify(b *function.Binding, exprs []plan.Expr) (*types.Type, bool) {
	if len(exprs) == 0 && b.Settings.EmptyOfStrings {
		return types.String, true
	} else if len(exprs) == 0 {
		return types.Null, true
	}
	t, ok := coerce.Wider(b.Settings, coerce.Types(exprs)...)
	if ok {
		copy(exprs, coerce.AllTo(b.Settings, exprs, t))
	}
	return t, ok
}

var arrayOf = function.Scalar{
	Name:    "array",
	Doc:     "Returns an array of the arguments.",
	Example: function.Example{SQL: "array(1, 2)", Want: "[1,2]"},
	Args:    anyArguments,
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		t, ok := unify(b, b.Args)
		if !ok {
			return nil, b.MixedTypes(b.Args)
		}
		return types.Array(t, plan.AnyNullable(b.Args...)), nil
	},
	Null:   function.NotNull,
	Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) { return interleave(call), nil }},
}

// interleave makes a list for each row from the arguments: first all those of
// its first child, then all those of any second.
func interleave(call *plan.Call) function.Kernel {
	children := call.Result.Parts()
	width := len(call.Args) / len(children)
	parts := make([]vector.Part, width)
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(call.Result, in.Len)
		for i := range out.Offsets {
			out.Offsets[i] = int32(i * width)
		}
		for c, child := range children {
			for p := range parts {
				rows := parts[p].Rows
				for i := len(rows); i < in.Len; i++ {
					rows = append(rows, uint32(i*width+p))
				}
				parts[p] = vector.Part{Values: in.Columns[c*width+p], Rows: rows[:in.Len]}
			}
			out.Children[c].Merge(child.Type, in.Len*width, parts)
		}
		return nil
	}
}

var mapOf = function.Scalar{
	Name:     "map",
	Doc:      "Returns a map, given each key and then its value.",
	Example:  function.Example{SQL: "map(1, 2)", Want: "{1:2}"},
	Args:     anyArguments,
	ResultOf: mapType,
	Null:     function.NotNull,
	Kernel: function.Implementation{Traits: plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		build, check := interleave(call), keyChecker(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			if err := build(out, in); err != nil {
				return err
			}
			return check(out)
		}, nil
	}},
}

// mapType puts the keys before the values.
func mapType(b *function.Binding) (*types.Type, error) {
	keys, values, err := pairs(b)
	if err != nil {
		return nil, err
	}
	mixed := func(condition sqlerr.Condition, exprs []plan.Expr) error {
		var names []string
		for _, e := range exprs {
			names = append(names, types.QuoteType(e.Type()))
		}
		return b.Mismatch(condition, "functionName", "`map`", "dataType", "["+strings.Join(names, ", ")+"]")
	}
	keyType, ok := unify(b, keys)
	if !ok {
		return nil, mixed(errKeyTypes, keys)
	}
	valueType, ok := unify(b, values)
	if !ok {
		return nil, mixed(errValueTypes, values)
	}
	if err := checkKeyType(b, keyType); err != nil {
		return nil, err
	}
	b.Args = slices.Concat(keys, values)
	return types.Map(keyType, valueType, plan.AnyNullable(values...)), nil
}

func checkKeyType(b *function.Binding, t *types.Type) error {
	if t.Contains(func(t *types.Type) bool { return t.Kind == types.KindMap || t.Kind == types.KindVariant }) {
		return b.Mismatch(errKeyType, "keyType", types.QuoteType(t))
	}
	return nil
}
