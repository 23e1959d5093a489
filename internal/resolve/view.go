package resolve

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// View is a temporary view. It is immutable, and is resolved afresh at each use,
// under the settings that it was made with.
//
// A DataFrame's view keeps reading the views and the file listings that it was
// made from. A view made in SQL looks its tables up again, as Spark's does, and
// keeps only its column names and types.
type View struct {
	name     string
	query    ast.Relation
	settings *conf.Settings
	schema   types.Schema
	sources  []string                // the query's own name for each column
	targets  map[ast.Relation]target // what its leaves read; nil if it looks them up again
}

// viewContext is what the views around a part of a statement mean for it.
type viewContext struct {
	path    []string                // the views being made or expanded, from the outermost
	targets map[ast.Relation]target // of the nearest view that has them
	filling bool                    // that view is being made
}

// NewView checks a view's query, and names its columns if columns is not empty.
func NewView(ctx context.Context, name string, columns []string, query ast.Relation, env *Env) (*View, error) {
	v := &View{name: name, query: query, settings: env.Call.Settings}
	r := newResolver(ctx, env)
	if _, files := query.(*ast.Read); files || !fromSQL(query) {
		v.targets = map[ast.Relation]target{}
		r.view = viewContext{targets: v.targets, filling: true}
	} else {
		r.view.path = []string{name}
	}
	rel, err := r.relation(query)
	if err != nil {
		return nil, err
	}
	v.sources = mapped(rel.visible, (*attribute).name)
	if len(columns) > 0 {
		if len(columns) != len(rel.visible) {
			return nil, viewArityError(name, columns, v.sources)
		}
		if rel, err = rel.renamedTo(columns); err != nil {
			return nil, err
		}
	}
	v.schema = mapped(rel.visible, func(a *attribute) types.Field { return a.column.Field })
	if v.targets == nil {
		if err := r.checkUnique(mapped(rel.visible, (*attribute).name)); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func viewArityError(name string, columns, sources []string) error {
	condition := errViewTooManyColumns
	if len(columns) > len(sources) {
		condition = errViewTooFewColumns
	}
	return condition.New("viewName", types.Quote(name), "viewColumns", strings.Join(mapped(columns, types.Quote), ", "),
		"dataColumns", strings.Join(mapped(sources, types.Quote), ", "))
}

// remembered returns what a leaf read when the view around it was made, and
// otherwise what find returns.
func (r *resolver) remembered(n ast.Relation, find func() (target, error)) (target, error) {
	if found, ok := r.view.targets[n]; ok {
		return found, nil
	}
	found, err := find()
	if err == nil && r.view.filling {
		r.view.targets[n] = found
	}
	return found, err
}

func (r *resolver) expandView(v *View) (*relation, error) {
	call := *r.Call
	call.Settings = v.settings
	inner := &resolver{Env: r.Env, ctx: r.ctx, files: r.files, view: viewContext{targets: v.targets}}
	inner.Call = &call
	if v.targets == nil {
		inner.view = r.view
		inner.view.path = append(slices.Clip(r.view.path), v.name)
		if slices.ContainsFunc(r.view.path, func(name string) bool { return r.sameName(name, v.name) }) {
			return nil, errRecursiveView.New("viewIdent", types.Quote(v.name), "newPath", strings.Join(mapped(inner.view.path, types.Quote), " -> "))
		}
	}
	rel, err := inner.relation(v.query)
	if err != nil {
		return nil, err
	}
	values, err := inner.viewColumns(v, rel)
	if err != nil {
		return nil, err
	}
	return inner.computeValues(rel, values), nil
}

// viewColumns picks a view's columns from its query, whose own may have changed.
func (r *resolver) viewColumns(v *View, rel *relation) ([]value, error) {
	values := make([]value, len(v.schema))
	taken := make(map[string]int, len(values))
	for i, field := range v.schema {
		source := v.sources[i]
		found, nth := r.called(rel.namespace, source), taken[r.nameKey(source)]
		taken[r.nameKey(source)]++
		if nth >= len(found) {
			return nil, errViewSchemaChange.New("viewName", types.Quote(v.name), "colName", source, "expectedNum", strconv.Itoa(nth+1),
				"actualCols", "["+strings.Join(mapped(found, (*attribute).name), ",")+"]", "suggestion", "CREATE OR REPLACE TEMPORARY VIEW")
		}
		e := found[nth].expr()
		if !types.EqualIgnoringNulls(e.Type(), field.Type) {
			if !coerce.IsUpcast(e.Type(), field.Type) {
				return nil, errUpCast.New("expression", source, "sourceType", quoteType(e.Type()), "targetType", quoteType(field.Type), "details", "")
			}
			e = coerce.To(r.settings(), e, field.Type)
		}
		values[i] = value{expr: e, name: field.Name, metadata: field.Metadata, named: true}
	}
	return values, nil
}
