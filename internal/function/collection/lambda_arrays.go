package collection

import (
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// higherOrder completes a function whose lambda follows so many arrays or maps.
// It is null where one of those is.
func higherOrder(f function.Scalar, lists []any, kernel func(*plan.Call, []function.Lambda) function.Kernel) function.Scalar {
	f.Args, f.HigherOrder = function.Args(append(lists, function.Any)...), &function.HigherOrder{First: len(lists), Kernel: kernel}
	f.Traits |= plan.Strict
	if f.Null == nil {
		f.Null = func(b *function.Binding) bool { return plan.AnyNullable(b.Args[:len(lists)]...) }
	}
	return f
}

func arrayLambdaFunctions() []function.Scalar {
	array := []any{function.Any}
	return []function.Scalar{
		higherOrder(function.Scalar{
			Name: "transform", Doc: "Returns an array of what a lambda makes of each element and, if it takes it, the element's index from 0.",
			Example: function.Example{SQL: "transform(array(5, 6), (x, i) -> x * i)", Want: "[0,6]"},
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				lambda, err := bindElements(b, b.LambdaArity(1) == 2)
				if err != nil {
					return nil, err
				}
				return types.Array(lambda.Type(), lambda.Nullable()), nil
			},
		}, array, transformKernel),
		higherOrder(function.Scalar{
			Name: "filter", Doc: "Returns the elements of an array for which a lambda is true. It may also take the element's index from 0.",
			Example: function.Example{SQL: "filter(array(1, 2, 3), x -> x > 1)", Want: "[2,3]"},
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				if _, err := bindElements(b, b.LambdaArity(1) == 2); err != nil {
					return nil, err
				}
				return b.Args[0].Type(), checkPredicate(b)
			},
		}, array, filterKernel),
		quantifier("exists", "some", true), quantifier("forall", "every", false),
		higherOrder(function.Scalar{
			Name: "zip_with", Doc: "Returns an array of what a lambda makes of the nth elements of two arrays. NULLs pad the shorter.",
			Example: function.Example{SQL: "zip_with(array(1, 2), array(3), (x, y) -> x + y)", Want: "[4,null]"},
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				if err := requireKind(b, types.KindArray, 2); err != nil {
					return nil, err
				}
				lambda, err := b.BindLambda(2, nullable(b.Args[0].Type().Elem), nullable(b.Args[1].Type().Elem))
				if err != nil {
					return nil, err
				}
				return types.Array(lambda.Type(), lambda.Nullable()), nil
			},
		}, []any{function.Any, function.Any}, zipWithKernel),
	}
}

func nullable(t *types.Type) types.Field { return types.Field{Type: t, Nullable: true} }

// requireKind checks that the first n arguments are arrays, or maps. NULL is neither.
func requireKind(b *function.Binding, kind types.Kind, n int) error {
	for i, arg := range b.Args[:n] {
		if arg.Type().Kind != kind {
			return b.UnexpectedType(i, map[types.Kind]string{types.KindArray: `"ARRAY"`, types.KindMap: `"MAP"`}[kind])
		}
	}
	return nil
}

// bindElements binds a lambda of an array's element, and perhaps its index.
func bindElements(b *function.Binding, indexed bool) (*plan.Lambda, error) {
	if err := requireKind(b, types.KindArray, 1); err != nil {
		return nil, err
	}
	params := slices.Clip(b.Args[0].Type().Parts())
	if indexed {
		params = append(params, types.Field{Type: types.Int})
	}
	return b.BindLambda(1, params...)
}

// checkPredicate checks that the second argument, a lambda, is a condition.
func checkPredicate(b *function.Binding) error {
	switch lambda := b.Args[1].(*plan.Lambda); lambda.Type().Kind {
	case types.KindNull:
		lambda.Body = plan.Null(types.Boolean)
	case types.KindBoolean:
	default:
		return b.UnexpectedType(1, `"BOOLEAN"`)
	}
	return nil
}

// mapper applies a call's lambda to each element of an array, or entry of a map.
type mapper struct {
	spread
	call    *plan.Call
	lambda  function.Lambda
	indexes vector.Vector
}

// apply resets out, and returns a value for each element that it has spread.
func (m *mapper) apply(out *vector.Vector, in *vector.Batch) (*vector.Vector, error) {
	startLists(out, m.call.Result, in.Len, in.Columns[0])
	m.load(in.Columns[0], out)
	if len(m.call.Args[1].(*plan.Lambda).Params) <= len(m.parts) {
		return m.lambda(m.owners, m.parts...)
	}
	m.indexes.Reset(types.Int, len(m.owners))
	indexes := vector.Values[int32](&m.indexes)
	for element, owner := range m.owners {
		indexes[element] = int32(element) - m.offsets[owner]
	}
	return m.lambda(m.owners, m.parts[0], &m.indexes)
}

// transformKernel replaces an array's elements, or a map's values.
func transformKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	m := mapper{call: call, lambda: lambdas[0]}
	return func(out *vector.Vector, in *vector.Batch) error {
		results, err := m.apply(out, in)
		out.Offsets = m.offsets
		copy(out.Children, m.parts)
		out.Children[len(out.Children)-1] = results
		return err
	}
}

func filterKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	m := mapper{call: call, lambda: lambdas[0]}
	return func(out *vector.Vector, in *vector.Batch) error {
		results, err := m.apply(out, in)
		if err == nil {
			m.keepTrue(out, results)
		}
		return err
	}
}

func zipWithKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	var z zipper
	columns := []*vector.Vector{new(vector.Vector), new(vector.Vector)}
	return func(out *vector.Vector, in *vector.Batch) (err error) {
		startLists(out, call.Result, in.Len, in.Columns...)
		z.zip(out, in.Columns, columns)
		out.Children[0], err = lambdas[0](z.owners, columns...)
		return err
	}
}

// quantifier declares a function that the first element with the decisive verdict settles.
func quantifier(name, how string, decisive bool) function.Scalar {
	return higherOrder(function.Scalar{
		Name: name, Doc: "Returns whether a lambda is true for " + how + " element of an array; NULL if that depends on a NULL.",
		Example: function.Example{SQL: name + "(array(1, 2), x -> x > 1)", Want: strconv.FormatBool(decisive)},
		Null:    function.NullIfArgument,
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if _, err := bindElements(b, false); err != nil {
				return nil, err
			}
			return types.Boolean, checkPredicate(b)
		},
	}, []any{function.Any}, func(call *plan.Call, lambdas []function.Lambda) function.Kernel {
		return (&search{mapper: mapper{call: call, lambda: lambdas[0]}, decisive: decisive}).compute
	})
}

// search is the kernel of a [quantifier].
type search struct {
	mapper
	decisive bool

	unknown      []bool // by row: the lambda was null for an element
	open, picked []uint32
	elements     vector.Vector
}

// compute tries all elements at once. An error may come from one that Spark would
// not reach, so it then tries each row's elements in turn.
func (s *search) compute(out *vector.Vector, in *vector.Batch) error {
	verdicts, err := s.apply(out, in)
	results := filled(vector.Values[bool](out), in.Len, !s.decisive)
	s.unknown = filled(s.unknown, in.Len, false)
	if err == nil {
		s.record(results, s.owners, verdicts)
	} else if err = s.inTurn(results); err != nil {
		return err
	}
	for i, unknown := range s.unknown {
		if unknown && results[i] != s.decisive && (!s.decisive || !s.call.Settings.TwoValuedExists) {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *search) record(results []bool, owners []uint32, verdicts *vector.Vector) {
	values := vector.Values[bool](verdicts)
	for i, owner := range owners {
		if verdicts.IsNull(i) {
			s.unknown[owner] = true
		} else if values[i] == s.decisive {
			results[owner] = s.decisive
		}
	}
}

func (s *search) inTurn(results []bool) error {
	s.open = append(s.open[:0], vector.Identity(len(results))...)
	for turn := int32(0); len(s.open) > 0; turn++ {
		s.open = slices.DeleteFunc(s.open, func(row uint32) bool {
			return results[row] == s.decisive || s.offsets[row]+turn == s.offsets[row+1]
		})
		s.picked = s.picked[:0]
		for _, row := range s.open {
			s.picked = append(s.picked, uint32(s.offsets[row]+turn))
		}
		s.elements.Gather(s.parts[0], s.picked)
		verdicts, err := s.lambda(s.open, &s.elements)
		if err != nil {
			return err
		}
		s.record(results, s.open, verdicts)
	}
	return nil
}
