package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errUseAlterView  = analysis("EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW", "42809", "'<operation>' expects a table but <viewName> is a view. Use ALTER VIEW.")
	errUseAlterTable = analysis("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "42809", "The table <tableName> does not support <operation>. Use ALTER TABLE.")
	errTemporary     = analysis("EXPECT_PERMANENT_VIEW_NOT_TEMP", "42809", "'<operation>' expects a permanent view but <viewName> is a temp view.")
	errOtherDatabase = legacy("1073", "RENAME TABLE source and destination databases do not match: '<db>' != '<newDb>'.")
	errQualifiedName = legacy("1074", "A temporary view's new name has one part, unlike <newName>.")
	errChangeType    = analysis("NOT_SUPPORTED_CHANGE_COLUMN", "0A000",
		"ALTER TABLE cannot change <table>'s column <originName> with type <originType> to <newName> with type <newType>.")
	errSerde         = analysis("UNSUPPORTED_FEATURE.ALTER_TABLE_SERDE_FOR_DATASOURCE_TABLE", "0A000", "The table <tableName> is not Hive's, and has no SerDe.")
	errLoadData      = legacy("1261", "LOAD DATA is not supported for datasource tables: <tableIdentWithDB>.")
	errCollateBucket = analysis("CANNOT_ALTER_COLLATION_BUCKET_COLUMN", "428FR",
		"ALTER TABLE cannot change the collation of the bucket column <columnName> of the table <tableName>.")
	errChangePartition = analysis("CANNOT_ALTER_PARTITION_COLUMN", "428FR",
		"ALTER TABLE cannot change the partition column <columnName> of the table <tableName>.")
)

// operation names an alteration as errors do.
func operation(action ast.Alteration) string {
	switch a := action.(type) {
	case *ast.Truncate:
		return "TRUNCATE TABLE"
	case *ast.Repair:
		return "MSCK REPAIR TABLE"
	case *ast.AddPartitions:
		return "ALTER TABLE ADD PARTITION"
	case *ast.DropPartitions:
		return "ALTER TABLE DROP PARTITION"
	case *ast.RenamePartition:
		return "ALTER TABLE RENAME PARTITION"
	case *ast.Unavailable:
		return a.Operation
	}
	return "ALTER TABLE"
}

func (r *Runner) alterTable(ctx context.Context, s *ast.AlterTable) error {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return err
	}
	rename, renames := s.Action.(*ast.RenameTo)
	_, sets := s.Action.(*ast.SetProperties)
	switch {
	case renames && o.temporary != nil:
		return r.renameTemporary(o, rename.Name)
	case s.View && !o.isView():
		return errUseAlterTable.New("operation", "ALTER VIEW", "tableName", o.shown())
	case s.View && o.temporary != nil:
		return errTemporary.New("operation", "ALTER VIEW", "viewName", o.shown())
	case !s.View && o.isView() && (renames || sets):
		return errUseAlterView.New("operation", "ALTER TABLE", "viewName", o.shown())
	case !s.View && o.isView():
		return errIsView.New("operation", operation(s.Action), "viewName", o.shown())
	case renames:
		name, err := r.tableName(o.Database, rename.Name)
		if err != nil {
			return err
		} else if name.Database != o.Database {
			return errOtherDatabase.New("db", o.Database, "newDb", name.Database)
		}
		return r.Catalog.Rename(ctx, o.Table, name.Name)
	}
	d, err := r.Catalog.Database(ctx, o.Database)
	if err != nil {
		return err
	}
	change := func(t *catalog.Table) error { return r.alter(ctx, d, t, s.Action) }
	switch s.Action.(type) {
	case *ast.Truncate, *ast.DropPartitions, *ast.RenamePartition:
		if o.Kind == catalog.Managed {
			return r.alterFiles(ctx, o.Table, change)
		}
	}
	return r.Catalog.Alter(ctx, o.Table, change)
}

var errEntryBehind = sqlerr.Define("TABLE_ENTRY_NOT_UPDATED", "58030", sqlerr.General,
	"The rows of <tableName> have been changed, so do not repeat the statement. Its statistics or its list of partitions could not be updated: <reason>.")

func entryBehind(t *catalog.Table, err error) error {
	if err == nil {
		return nil
	}
	return errEntryBehind.New("tableName", t.Quoted(), "reason", cmp.Or(errors.Unwrap(err), err).Error()).Because(err)
}

// alterFiles is [catalog.Catalog.Alter] for a change of the table's rows too, which stands even if the entry cannot be stored.
func (r *Runner) alterFiles(ctx context.Context, t *catalog.Table, change func(*catalog.Table) error) error {
	changed := false
	err := r.Catalog.Alter(ctx, t, func(t *catalog.Table) error {
		err := change(t)
		changed = err == nil
		return err
	})
	if changed {
		return entryBehind(t, err)
	}
	return err
}

func (r *Runner) alter(ctx context.Context, d *catalog.Database, t *catalog.Table, action ast.Alteration) (err error) {
	switch a := action.(type) {
	case *ast.SetProperties:
		setProperties(t, a.Set, a.Unset)
	case *ast.SetOptions:
		t.Options = changed(t.Options, a.Options, nil)
	case *ast.SetCollation:
		t.Collation = a.Collation
	case *ast.SetSchemaMode:
		t.Query.SchemaMode = string(a.Mode)
		return r.checkSchemaMode(a.Mode)
	case *ast.SetClustering:
		return r.setClustering(t, a.Columns)
	case *ast.SetLocation:
		return setLocation(d, t, a.Location)
	case *ast.AddColumns:
		return r.addColumns(ctx, t, withDefaultCollation(a.Columns, t.Collation))
	case *ast.ChangeColumns:
		for i := 0; i < len(a.Changes) && err == nil; i++ {
			err = r.changeColumn(ctx, t, a.Changes[i])
		}
	case *ast.Truncate:
		return r.truncate(ctx, t, a)
	case *ast.Repair:
		return r.repair(ctx, t, a)
	case *ast.Unavailable:
		return unavailable(t, a.Operation)
	default:
		if err = r.alterPartitions(ctx, t, action); err == nil {
			t.Statistics, err = nil, r.checkPlaces(ctx, t)
		}
	}
	return err
}

func unavailable(t *catalog.Table, operation string) error {
	switch operation {
	case ast.SetSerde:
		return errSerde.New("tableName", t.Quoted())
	case ast.LoadData:
		return errLoadData.New("tableIdentWithDB", t.Quoted())
	}
	err := errOperation.New("tableName", t.Quoted(), "operation", operation)
	if operation == "MERGE INTO TABLE" || operation == "UPDATE TABLE" {
		err.Class = sqlerr.Unsupported // Spark finds out only when it plans these
	}
	return err
}

func (r *Runner) alterPartitions(ctx context.Context, t *catalog.Table, action ast.Alteration) error {
	if t.PartitionBy == nil {
		return errNoPartitions.New("action", operation(action), "tableName", t.Name)
	}
	switch a := action.(type) {
	case *ast.AddPartitions:
		return r.addPartitions(ctx, t, a)
	case *ast.DropPartitions:
		return r.dropPartitions(ctx, t, a)
	case *ast.MovePartition:
		return r.movePartition(ctx, t, a)
	}
	return r.renamePartition(ctx, t, action.(*ast.RenamePartition))
}

func setLocation(d *catalog.Database, t *catalog.Table, location string) (err error) {
	if t.Kind == catalog.Managed { // dropping it would delete a folder that it did not make
		return sqlerr.NotImplemented("SET LOCATION on a managed table")
	}
	before := *t
	before.PartitionLocations = maps.Clone(t.PartitionLocations)
	t.Location, err = absolute(location, d.Location)
	t.Statistics = nil
	for i := 0; i < len(t.Partitions) && err == nil; i++ { // as in Spark, they stay where they were
		err = place(t, t.Partitions[i], before.PartitionLocation(t.Partitions[i]))
	}
	return err
}

func (r *Runner) addColumns(ctx context.Context, t *catalog.Table, added types.Schema) error {
	for _, column := range added {
		if r.column(t.Columns(), column.Name) >= 0 {
			return types.ErrColumnExists.New("columnName", types.Quote(r.fold(column.Name)))
		} else if !column.Nullable {
			return errOperation.New("tableName", t.Quoted(), "operation", "ADD COLUMN with NOT NULL")
		}
	}
	added, err := r.storedColumns(ctx, t.Format, added, "ALTER TABLE ADD COLUMNS")
	t.Schema = slices.Insert(t.Schema, len(t.Schema)-len(t.PartitionBy), added...)
	if err == nil && t.Kind == catalog.Managed {
		err = file.CheckWrite(r.writeSpec(t, nil, nil))
	}
	return err
}

func (r *Runner) changeColumn(ctx context.Context, t *catalog.Table, change ast.ColumnChange) error {
	at := r.column(t.Columns(), change.Name)
	if at < 0 {
		return resolve.UnknownColumn([]string{change.Name}, t.Columns())
	}
	column := t.Schema[at]
	name, declared := types.Quote(column.Name), resolve.DeclaredType(column)
	switch {
	case slices.Contains(t.PartitionBy, column.Name):
		return errChangePartition.New("tableName", t.Quoted(), "columnName", name)
	case change.Type != nil && !types.EqualIgnoringNulls(change.Type, declared) && !differInCollations(change.Type, declared):
		return errChangeType.New("table", t.Quoted(), "originName", name, "originType", types.QuoteType(declared),
			"newName", name, "newType", types.QuoteType(change.Type))
	case change.Type != nil && !types.EqualIgnoringNulls(change.Type, declared):
		if t.Buckets != nil && slices.Contains(t.Buckets.By, column.Name) {
			return errCollateBucket.New("tableName", t.Quoted(), "columnName", name)
		}
		column.Type = change.Type.WithoutLengths().AsNullable()
		if declared != t.Schema[at].Type {
			column = column.WithMeta(types.DeclaredTypeKey, new(declaredText(change.Type)))
		}
	case change.Comment != nil:
		column = column.WithMeta(types.CommentKey, change.Comment)
	case change.Default != nil || change.DropDefault:
		column = column.WithMeta(types.DefaultKey, change.Default)
	}
	t.Schema[at] = column
	return resolve.CheckDefault(ctx, column, "ALTER TABLE ALTER COLUMN", r.Env)
}

// differInCollations reports whether a and b are alike but for collations. A map's
// keys keep theirs, since under another they could be equal.
func differInCollations(a, b *types.Type) bool {
	switch {
	case a.Kind != b.Kind || a.Kind == types.KindMap && !types.EqualIgnoringNulls(a.Key, b.Key):
		return false
	case !a.IsNested():
		return types.Equal(a.WithCollation(b.Collation), b)
	}
	return slices.EqualFunc(a.Parts(), b.Parts(), func(x, y types.Field) bool { return x.Name == y.Name && differInCollations(x.Type, y.Type) })
}
