package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/pinot"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const overwriteModeOption = "partitionoverwritemode"

var (
	errWriteTo     = legacy("1012", "Cannot write into v1 table: <identifier>. Use saveAsTable or insertInto.")
	errSomeColumns = legacy("1169", "Requested partitioning does not match the table <tableName>. "+
		"Requested partitions: <normalizedPartSpec>. Table partitions: <partColNames>.")
	errStaticOrder = legacy("1147", "Of the partition columns <partColumns>, those with a constant value must come first.")

	errAppendToView = legacy("1158", "Saving data into a view is not allowed.")
	errAppendFormat = legacy("1159", "The format of the existing table <tableName> is `<existingProvider>`. "+
		"It doesn't match the specified format `<specifiedProvider>`.")
	errAppendWidth = legacy("1161", "The column number of the existing table <tableName> (<existingTableSchema>) "+
		"doesn't match the data schema (<querySchema>).")
	errAppendColumn     = legacy("1162", "Cannot resolve '<col>' given input columns: [<inputColumns>].")
	errAppendPartitions = legacy("1163", "Specified partitioning does not match that of the existing table <tableName>. "+
		"Specified partition columns: [<specifiedPartCols>]. Existing partition columns: [<existingPartCols>].")
	errAppendBuckets = legacy("1164", "Specified bucketing does not match that of the existing table <tableName>. "+
		"Specified bucketing: <specifiedBucketString>. Existing bucketing: <existingBucketString>.")
)

// writeSpec describes an append to a table. rows may be nil.
func (r *Runner) writeSpec(t *catalog.Table, rows plan.Node, options map[string]string) file.WriteSpec {
	spec := file.WriteSpec{
		Format: t.Format, Path: t.Location, Mode: ast.Append, Schema: t.Columns(), PartitionBy: t.PartitionBy,
		Options: merged(r.Conf.WriteOptions(t.Format, merged(t.Options, options))), Settings: r.Env.Call.Settings,
	}
	if rows != nil {
		spec.Schema = plan.SchemaOf(rows)
		// JSON must spell out a null that would otherwise be read as the default.
		for _, column := range t.Schema {
			if text, ok := column.Meta(types.ExistsDefaultKey); ok {
				if at := r.column(spec.Schema, column.Name); at >= 0 {
					spec.Schema[at] = spec.Schema[at].WithMeta(types.ExistsDefaultKey, &text)
				}
			}
		}
	}
	if t.Buckets != nil {
		spec.Buckets = file.Buckets(*t.Buckets)
	}
	return spec
}

func (r *Runner) insert(ctx context.Context, s *ast.Insert) error {
	if view := r.temporary(s.Table); view != nil {
		if read, files := view.Query.(*ast.Read); files {
			return r.insertIntoFiles(ctx, view, read, s)
		}
	}
	t, err := r.table(ctx, s.Table, "INSERT")
	if err != nil {
		return err
	}
	if s.WriteTo && !pinot.Handles(t.Format) {
		return errWriteTo.New("identifier", t.Quoted())
	}
	return r.insertInto(ctx, t, s)
}

// planInsert returns the rows of an insert, how to write them, and its constant partition values.
func (r *Runner) planInsert(ctx context.Context, t *catalog.Table, s *ast.Insert) (rows plan.Node, spec file.WriteSpec, static partition, err error) {
	if pinot.Handles(t.Format) {
		return r.planPinotInsert(ctx, t, s)
	}
	static, constants, err := r.staticPartition(ctx, t, s.Partition)
	if err != nil {
		return nil, spec, nil, err
	}
	target := resolve.Target{Name: t.Quoted(), Schema: t.Columns(), Static: constants, Columns: s.Columns, ByName: s.ByName}
	if rows, err = resolve.Insert(ctx, s.Query, target, r.Env); err != nil {
		return nil, spec, nil, err
	}
	if spec = r.writeSpec(t, rows, s.Options); s.Overwrite {
		mode := spec.Options[overwriteModeOption]
		spec.Mode, spec.Dynamic = ast.Overwrite, strings.EqualFold(mode, "dynamic") && len(static) < len(t.PartitionBy)
		if spec.Static = static; !spec.Dynamic && r.hasRead(t.TableName) {
			err = errReadsItself.New("table", t.Quoted())
		}
	}
	return rows, spec, static, err
}

func (r *Runner) insertInto(ctx context.Context, t *catalog.Table, s *ast.Insert) error {
	rows, spec, static, err := r.planInsert(ctx, t, s)
	if err != nil {
		return err
	}
	if s.IfAbsent && len(static) > 0 {
		if present, err := r.matchingPartitions(ctx, t, static); err != nil || len(present) > 0 {
			return err
		}
	}
	if folder := static.folder(t); len(static) == len(t.PartitionBy) && t.PartitionLocations[folder] != "" {
		return r.insertApart(ctx, t, folder, rows, spec)
	}
	return r.Write(ctx, rows, spec, func(w *file.Write) error { return r.publish(ctx, t, w, spec, static) })
}

// publish commits an insert, unless its table has gone, and keeps the table's partitions in step.
func (r *Runner) publish(ctx context.Context, t *catalog.Table, w *file.Write, spec file.WriteSpec, static partition) error {
	var written []string
	if t.PartitionBy != nil {
		written = w.Partitions()
	}
	empty := len(written) == 0 && len(static) > 0 && len(static) == len(t.PartitionBy)
	if empty {
		written = []string{static.folder(t)}
	}
	if err := refuseApart(t, written, static, spec.Mode == ast.Overwrite && !spec.Dynamic); err != nil {
		return err
	}
	if t.Kind == catalog.External && len(written) > 0 || t.Statistics != nil {
		// First, so that no row is published and yet hidden, or followed by an error.
		err := r.Catalog.Alter(ctx, t, func(t *catalog.Table) error {
			t.Statistics = nil
			register(t, written...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return r.alterFiles(ctx, t, func(t *catalog.Table) error {
		if err := w.Commit(); err != nil {
			return err
		}
		if t.Statistics = nil; spec.Mode == ast.Overwrite && !spec.Dynamic {
			forget(t, func(folder string) bool { return static.covers(t, folder) })
		}
		if register(t, written...); empty {
			return entryBehind(t, r.makeFolders(ctx, t, written))
		}
		return nil
	})
}

// staticPartition reads INSERT's PARTITION clause.
func (r *Runner) staticPartition(ctx context.Context, t *catalog.Table, clause ast.PartitionSpec) (partition, map[string]ast.Expr, error) {
	static, err := r.partition(ctx, t, clause)
	if err != nil || clause == nil {
		return nil, nil, err
	}
	constants := map[string]ast.Expr{}
	var given []string
	for _, item := range clause {
		if given = append(given, t.Schema[r.column(t.Columns(), item.Column)].Name); item.Value != nil {
			constants[given[len(given)-1]] = item.Value
		}
	}
	if len(clause) != len(t.PartitionBy) {
		return nil, nil, errSomeColumns.New("tableName", t.Quoted(), "normalizedPartSpec", strings.Join(given, ","),
			"partColNames", strings.Join(t.PartitionBy, ","))
	}
	if slices.ContainsFunc(t.PartitionBy[:len(static)], func(name string) bool { return constants[name] == nil }) {
		return nil, nil, errStaticOrder.New("partColumns", "["+strings.Join(t.PartitionBy, ",")+"]")
	}
	return static, constants, nil
}

// appendAsTable is saveAsTable on a table that exists, which the writer must describe as it is.
func (r *Runner) appendAsTable(ctx context.Context, s *ast.CreateTable, t *catalog.Table) error {
	if t.Kind == catalog.View {
		return errAppendToView.New()
	}
	if format := r.format(s.Format); !strings.EqualFold(format, t.Format) {
		return errAppendFormat.New("tableName", t.Dotted(), "existingProvider", t.Format, "specifiedProvider", format)
	}
	rows, err := resolve.Query(ctx, s.Query, r.Env)
	if err != nil {
		return err
	}
	schema := plan.SchemaOf(rows)
	if len(schema) != len(t.Schema) {
		return errAppendWidth.New("tableName", t.Dotted(), "existingTableSchema", types.Struct(t.Schema...).String(),
			"querySchema", types.Struct(schema...).String())
	}
	columns := make([]ast.Expr, len(schema))
	for i, column := range t.Schema {
		if columns[i] = (&ast.Name{Parts: []string{column.Name}}); r.column(schema, column.Name) < 0 {
			return errAppendColumn.New("col", column.Name, "inputColumns", strings.Join(schema.Names(), ", "))
		}
	}
	if !slices.EqualFunc(s.PartitionBy, t.PartitionBy, r.sameName) {
		return errAppendPartitions.New("tableName", t.Dotted(), "specifiedPartCols", strings.Join(s.PartitionBy, ", "),
			"existingPartCols", strings.Join(t.PartitionBy, ", "))
	}
	if err := r.checkSameClustering(t, s.ClusterBy); err != nil {
		return err
	}
	if given, own := describeBuckets((*catalog.Buckets)(s.Buckets)), describeBuckets(t.Buckets); !r.sameName(given, own) {
		return errAppendBuckets.New("tableName", t.Dotted(), "specifiedBucketString", given, "existingBucketString", own)
	}
	return r.insertInto(ctx, t, &ast.Insert{Query: &ast.Project{Input: s.Query, Items: columns}, Options: s.Options})
}

func describeBuckets(b *catalog.Buckets) string {
	if b == nil {
		return "not bucketed"
	}
	text := fmt.Sprintf("%d buckets, bucket columns: [%s]", b.Count, strings.Join(b.By, ", "))
	if len(b.SortBy) > 0 {
		text += ", sort columns: [" + strings.Join(b.SortBy, ", ") + "]"
	}
	return text
}
