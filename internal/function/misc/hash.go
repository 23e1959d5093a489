package misc

import (
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sparkhash"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errHashMap     = function.Mismatch("HASH_MAP_TYPE", "The input of <functionName> cannot hold a map, whose entries have no order.")
	errHashVariant = function.Mismatch("HASH_VARIANT_TYPE", "The input of <functionName> cannot hold a variant.")
)

var (
	murmurHash = hashFunction("hash", "32-bit Murmur3", "-559580957", types.Int, sparkhash.Murmur3)
	xxHash     = hashFunction("xxhash64", "64-bit xxHash", "-6698625589789238999", types.Long, sparkhash.XXHash64)
)

func hashFunction[H uint32 | uint64](name, meaning, want string, result *types.Type, hash func([]*vector.Vector, []H, sparkhash.Mode)) function.Scalar {
	return function.Scalar{
		Name:     name,
		Doc:      "Returns Spark's " + meaning + " of the arguments.",
		Example:  function.Example{SQL: name + "(1)", Want: want},
		Args:     function.Args(function.Any, function.Repeated(function.Any)),
		ResultOf: func(b *function.Binding) (*types.Type, error) { return result, checkHashable(b) },
		Null:     function.NotNull,
		Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
			mode := sparkhash.Compiled
			if !plan.IsVolatile(call) && len(plan.ColumnSet{}.Add(call)) == 0 {
				mode = sparkhash.Interpreted
			}
			return func(out *vector.Vector, in *vector.Batch) error {
				out.Reset(result, in.Len)
				hash(in.Columns, vector.Values[H](out), mode)
				return nil
			}, nil
		}},
	}
}

func checkHashable(b *function.Binding) error {
	for _, t := range coerce.Types(b.Args) {
		switch {
		case t.Contains(func(t *types.Type) bool { return t.Kind == types.KindMap }) && !b.Settings.HashMaps:
			return b.Mismatch(errHashMap, "functionName", types.Quote(b.Name))
		case t.Contains(func(t *types.Type) bool { return t.Kind == types.KindVariant }):
			return b.Mismatch(errHashVariant, "functionName", types.Quote(b.Name))
		case t.Contains(func(t *types.Type) bool { return t.Layout() == types.LayoutStruct && !t.IsNested() && !t.IsNanos() }):
			return sqlerr.NotImplemented("%s of the type %s", b.Name, t.SQL())
		}
	}
	return nil
}
