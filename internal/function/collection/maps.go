package collection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errNotMaps = function.Mismatch("MAP_CONCAT_DIFF_TYPES", "The inputs of <functionName> must all be maps, but they are <dataType>.")
	errLengths = sqlerr.Define("_LEGACY_ERROR_TEMP_2128", "", sqlerr.Runtime, "The arrays of a map's keys and values must have the same length.")
)

func mapFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name: "map_concat", Doc: "Returns a map of the entries of all the arguments.",
			Example: function.Example{SQL: "map_concat(map(1, 2), map(3, 4))", Want: "{1:2,3:4}"},
			Args:    anyArguments, ResultOf: concatType, Kernel: checkingKeys(concatenation),
		},
		{
			Name: "map_entries", Doc: "Returns an array of a map's entries, as structs of a key and a value.",
			Example: function.Example{SQL: "map_entries(map(1, 2))", Want: `[{"key":1,"value":2}]`},
			Args:    function.Args(function.AnyMap), Kernel: strict(entriesKernel),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				t := b.Args[0].Type()
				entry := types.Struct(types.Field{Name: "key", Type: t.Key}, types.Field{Name: "value", Type: t.Elem, Nullable: t.ContainsNull})
				return types.Array(entry, false), nil
			},
		},
		{
			Name: "map_from_arrays", Doc: "Returns a map, given an array of its keys and one of its values.",
			Example: function.Example{SQL: "map_from_arrays(array(1, 2), array(3, 4))", Want: "{1:3,2:4}"},
			Args:    function.Args(function.AnyArray, function.AnyArray), Kernel: checkingKeys(fromArraysKernel),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				keys, values := b.Args[0].Type(), b.Args[1].Type()
				return types.Map(keys.Elem, values.Elem, values.ContainsNull), checkKeyType(b, keys.Elem)
			},
		},
		{
			Name: "map_from_entries", Doc: "Returns a map, given an array of structs of a key and a value; NULL if one of them is.",
			Example: function.Example{SQL: "map_from_entries(array((1, 2), (3, 4)))", Want: "{1:2,3:4}"},
			Args:    function.Args(function.Any), Null: nullIfElement, Kernel: checkingKeys(fromEntriesKernel),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				t := b.Args[0].Type()
				if t.Kind != types.KindArray || len(t.Elem.Fields) != 2 {
					return nil, b.UnexpectedType(0, `"ARRAY" of pair "STRUCT"`)
				}
				pair := t.Elem.Fields
				return types.Map(pair[0].Type, pair[1].Type, pair[1].Nullable), checkKeyType(b, pair[0].Type)
			},
		},
		{
			Name: "str_to_map", Doc: "Splits a text into entries, and each into a key and a value, at the matches of two regular expressions.",
			Example: function.Example{SQL: "str_to_map('a:1,b')", Want: `{"a":"1","b":null}`},
			Args: function.Args(function.Uncast(types.String),
				function.Uncast(function.Default(types.String, ",")), function.Uncast(function.Default(types.String, ":"))),
			Rewrite: splitIntoMap,
		},
	}
}

// checkingKeys implements a function that makes maps, whose keys it must own.
func checkingKeys(build func(*plan.Call) function.Kernel) function.Implementation {
	return fallible(func(call *plan.Call) function.Kernel {
		kernel, check := build(call), keyChecker(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			if err := kernel(out, in); err != nil {
				return err
			}
			return check(out)
		}
	})
}

func concatType(b *function.Binding) (*types.Type, error) {
	if len(b.Args) == 0 {
		return types.Map(types.String, types.String, true), nil
	}
	if slices.ContainsFunc(b.Args, func(arg plan.Expr) bool { return arg.Type().Kind != types.KindMap }) {
		var names []string
		for _, arg := range b.Args {
			names = append(names, types.QuoteType(arg.Type()))
		}
		return nil, b.Mismatch(errNotMaps, "functionName", "`map_concat`", "dataType", "["+strings.Join(names, ", ")+"]")
	}
	t, ok := unify(b, b.Args)
	if !ok {
		return nil, b.MixedTypes(b.Args)
	}
	return t, checkKeyType(b, t.Key)
}

func entriesKernel(call *plan.Call) function.Kernel {
	entries := []*vector.Vector{{Type: call.Result.Elem}}
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Alias(in.Columns[0])
		entries[0].Len, entries[0].Children = out.Children[0].Len, out.Children
		out.Type, out.Children, out.ID = call.Result, entries, 0
		return nil
	}
}

func fromArraysKernel(call *plan.Call) function.Kernel {
	var z zipper
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		for i := range in.Len {
			firstKey, endKey := bounds(in.Columns[0], i)
			if from, to := bounds(in.Columns[1], i); to-from != endKey-firstKey && !out.IsNull(i) {
				return errLengths.New()
			}
		}
		z.zip(out, in.Columns, out.Children)
		return nil
	}
}

func fromEntriesKernel(call *plan.Call) function.Kernel {
	var w weaver
	return func(out *vector.Vector, in *vector.Batch) error {
		arrays := in.Columns[0]
		startLists(out, call.Result, in.Len, arrays)
		nullWithElements(out, arrays)
		w.reset(1)
		for i := range in.Len {
			if from, to := bounds(arrays, i); !out.IsNull(i) {
				w.add(0, from, to)
			}
			w.endRow(out, i)
		}
		for p, field := range arrays.Children[0].Children {
			w.finish(out.Children[p], field.Type, field)
		}
		return nil
	}
}

// splitIntoMap writes str_to_map as map_from_entries(transform(split(…), entry -> …)).
func splitIntoMap(b *function.Binding) (plan.Expr, error) {
	var failure error
	call := func(name string, args ...plan.Expr) plan.Expr {
		e, err := b.Call(name, args...)
		if failure = cmp.Or(failure, err); err != nil {
			return plan.Null(types.Null)
		}
		return e
	}
	number := func(n int32) plan.Expr { return &plan.Literal{Value: n, Result: types.Int} }
	split := "split"
	if b.Args[0].Type().Collation != "" {
		split = "split_collated"
	}
	pair := &function.PendingLambda{Resolve: func(params []types.Field) (*plan.Lambda, string, error) {
		entry := &plan.LambdaVariable{ID: -1, Field: types.Field{Name: "entry", Type: params[0].Type}}
		halves := call(split, entry, b.Args[2], number(2))
		body := call("struct", call("get", halves, number(0)), call("get", halves, number(1)))
		return &plan.Lambda{Params: []*plan.LambdaVariable{entry}, Body: body}, "", nil
	}}
	e := call("map_from_entries", call("transform", call(split, b.Args[0], b.Args[1], number(-1)), pair))
	if b.Args[2].Nullable() {
		e = &plan.Case{Conditions: []plan.Expr{&plan.IsNull{Input: b.Args[2]}}, Results: []plan.Expr{plan.Null(e.Type())}, Else: e}
	}
	return e, failure
}
