package command

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errViewExists = analysis("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "42P07",
		"The temporary view <relationName> already exists. Choose another name, or replace it.")
	errNoSchemaModes = analysis("FEATURE_NOT_ENABLED", "56038", "<featureName> is turned off. Set <configKey> to <configValue>.")
	errNoAlias       = analysis("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS", "0A000",
		"The stored view <name> needs an alias for the expression <attr>.")
)

// define resolves a view's query, and gives its columns their names and comments.
func (r *Runner) define(ctx context.Context, view *resolve.View, columns []ast.ViewColumn) error {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	if err := view.Define(ctx, names, r.Env); err != nil {
		return err
	}
	for i, column := range columns {
		if view.Schema[i] = view.Schema[i].WithMeta(types.GeneratedNameKey, nil); column.Comment != nil {
			view.Schema[i] = view.Schema[i].WithMeta(types.CommentKey, column.Comment)
		}
	}
	return nil
}

func (r *Runner) createTemporaryView(ctx context.Context, s *ast.CreateView) error {
	view := &resolve.View{Name: types.Quote(s.Name), Query: s.Query, Collation: s.Collation}
	if s.Global {
		view.Name = types.Quote(r.GlobalDatabase) + "." + view.Name
	}
	if err := r.define(ctx, view, s.Columns); err != nil {
		return err
	}
	if !r.viewsIn(s.Global).put(r.fold(s.Name), &temporary{view, s.Name, s.Comment}, s.Replace) {
		return errViewExists.New("relationName", types.Quote(s.Name))
	}
	return nil
}

func (r *Runner) renameTemporary(o object, to []string) error {
	global := r.isGlobal(o.name)
	if len(to) > 1 && (!global || !r.isGlobal(to)) {
		return errQualifiedName.New("newName", types.QuoteName(to...))
	}
	view, name := *o.temporary.View, to[len(to)-1]
	view.Name = types.QuoteName(to...)
	if !r.viewsIn(global).put(r.fold(name), &temporary{&view, name, o.temporary.comment}, false) {
		return catalog.ErrTableExists.New("relationName", types.Quote(name))
	}
	r.DropView(o.temporary.name, global)
	return nil
}

func (r *Runner) storeView(ctx context.Context, s *ast.StoreView) error {
	if view := r.temporary(s.Name); view != nil && s.Alter {
		return r.createTemporaryView(ctx, &ast.CreateView{Name: view.name, Query: s.Query, Collation: view.Collation, Replace: true, Global: r.isGlobal(s.Name)})
	}
	name, old, err := r.stored(ctx, s.Name)
	if err == nil {
		err = r.checkSchemaMode(s.SchemaMode)
	}
	if err != nil {
		return err
	}
	d, err := r.Catalog.Database(ctx, name.Database)
	if err != nil {
		return err
	}
	t := &catalog.Table{TableName: name, Kind: catalog.View, Comment: s.Comment, Collation: cmp.Or(s.Collation, d.Collation), Properties: s.Properties}
	mode := cmp.Or(s.SchemaMode, r.defaultSchemaMode())
	switch {
	case s.Alter && old == nil:
		return notFound(types.QuoteName(s.Name...))
	case s.Alter && old.Kind != catalog.View:
		return errIsTable.New("operation", "ALTER VIEW ... AS", "tableName", name.Quoted())
	case s.Alter:
		t.Comment, t.Collation, t.Properties, mode = old.Comment, old.Collation, old.Properties, ast.SchemaMode(old.Query.SchemaMode)
	case s.Columns != nil && mode == ast.SchemaEvolution:
		mode = ast.SchemaTypeEvolution // the names are fixed
	}
	view := &resolve.View{Name: name.Quoted(), Query: s.Query, SchemaMode: mode, Collation: t.Collation}
	switch err := r.define(ctx, view, s.Columns); {
	case err != nil:
		return err
	case old != nil && s.IfNotExists:
		return nil
	case old != nil && !s.Replace && !s.Alter:
		return catalog.ErrTableExists.New("relationName", name.Quoted())
	case old != nil && old.Kind != catalog.View:
		return errIsTable.New("operation", "CREATE OR REPLACE VIEW", "tableName", name.Quoted())
	}
	for i, column := range view.Schema {
		if _, generated := column.Meta(types.GeneratedNameKey); generated && !r.Env.Call.Settings.UnnamedViewColumns {
			return errNoAlias.New("name", name.Quoted(), "attr", `"`+column.Name+`"`)
		}
		view.Schema[i] = column.WithMeta(types.DefaultKey, nil).WithMeta(types.ExistsDefaultKey, nil)
	}
	t.Schema = catalog.Schema(view.Schema)
	t.Query = &catalog.Query{Text: s.Text, Database: view.Database, Settings: r.capturedSettings(), Columns: view.Sources, SchemaMode: string(mode)}
	return r.Catalog.Create(ctx, t, old, nil)
}

func (r *Runner) defaultSchemaMode() ast.SchemaMode {
	if compensate, _ := r.Conf.Get(conf.ViewCompensationKey); conf.IsTrue(compensate) {
		return ast.SchemaCompensation
	}
	return ast.SchemaBinding
}

func (r *Runner) hasSchemaModes() bool {
	enabled, _ := r.Conf.Get(conf.ViewBindingKey)
	return conf.IsTrue(enabled)
}

func (r *Runner) checkSchemaMode(mode ast.SchemaMode) error {
	if mode == "" || r.hasSchemaModes() {
		return nil
	}
	return errNoSchemaModes.New("featureName", "VIEW ... WITH SCHEMA ...", "configKey", conf.ViewBindingKey, "configValue", "true")
}

// schemaMode returns a view's mode in this session, or "" where modes are turned off.
func (r *Runner) schemaMode(t *catalog.Table) string {
	if t.Query == nil || !r.hasSchemaModes() {
		return ""
	}
	return t.Query.SchemaMode
}

// capturedSettings returns the settings that a stored view keeps. They are only
// those that change what SQL means, so never a credential.
func (r *Runner) capturedSettings() map[string]string {
	all := r.Conf.All()
	kept := map[string]string{"spark.sql.ansi.enabled": strconv.FormatBool(r.Env.Call.Settings.ANSI)}
	for _, setting := range conf.Table {
		if value, ok := all[setting.Key]; ok && setting.Effect == conf.Honoured && strings.HasPrefix(setting.Key, "spark.sql.") {
			kept[setting.Key] = value
		}
	}
	return kept
}

// schemaOf returns an object's columns. Those of a view that evolves are its query's, if that still resolves.
func (r *Runner) schemaOf(ctx context.Context, o object) types.Schema {
	if o.temporary != nil {
		return o.temporary.Schema
	}
	if o.Kind == catalog.View && strings.HasSuffix(o.Query.SchemaMode, string(ast.SchemaEvolution)) {
		if rows, err := resolve.Query(ctx, &ast.Table{Name: o.Parts()}, r.Env); err == nil {
			return plan.SchemaOf(rows)
		}
	}
	return o.Columns()
}
