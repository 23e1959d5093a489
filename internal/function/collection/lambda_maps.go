package collection

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errZipKeys = function.Mismatch("MAP_ZIP_WITH_DIFF_TYPES",
	"<functionName> takes two maps with a common type of key, but their keys are [<leftType>, <rightType>].")

func mapLambdaFunctions() []function.Scalar {
	return []function.Scalar{
		overEntries(function.Scalar{
			Name: "map_filter", Doc: "Returns the entries of a map for whose key and value a lambda is true.",
			Example: function.Example{SQL: "map_filter(map(1, 2, 4, 3), (k, v) -> k < v)", Want: "{1:2}"},
		}, filterKernel, func(b *function.Binding, t *types.Type, _ *plan.Lambda) (*types.Type, error) {
			return t, checkPredicate(b)
		}),
		overEntries(function.Scalar{
			Name: "transform_values", Doc: "Replaces each value of a map by what a lambda makes of its key and value.",
			Example: function.Example{SQL: "transform_values(map(1, 2), (k, v) -> k + v)", Want: "{1:3}"},
		}, transformKernel, func(_ *function.Binding, t *types.Type, lambda *plan.Lambda) (*types.Type, error) {
			return types.Map(t.Key, lambda.Type(), lambda.Nullable()), nil
		}),
		overEntries(function.Scalar{
			Name: "transform_keys", Doc: "Replaces each key of a map by what a lambda makes of its key and value.",
			Example: function.Example{SQL: "transform_keys(map(1, 2), (k, v) -> k + v)", Want: "{3:2}"}, Traits: plan.Fallible,
		}, transformKeysKernel, func(b *function.Binding, t *types.Type, lambda *plan.Lambda) (*types.Type, error) {
			return types.Map(lambda.Type(), t.Elem, t.ContainsNull), checkKeyType(b, lambda.Type())
		}),
		higherOrder(function.Scalar{
			Name: "map_zip_with", Doc: "Returns a map from each key of two maps to what a lambda makes of it and its values, NULL where one lacks it.",
			Example:  function.Example{SQL: "map_zip_with(map(1, 2), map(1, 3, 4, 5), (k, a, b) -> a + b)", Want: "{1:5,4:null}"},
			ResultOf: mapZipType,
		}, []any{function.Any, function.Any}, mapZipKernel),
	}
}

// overEntries completes a function of a map and a lambda of its key and value.
func overEntries(f function.Scalar, kernel func(*plan.Call, []function.Lambda) function.Kernel,
	result func(*function.Binding, *types.Type, *plan.Lambda) (*types.Type, error),
) function.Scalar {
	f.ResultOf = func(b *function.Binding) (*types.Type, error) {
		if err := requireKind(b, types.KindMap, 1); err != nil {
			return nil, err
		}
		lambda, err := b.BindLambda(1, b.Args[0].Type().Parts()...)
		if err != nil {
			return nil, err
		}
		return result(b, b.Args[0].Type(), lambda)
	}
	return higherOrder(f, []any{function.Any}, kernel)
}

func transformKeysKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	m, check := mapper{call: call, lambda: lambdas[0]}, keyChecker(call)
	return func(out *vector.Vector, in *vector.Batch) error {
		keys, err := m.apply(out, in)
		if err != nil {
			return err
		}
		copy(out.Offsets, m.offsets)
		out.Children[0].Append(keys)
		out.Children[1] = m.parts[1]
		return check(out)
	}
}

func mapZipType(b *function.Binding) (*types.Type, error) {
	if err := requireKind(b, types.KindMap, 2); err != nil {
		return nil, err
	}
	left, right := b.Args[0].Type(), b.Args[1].Type()
	common, ok := coerce.Wider(b.Settings, types.Map(left.Key, types.Null, true), types.Map(right.Key, types.Null, true))
	if !ok {
		return nil, b.Mismatch(errZipKeys, "functionName", "`map_zip_with`",
			"leftType", types.QuoteType(left.Key), "rightType", types.QuoteType(right.Key))
	}
	for i, t := range []*types.Type{left, right} {
		b.Args[i] = coerce.To(b.Settings, b.Args[i], types.Map(common.Key, t.Elem, t.ContainsNull))
	}
	lambda, err := b.BindLambda(2, types.Field{Type: common.Key}, nullable(left.Elem), nullable(right.Elem))
	if err != nil {
		return nil, err
	}
	return types.Map(common.Key, lambda.Type(), lambda.Nullable()), b.CheckOrderable(common.Key)
}

func mapZipKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	c := comparison{numbering: newNumbering(call.Result.Key)}
	var keys, firsts, seconds weaver
	var first, second vector.Vector
	var owners []uint32
	var partners []int // by number: the second map's entry, or one of these
	const absent, taken = -1, -2
	return func(out *vector.Vector, in *vector.Batch) (err error) {
		startLists(out, call.Result, in.Len, in.Columns...)
		c.load(out, in.Columns)
		partners, owners = filled(partners, len(c.inSecond), absent), owners[:0]
		for entry, id := range slices.Backward(c.ids[1]) {
			partners[id] = entry
		}
		keys.reset(2)
		firsts.reset(1)
		seconds.reset(1)
		for i := range in.Len {
			for side := range c.sides {
				for entry := int(c.sides[side].offsets[i]); entry < int(c.sides[side].offsets[i+1]); entry++ {
					partner := &partners[c.ids[side][entry]]
					if *partner == taken {
						continue
					}
					keys.add(side, entry, entry+1)
					if side == 0 {
						firsts.add(0, entry, entry+1)
					}
					if *partner != absent {
						seconds.add(0, *partner, *partner+1)
					}
					firsts.n, seconds.n, owners, *partner = keys.n, keys.n, append(owners, uint32(i)), taken
				}
			}
			keys.endRow(out, i)
		}
		left, right := c.sides[0].parts, c.sides[1].parts
		keys.finish(out.Children[0], call.Result.Key, left[0], right[0])
		firsts.finish(&first, left[1].Type, left[1])
		seconds.finish(&second, right[1].Type, right[1])
		out.Children[1], err = lambdas[0](owners, out.Children[0], &first, &second)
		return err
	}
}
