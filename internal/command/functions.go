package command

import (
	"context"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
)

var errNoFunction = analysis("UNRESOLVED_ROUTINE", "42883", "Cannot resolve routine <routineName> on search path <searchPath>.")

// builtinClass stands where Spark names the Java class of a function.
const builtinClass = "firesteel.builtin"

func (r *Runner) listFunctions(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	if s.Name != nil {
		_, err = r.findDatabase(ctx, s.Name)
	}
	if err != nil || s.What == ast.ShowUserFunctions {
		return nil, err
	}
	matches := matcher(s.Pattern)
	for _, name := range r.Env.Functions.Names() {
		switch {
		case !matches(name):
		case s.What == ast.ShowFunctions:
			rows = append(rows, Row{name})
		default:
			rows = append(rows, r.functionSummary(name))
		}
	}
	return rows, nil
}

func (r *Runner) functionSummary(name string) Row {
	doc, _ := r.Env.Functions.Describe(name)
	return Row{name, nil, nil, doc, builtinClass, true}
}

func (r *Runner) functionName(parts []string) (string, error) {
	if name := strings.ToLower(parts[0]); len(parts) == 1 && r.Env.Functions.Has(name) {
		return name, nil
	}
	return "", errNoFunction.New("routineName", quoted(parts, "."),
		"searchPath", "[`system`.`builtin`, `system`.`session`, "+quoted([]string{catalog.Name, r.Database()}, ".")+"]")
}

func (r *Runner) getFunction(_ context.Context, s *ast.Inspect) ([]Row, error) {
	name, err := r.functionName(s.Name)
	if err != nil {
		return nil, err
	}
	return []Row{r.functionSummary(name)}, nil
}

func (r *Runner) describeFunction(_ context.Context, s *ast.Inspect) ([]Row, error) {
	name, err := r.functionName(s.Name)
	if err != nil {
		return nil, err
	}
	doc, example := r.Env.Functions.Describe(name)
	lines := []string{"Function: " + name, "Class: " + builtinClass, "Usage: " + name + " - " + doc}
	if s.Extended {
		lines = append(lines, "Extended Usage:\n    Examples:\n      > SELECT "+example.SQL+";\n       "+example.Want+"\n")
	}
	return oneColumn(lines), nil
}
