package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errTwoDatabases = analysis("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "42K05",
		"SHOW COLUMNS with conflicting namespaces: <namespaceA> != <namespaceB>.")
	errUnpartitioned = analysis("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "42601", "Table <name> is not partitioned.")
)

func (r *Runner) showCatalogs(_ context.Context, s *ast.Inspect) ([]Row, error) {
	if !matcher(s.Pattern)(catalog.Name) {
		return nil, nil
	}
	if s.What == ast.ListCatalogs {
		return []Row{{catalog.Name, nil}}, nil
	}
	return []Row{{catalog.Name}}, nil
}

func (r *Runner) showCurrent(_ context.Context, s *ast.Inspect) ([]Row, error) {
	switch s.What {
	case ast.CurrentCatalog:
		return []Row{{catalog.Name}}, nil
	case ast.CurrentDatabase:
		return []Row{{r.Database()}}, nil
	}
	return []Row{{catalog.Name, r.Database()}}, nil
}

func (r *Runner) showDatabases(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	if s.Name != nil && (len(s.Name) > 1 || !strings.EqualFold(s.Name[0], catalog.Name)) {
		_, err := r.findDatabase(ctx, s.Name) // it has none inside it
		return nil, err
	}
	names, err := r.Catalog.Databases(ctx)
	matches := matcher(s.Pattern)
	names = slices.DeleteFunc(names, func(name string) bool { return !matches(name) })
	if s.What == ast.ShowDatabases {
		return oneColumn(names), err
	}
	for i := 0; i < len(names) && err == nil; i++ {
		var row []Row
		row, err = r.getDatabase(ctx, &ast.Inspect{Name: names[i : i+1]})
		rows = append(rows, row...)
	}
	return rows, err
}

func (r *Runner) getDatabase(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	d, err := r.findDatabase(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	return []Row{{d.Name, catalog.Name, databaseComment(d), d.Location}}, nil
}

func databaseComment(d *catalog.Database) string {
	if d.Name == catalog.DefaultDatabase {
		return cmp.Or(d.Comment, "default database")
	}
	return d.Comment
}

// objects returns what an inspection lists: a database's tables or views, and then the temporary views.
func (r *Runner) objects(ctx context.Context, s *ast.Inspect) (objects []object, err error) {
	database, err := r.databaseName(s.Name)
	if err != nil {
		return nil, err
	}
	temporaries := func(global bool, qualifier ...string) {
		views := r.viewsIn(global).all()
		for _, name := range slices.Sorted(maps.Keys(views)) {
			objects = append(objects, object{name: append(slices.Clip(qualifier), name), temporary: views[name]})
		}
	}
	if database == r.GlobalDatabase {
		temporaries(true, database)
	} else {
		tables, err := r.Catalog.Tables(ctx, database)
		if err != nil {
			return nil, err
		}
		for _, t := range tables {
			objects = append(objects, object{name: []string{database, t.Name}, Table: t})
		}
	}
	temporaries(false)
	matches, onlyViews := matcher(s.Pattern), s.What == ast.ShowViews || s.What == ast.ListViews
	return slices.DeleteFunc(objects, func(o object) bool { return !matches(o.name[len(o.name)-1]) || onlyViews && !o.isView() }), nil
}

func (r *Runner) showTables(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	objects, err := r.objects(ctx, s)
	if s.Partition != nil && err == nil && len(objects) == 0 {
		err = notFound(types.Quote(*s.Pattern))
	}
	for i := 0; i < len(objects) && err == nil; i++ {
		o, last := objects[i], len(objects[i].name)-1
		row := Row{strings.Join(o.name[:last], ""), o.name[last], o.temporary != nil}
		if s.What == ast.ShowTablesExtended {
			var information string
			information, err = r.information(ctx, o, s.Partition)
			row = append(row, information)
		}
		rows = append(rows, row)
	}
	return rows, err
}

func (r *Runner) listTables(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	objects, err := r.objects(ctx, s)
	for _, o := range objects {
		rows = append(rows, o.summary())
	}
	return rows, err
}

func (r *Runner) getTable(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	return []Row{o.summary()}, nil
}

// summary describes an object as spark.catalog does.
func (o object) summary() Row {
	if o.temporary == nil {
		return Row{o.name[len(o.name)-1], catalog.Name, Row{o.Database}, optional(o.Comment), string(o.Kind), false}
	}
	namespace := Row{}
	if len(o.name) > 1 {
		namespace = Row{o.name[0]}
	}
	return Row{o.name[len(o.name)-1], nil, namespace, optional(o.temporary.comment), "TEMPORARY", true}
}

func (r *Runner) isCached(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	cached, err := r.IsCached(ctx, s.Name)
	return []Row{{cached}}, err
}

func (r *Runner) showColumns(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	name := s.Name
	if len(name) == 1 {
		name = slices.Concat(s.Database, name)
	}
	o, err := r.object(ctx, name)
	if err != nil {
		return nil, err
	}
	if own := name[max(0, len(name)-2)]; s.Database != nil && !r.sameName(own, s.Database[len(s.Database)-1]) {
		return nil, errTwoDatabases.New("namespaceA", types.QuoteName(s.Database...), "namespaceB", types.Quote(own))
	}
	return oneColumn(r.schemaOf(ctx, o).Names()), nil
}

func (r *Runner) listColumns(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	t := cmp.Or(o.Table, &catalog.Table{})
	clustered, _ := clustering(t)
	for _, column := range r.schemaOf(ctx, o) {
		rows = append(rows, Row{column.Name, comment(column), resolve.DeclaredType(column).String(), column.Nullable,
			slices.Contains(t.PartitionBy, column.Name), t.Buckets != nil && slices.Contains(t.Buckets.By, column.Name),
			slices.ContainsFunc(clustered, func(path []string) bool { return slices.Equal(path, []string{column.Name}) })})
	}
	return rows, nil
}

func (r *Runner) showPartitions(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	t, err := r.table(ctx, s.Name, "SHOW PARTITIONS")
	if err != nil {
		return nil, err
	}
	if t.PartitionBy == nil {
		return nil, errUnpartitioned.New("name", t.Quoted())
	}
	p, err := r.partition(ctx, t, s.Partition)
	if err != nil {
		return nil, err
	}
	folders, err := r.matchingPartitions(ctx, t, p)
	return oneColumn(folders), err
}

func (r *Runner) showProperties(ctx context.Context, s *ast.Inspect) (rows []Row, err error) {
	o, err := r.object(ctx, s.Name)
	if err != nil || o.temporary != nil {
		return nil, err
	}
	o = r.withoutSecrets(o)
	properties := changed(o.Properties, nil, nil)
	for key, value := range o.Options {
		properties["option."+key] = value
	}
	if s.Pattern == nil {
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			rows = append(rows, Row{key, properties[key]})
		}
		return rows, nil
	}
	key := *s.Pattern
	if value, ok := properties[key]; ok {
		return []Row{{key, value}}, nil
	}
	return []Row{{key, "Table " + o.Dotted() + " does not have property: " + key}}, nil
}
