package resolve

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
)

// byPosition rewrites the named arguments in a call of a built-in function as positional ones.
func (r *resolver) byPosition(name string, args []ast.Expr) ([]ast.Expr, error) {
	isNamed := func(e ast.Expr) bool { _, ok := e.(*ast.NamedArgument); return ok }
	if !slices.ContainsFunc(args, isNamed) {
		return args, nil
	}
	keywords, values := splitKeywords(args)
	slots := r.Functions.Slots(name)
	positions, err := function.Arrange(name, slots, keywords, r.sameName)
	if err != nil {
		return nil, err
	}
	for positions[len(positions)-1] < 0 {
		positions = positions[:len(positions)-1]
	}
	arranged := make([]ast.Expr, len(positions))
	for i, position := range positions {
		if position < 0 {
			arranged[i] = &ast.Literal{Type: slots[i].Type, Value: slots[i].Default}
		} else {
			arranged[i] = values[position]
		}
	}
	return arranged, nil
}

// splitKeywords returns each argument's name, or "" if it has none, and its value.
func splitKeywords(args []ast.Expr) (keywords []string, values []ast.Expr) {
	keywords, values = make([]string, len(args)), slices.Clone(args)
	for i, arg := range args {
		if named, ok := arg.(*ast.NamedArgument); ok {
			keywords[i], values[i] = named.Name, named.Value
		}
	}
	return keywords, values
}

// arguments resolves those of a built-in function.
func (s *scope) arguments(name string, args []ast.Expr) ([]value, error) {
	args, err := s.byPosition(name, args)
	if err != nil {
		return nil, err
	}
	return s.values(args)
}
