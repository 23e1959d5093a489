package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// routineClass is what Spark gives as the class of a SQL function.
const routineClass = "sqlFunction."

// findRoutine returns the SQL function that a name means, or nil.
func (r *Runner) findRoutine(ctx context.Context, parts []string) (*routine, error) {
	if name := strings.ToLower(parts[0]); len(parts) == 1 {
		for _, table := range []bool{false, true} {
			if f := r.temporaryRoutine(name, table); f != nil {
				return f, nil
			}
		}
		if r.Env.Functions.Has(name) {
			return nil, nil
		}
	}
	return r.storedRoutine(ctx, "", parts)
}

// routinesIn returns the full names of the temporary functions, and of a database's.
func (r *Runner) routinesIn(ctx context.Context, database []string) (all [][]string, _ error) {
	in, err := r.databaseName(database)
	if err != nil {
		return nil, err
	}
	stored, err := r.Catalog.Functions(ctx, in)
	for key := range r.routines.Range {
		all = append(all, []string{key.(routineKey).name})
	}
	for _, name := range stored {
		all = append(all, catalog.TableName{Database: in, Name: name}.Parts())
	}
	slices.SortFunc(all, slices.Compare)
	return slices.CompactFunc(all, slices.Equal), err
}

func (f *routine) summary() Row {
	name := f.callable.Name
	if len(name) == 1 {
		return Row{name[0], nil, nil, optional(f.Comment), routineClass, true}
	}
	return Row{name[2], name[0], []types.Value{name[1]}, optional(f.Comment), routineClass, false}
}

func (f *routine) describe(extended bool, rules *redact.Rules) []Row {
	var lines []string
	add := func(label string, values ...string) {
		for _, value := range values {
			lines, label = append(lines, fmt.Sprintf("%-14s %s", label, value)), ""
		}
	}
	add("Function:", strings.Join(f.callable.Name, "."))
	if f.Table {
		add("Type:", "TABLE")
		add("Input:", signature(f.Parameters, extended)...)
		add("Returns:", signature(f.Returns, extended)...)
	} else {
		add("Type:", "SCALAR")
		add("Input:", signature(f.Parameters, extended)...)
		add("Returns:", f.Returns[0].Type.SQL())
	}
	if !extended {
		return oneColumn(lines)
	}
	if f.Comment != nil {
		add("Comment:", *f.Comment)
	}
	add("Deterministic:", strconv.FormatBool(f.Deterministic))
	add("Data Access:", map[bool]string{false: "CONTAINS SQL", true: "READS SQL DATA"}[f.ReadsData])
	add("Configs:", strings.Split(pairs(rules.Options(f.Settings), "\n", equation), "\n")...)
	add("Create Time:", f.Created.Format(createdLayout))
	add("Body:", f.Body)
	return oneColumn(lines)
}

func signature(columns catalog.Schema, extended bool) []string {
	if len(columns) == 0 {
		return []string{"()"}
	}
	lines := make([]string, len(columns))
	for i, column := range columns {
		lines[i] = types.QuoteIfNeeded(column.Name) + " " + column.Type.SQL()
		if text, ok := column.Meta(types.DefaultKey); ok && extended {
			lines[i] += " DEFAULT " + text
		}
		if text, ok := column.Meta(types.CommentKey); ok && extended {
			lines[i] += " " + stringLiteral(text)
		}
	}
	return lines
}
