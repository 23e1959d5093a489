package text

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var collate = function.Scalar{
	Name:     "collate",
	Doc:      "Returns the string under a collation, which takes precedence over those of columns and literals.",
	Example:  function.Example{SQL: "collate('a', 'UTF8_LCASE') = 'A'", Want: "true"},
	Args:     function.Args(function.Uncast(types.String), function.Any),
	ResultOf: collatedType,
	Kernel:   retyping,
}

func collatedType(b *function.Binding) (*types.Type, error) {
	value, constant, err := b.Constant(1)
	switch t := b.Args[1].Type(); {
	case err != nil:
		return nil, err
	case t.Kind != types.KindString:
		return nil, function.ErrInputType.New("paramIndex", "first", "functionName", "`collate`", "requiredType", `"STRING"`,
			"inputSql", `"`+b.Labels[1]+`"`, "inputType", types.QuoteType(t))
	case !constant:
		return nil, function.ErrNotConstant.New("funcName", "`collate`", "paramName", "`collationName`", "paramType", `"STRING"`)
	case value == nil:
		return nil, function.ErrNullArgument.New("sqlExpr", `"`+b.Labels[1]+`"`, "exprName", "`collation`")
	}
	b.Args, b.Labels[1] = b.Args[:1], value.(string)
	return types.String.Collate(value.(string))
}

// recollate is how the registry gives a call's result its collation.
var recollate = function.Scalar{Name: "recollate", Internal: true, Kernel: retyping}

var retyping = function.Implementation{Traits: plan.Strict, New: func(call *plan.Call) (function.Kernel, error) {
	return func(out *vector.Vector, in *vector.Batch) error {
		retype(out, in.Columns[0], call.Result)
		return nil
	}, nil
}}

func retype(out, in *vector.Vector, t *types.Type) {
	out.Alias(in)
	out.Type, out.ID, out.Children = t, 0, nil
	for i, child := range in.Children {
		out.Children = append(out.Children, new(vector.Vector))
		retype(out.Children[i], child, t.Parts()[i].Type)
	}
}

var collationName = function.Scalar{
	Name:    "collation",
	Doc:     "Returns the full name of a string's collation.",
	Example: function.Example{SQL: "collation('a' COLLATE de_ci)", Want: "SYSTEM.BUILTIN.de_CI"},
	Args:    function.Args(function.Uncast(types.String)),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		name := b.Args[0].Type().Collation
		if name != types.Indeterminate {
			name = "SYSTEM.BUILTIN." + cmp.Or(name, "UTF8_BINARY")
		}
		return &plan.Literal{Value: name, Result: types.String}, nil
	},
}

// sortKey gives equal bytes for strings that are equal under their collation.
var sortKey = function.Scalar{
	Name:     "sort_key",
	Internal: true,
	Args:     function.Args(types.String),
	Result:   types.String,
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		return function.UnaryAppend(collation.Of(call.Args[0].Type()).AppendKey), nil
	}),
}
