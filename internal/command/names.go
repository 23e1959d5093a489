package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNamespace = analysis("REQUIRES_SINGLE_PART_NAMESPACE", "42K05",
		"<sessionCatalog> requires a single-part namespace, but got <namespace>.")
	errIsView  = analysis("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "42809", "'<operation>' expects a table but <viewName> is a view.")
	errIsTable = analysis("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "42809", "The table <tableName> does not support <operation>.")
	errNoPath  = sqlerr.Define("INVALID_EMPTY_LOCATION", "42K05", sqlerr.IllegalArgument, "The location cannot be empty.")
)

// withoutCatalog drops the catalog's name from the front of a longer one.
func withoutCatalog(parts []string) []string {
	if len(parts) > 1 && strings.EqualFold(parts[0], catalog.Name) {
		return parts[1:]
	}
	return parts
}

func (r *Runner) databaseName(parts []string) (string, error) {
	switch parts = withoutCatalog(parts); len(parts) {
	case 0:
		return r.Database(), nil
	case 1:
		return r.fold(parts[0]), nil
	}
	return "", catalog.ErrNoDatabase.New("schemaName", quoted(append([]string{catalog.Name}, parts...), "."))
}

func (r *Runner) findDatabase(ctx context.Context, parts []string) (*catalog.Database, error) {
	name, err := r.databaseName(parts)
	if err != nil {
		return nil, err
	}
	return r.Catalog.Database(ctx, name)
}

// tableName completes a name from a database, or if that is "", from the current one.
func (r *Runner) tableName(database string, parts []string) (catalog.TableName, error) {
	short := withoutCatalog(parts)
	switch last := r.fold(parts[len(parts)-1]); {
	case len(parts) == 1:
		return catalog.TableName{Database: cmp.Or(database, r.Database()), Name: last}, nil
	case len(short) == 2:
		return catalog.TableName{Database: r.fold(short[0]), Name: last}, nil
	}
	return catalog.TableName{}, errNamespace.New("sessionCatalog", catalog.Name, "namespace", quoted(short[:len(short)-1], "."))
}

// stored returns the table or view of a name in the catalog, or nil.
func (r *Runner) stored(ctx context.Context, parts []string) (catalog.TableName, *catalog.Table, error) {
	name, err := r.tableName("", parts)
	if err != nil {
		return name, nil, err
	}
	t, err := r.Catalog.Table(ctx, name)
	return name, t, err
}

// object is what a name means: a temporary view, or something in the catalog.
type object struct {
	name      []string // as it was written
	temporary *temporary
	*catalog.Table
}

func (o object) isView() bool { return o.temporary != nil || o.Kind == catalog.View }

func (o object) shown() string {
	if o.temporary != nil {
		return types.QuoteName(o.name...)
	}
	return o.Quoted()
}

func (r *Runner) object(ctx context.Context, parts []string) (o object, err error) {
	if o = (object{name: parts, temporary: r.temporary(parts)}); o.temporary != nil {
		return o, nil
	}
	if _, o.Table, err = r.stored(ctx, parts); o.Table == nil && err == nil {
		err = notFound(types.QuoteName(parts...))
	}
	return o, err
}

// table is [Runner.object] for an operation that no view takes.
func (r *Runner) table(ctx context.Context, parts []string, operation string) (*catalog.Table, error) {
	o, err := r.object(ctx, parts)
	if err == nil && o.isView() {
		err = errIsView.New("operation", operation, "viewName", o.shown())
	}
	return o.Table, err
}

func (r *Runner) sameName(a, b string) bool { return r.Env.Call.Settings.SameName(a, b) }

// column returns the position of the named column, or -1.
func (r *Runner) column(schema types.Schema, name string) int {
	return slices.IndexFunc(schema, func(f types.Field) bool { return r.sameName(f.Name, name) })
}

// absolute returns the URI of a location. As in Spark, a relative one starts at base.
func absolute(location, base string) (string, error) {
	if location == "" {
		return "", errNoPath.New("location", "")
	}
	if scheme, _, ok := strings.Cut(location, ":"); base != "" && location[0] != '/' && (!ok || strings.Contains(scheme, "/")) {
		location = base + "/" + location
	}
	if strings.Contains(location, "://") && !strings.HasPrefix(location, "file:") {
		return strings.TrimSuffix(location, "/"), nil
	}
	_, path, err := store.Locate(location)
	return "file:" + path, err
}
