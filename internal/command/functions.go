package command

import (
	"context"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// builtinClass stands where Spark names the Java class of a function.
const builtinClass = "firesteel.builtin"

func (r *Runner) listFunctions(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	routines, err := r.routinesIn(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	defer func() {
		slices.SortStableFunc(rows, func(a, b Row) int { return strings.Compare(a[0].(string), b[0].(string)) })
	}()
	matches := matcher(s.Pattern)
	for _, name := range routines {
		switch {
		case !matches(name[len(name)-1]) || s.What == ast.ShowSystemFunctions:
		case s.What != ast.ListFunctions:
			rows = append(rows, Row{strings.Join(name, ".")})
		default:
			if f, err := r.findRoutine(ctx, name); err != nil {
				return nil, err
			} else if f != nil {
				rows = append(rows, f.summary())
			}
		}
	}
	if s.What == ast.ShowUserFunctions {
		return rows, nil
	}
	for _, name := range r.Env.Functions.Names() {
		switch {
		case !matches(name):
		case s.What != ast.ListFunctions:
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
	return "", r.noFunction(parts)
}

func (r *Runner) noFunction(parts []string) error {
	return function.ErrUnknown.New("routineName", types.QuoteName(parts...),
		"searchPath", "[`system`.`builtin`, `system`.`session`, "+quoted([]string{catalog.Name, r.Database()}, ".")+"]")
}

func (r *Runner) getFunction(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	if f, err := r.findRoutine(ctx, s.Name); err != nil {
		return nil, err
	} else if f != nil {
		return []Row{f.summary()}, nil
	}
	name, err := r.functionName(s.Name)
	if err != nil {
		return nil, err
	}
	return []Row{r.functionSummary(name)}, nil
}

func (r *Runner) describeFunction(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	if f, err := r.findRoutine(ctx, s.Name); err != nil {
		return nil, err
	} else if f != nil {
		return f.describe(s.Extended, redact.By(r.Conf)), nil
	}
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
