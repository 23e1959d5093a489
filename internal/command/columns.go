package command

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const maxBuckets = 100_000

var formatsWithDefaults = []string{"csv", "json", "orc", "parquet"}

var (
	errNoDefaults   = analysis("DEFAULT_UNSUPPORTED", "42623", "<statementType> cannot give a column a DEFAULT in the format <dataSource>.")
	errNoSuchColumn = analysis("COLUMN_NOT_DEFINED_IN_TABLE", "42703",
		"<colType> column <colName> is not defined in table <tableName>, whose columns are <tableCols>.")
	errBucketCount  = analysis("INVALID_BUCKET_COUNT", "22003", "The number of buckets is from 1 to <bucketingMaxBuckets>, not <numBuckets>.")
	errBucketType   = analysis("INVALID_BUCKET_COLUMN_DATA_TYPE", "42601", "Cannot use <type> for a bucket column, as it has a collation.")
	errBucketColumn = legacy("1166", "The bucketing or sorting column '<bucketCol>' cannot be among the partition columns '<normalizedPartCols>'.")
)

// storedColumns checks columns, and returns them as the catalog keeps them.
func (r *Runner) storedColumns(ctx context.Context, format string, columns types.Schema, statement string) (types.Schema, error) {
	if err := coerce.CheckStoredCollations(r.Env.Call.Settings, columns); err != nil {
		return nil, err
	}
	columns = columns.AsNullable()
	seen := make(map[string]bool, len(columns))
	for i, column := range columns {
		name := r.fold(column.Name)
		if seen[name] {
			return nil, types.ErrColumnExists.New("columnName", types.Quote(name))
		}
		seen[name] = true
		if plain := column.Type.WithoutLengths(); plain != column.Type {
			column = column.WithMeta(types.DeclaredTypeKey, new(declaredText(column.Type)))
			column.Type = plain
		}
		if _, ok := column.Meta(types.DefaultKey); ok && !slices.Contains(formatsWithDefaults, strings.ToLower(format)) {
			return nil, errNoDefaults.New("statementType", statement, "dataSource", format)
		}
		var err error
		if columns[i], err = resolve.WithExistsDefault(ctx, column.WithMeta(types.GeneratedNameKey, nil), statement, r.Env); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func withDefaultCollation(columns types.Schema, collation string) types.Schema {
	return types.Struct(columns...).WithDefaultCollation(collation).Fields
}

// declaredText spells a type as Spark's metadata does, unless a field's name needs quotes.
func declaredText(t *types.Type) string {
	if text := t.SQL(); strings.Contains(text, "`") {
		return text
	}
	return t.String()
}

// arrange checks a table's columns, partitions and buckets, and moves the
// partition columns to the end.
func (r *Runner) arrange(ctx context.Context, t *catalog.Table) error {
	columns, err := r.storedColumns(ctx, t.Format, t.Columns(), "CREATE TABLE")
	if err != nil {
		return err
	}
	if t.PartitionBy, err = r.ownNames(t, "partition", t.PartitionBy); err != nil {
		return err
	}
	if len(t.PartitionBy) == len(columns) && len(columns) > 0 {
		return file.ErrAllPartitions.New()
	}
	for _, name := range t.PartitionBy {
		at := r.column(columns, name)
		column := columns[at]
		if column.Type.InMicros().Layout() >= types.LayoutList || column.Type.Kind == types.KindCalendarInterval || column.Type.IsCollated() {
			return file.ErrPartitionType.New("type", types.QuoteType(column.Type))
		}
		columns = append(slices.Delete(columns, at, at+1), column)
	}
	if t.Schema = catalog.Schema(columns); t.Buckets == nil {
		return nil
	}
	b := *t.Buckets
	if t.Buckets = &b; b.Count < 1 || b.Count > maxBuckets {
		return errBucketCount.New("bucketingMaxBuckets", strconv.Itoa(maxBuckets), "numBuckets", strconv.Itoa(b.Count))
	}
	if b.By, err = r.ownNames(t, "bucket", b.By); err != nil {
		return err
	}
	for _, name := range b.By {
		if t := columns[r.column(columns, name)].Type; t.IsCollated() {
			return errBucketType.New("type", types.QuoteType(t))
		}
	}
	b.SortBy, err = r.ownNames(t, "sort", b.SortBy)
	for _, name := range slices.Concat(b.By, b.SortBy) {
		if slices.Contains(t.PartitionBy, name) {
			return errBucketColumn.New("bucketCol", name, "normalizedPartCols", strings.Join(t.PartitionBy, ", "))
		}
	}
	return err
}

// ownNames returns a list of columns as the table spells them.
func (r *Runner) ownNames(t *catalog.Table, role string, given []string) (names []string, err error) {
	for _, name := range given {
		at := r.column(t.Columns(), name)
		if at < 0 {
			return nil, errNoSuchColumn.New("colType", role, "colName", types.Quote(name), "tableName", t.Quoted(),
				"tableCols", quoted(t.Columns().Names(), ", "))
		}
		if slices.Contains(names, t.Schema[at].Name) {
			return nil, types.ErrColumnExists.New("columnName", types.Quote(r.fold(name)))
		}
		names = append(names, t.Schema[at].Name)
	}
	return names, nil
}
