package operator

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func conditionals() []function.Scalar {
	zero := &plan.Literal{Value: int32(0), Result: types.Int}
	return []function.Scalar{
		{
			Name: "when", Doc: "Returns the result of the first true condition, or else the last argument, or NULL.",
			Example: example("CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END", "b"),
			Args:    function.Args(function.Any, function.Any, function.Repeated(function.Any)), Rewrite: bindCase, Label: caseLabel,
		},
		{
			Name: "if", Doc: "Returns a if the condition is true, and otherwise b.", Example: example("if(1 < 2, 'a', 'b')", "a"),
			Args:  function.Args(function.Uncast(types.Boolean), function.Any, function.Any),
			Label: labelled("(IF(%s, %s, %s))"),
			Rewrite: func(b *function.Binding) (plan.Expr, error) {
				// Unlike a CASE, it is nullable if a branch is, even one that TRUE rules out.
				if holds, _ := function.Literal[bool](b.Args, 0); holds {
					b.Args[0] = &plan.Not{Input: plan.Bool(false)}
				}
				return bindCase(b)
			},
		},
		{
			Name: "coalesce", Doc: "Returns the first argument that is not NULL.", Example: example("coalesce(NULL, 1, 2)", "1"),
			Args:    function.Args(function.Any, function.Repeated(function.Any)),
			Rewrite: func(b *function.Binding) (plan.Expr, error) { return coalesce(b, b.Args...) },
		},
		{
			Name: "nvl", Aliases: []string{"ifnull"}, Doc: "Returns a, or b if a is NULL.", Example: example("nvl(NULL, 2)", "2"),
			Args: anyArgs(2), Rewrite: func(b *function.Binding) (plan.Expr, error) { return coalesce(b, b.Args...) },
		},
		{
			Name: "zeroifnull", Doc: "Returns x, or 0 if it is NULL.", Example: example("zeroifnull(NULL)", "0"),
			Args: anyArgs(1), Rewrite: func(b *function.Binding) (plan.Expr, error) { return coalesce(b, b.Args[0], zero) },
		},
		{
			Name: "nvl2", Doc: "Returns b if a is not NULL, and otherwise c.", Example: example("nvl2(NULL, 1, 2)", "2"),
			Args: anyArgs(3),
			Rewrite: func(b *function.Binding) (plan.Expr, error) {
				b.Args[0] = &plan.IsNull{Input: b.Args[0], Negated: true}
				return bindCase(b)
			},
		},
		{
			Name: "nullif", Doc: "Returns NULL if a equals b, and otherwise a.", Example: example("nullif(2, 2)", "NULL"),
			Args: anyArgs(2), Rewrite: func(b *function.Binding) (plan.Expr, error) { return nullIf(b, b.Args[1]) },
		},
		{
			Name: "nullifzero", Doc: "Returns NULL if x is 0, and otherwise x.", Example: example("nullifzero(0)", "NULL"),
			Args: anyArgs(1), Rewrite: func(b *function.Binding) (plan.Expr, error) { return nullIf(b, zero) },
		},
	}
}

func bindCase(b *function.Binding) (plan.Expr, error) {
	var conditions, results []plan.Expr
	for i, arg := range b.Args {
		switch {
		case i%2 == 1 || i == len(b.Args)-1:
			results = append(results, arg)
		case arg.Type().Kind != types.KindBoolean:
			return nil, b.UnexpectedType(i, types.QuoteType(types.Boolean))
		default:
			conditions = append(conditions, arg)
		}
	}
	unified, ok := coerce.Unify(b.Settings, results)
	if !ok {
		return nil, b.DifferentTypes(results)
	}
	n := len(conditions)
	unified = append(unified, plan.Null(unified[0].Type()))
	return &plan.Case{Conditions: conditions, Results: unified[:n:n], Else: unified[n]}, nil
}

func caseLabel(b *function.Binding) string {
	words := []string{"CASE"}
	for i, label := range b.Labels {
		switch {
		case i%2 == 1:
			words = append(words, "THEN", label)
		case i == len(b.Labels)-1:
			words = append(words, "ELSE", label)
		default:
			words = append(words, "WHEN", label)
		}
	}
	return strings.Join(words, " ") + " END"
}

func coalesce(b *function.Binding, args ...plan.Expr) (plan.Expr, error) {
	unified, ok := coerce.Unify(b.Settings, args)
	if !ok {
		return nil, b.DifferentTypes(args)
	}
	return &plan.Coalesce{Args: unified}, nil
}

func nullIf(b *function.Binding, other plan.Expr) (plan.Expr, error) {
	return plan.Share(b.Args[0], func(x plan.Expr) (plan.Expr, error) {
		equal, err := compare(b, plan.Equal, x, other)
		return &plan.Case{Conditions: []plan.Expr{equal}, Results: []plan.Expr{plan.Null(x.Type())}, Else: x}, err
	})
}
