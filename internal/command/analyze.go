package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errAnalyzeView      = analysis("UNSUPPORTED_FEATURE.ANALYZE_VIEW", "0A000", "A view has no statistics.")
	errAnalyzeTemporary = analysis("UNSUPPORTED_FEATURE.ANALYZE_UNCACHED_TEMP_VIEW", "0A000", "The temporary view <viewName> has no statistics.")
	errAnalyzeType      = analysis("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE", "0A000",
		"The column <columnName> of <tableName> is <columnType>, which has no statistics.")
	errAnalyzeColumn = analysis("COLUMN_NOT_FOUND", "42703", "The column <colName> cannot be found.")
)

// analyze records statistics for DESCRIBE. Queries plan from the files' own.
func (r *Runner) analyze(ctx context.Context, s *ast.Analyze) error {
	if s.Table == nil {
		return r.analyzeDatabase(ctx, s)
	}
	o, err := r.object(ctx, s.Table)
	switch ofColumns := s.AllColumns || s.Columns != nil; {
	case err != nil:
		return err
	case o.temporary != nil && ofColumns:
		return errAnalyzeTemporary.New("viewName", o.shown())
	case o.temporary != nil:
		return errTemporary.New("operation", "ANALYZE TABLE", "viewName", o.shown())
	case o.isView():
		return errAnalyzeView.New()
	case s.Partition != nil && !ofColumns:
		return r.analyzePartitions(ctx, o.Table, s)
	}
	return r.analyzeTable(ctx, o.Table, s)
}

func (r *Runner) analyzeDatabase(ctx context.Context, s *ast.Analyze) error {
	database, err := r.databaseName(s.Database)
	if err != nil {
		return err
	}
	tables, err := r.Catalog.Tables(ctx, database)
	for i := 0; i < len(tables) && err == nil; i++ {
		if tables[i].Kind != catalog.View {
			err = r.analyzeTable(ctx, tables[i], s)
		}
	}
	return err
}

func (r *Runner) analyzeTable(ctx context.Context, t *catalog.Table, s *ast.Analyze) (err error) {
	folders := []string{""}
	if t.PartitionBy != nil {
		if folders, err = r.matchingPartitions(ctx, t, nil); err != nil {
			return err
		}
	}
	measured, err := r.measure(ctx, t, folders, &ast.Table{Name: t.Parts()}, s.NoScan)
	if err != nil {
		return err
	}
	names := s.Columns
	if s.AllColumns {
		names = t.Columns().Names()
	}
	columns := map[string]map[string]string{}
	for _, name := range names {
		at := r.column(t.Columns(), name)
		if at < 0 {
			return errAnalyzeColumn.New("colName", types.Quote(name), "caseSensitiveConfig", `"spark.sql.caseSensitive"`)
		}
		if columns[t.Schema[at].Name], err = r.measureColumn(ctx, t, t.Schema[at]); err != nil {
			return err
		}
	}
	return r.Catalog.Alter(ctx, t, func(t *catalog.Table) error {
		if old := t.Statistics; old != nil && old.Bytes == measured.Bytes {
			measured.Rows = cmp.Or(measured.Rows, old.Rows)
			maps.Copy(measured.Columns, old.Columns)
		}
		maps.Copy(measured.Columns, columns)
		t.Statistics = measured
		return nil
	})
}

func (r *Runner) analyzePartitions(ctx context.Context, t *catalog.Table, s *ast.Analyze) error {
	p, err := r.partition(ctx, t, s.Partition)
	if err != nil {
		return err
	}
	folders, err := r.matchingPartitions(ctx, t, p)
	if err != nil {
		return err
	} else if len(folders) == 0 && len(p) > 0 {
		return p.error(errNoPartition, t)
	}
	measured := map[string]*catalog.Statistics{}
	for _, folder := range folders {
		var rows ast.Relation = &ast.Table{Name: t.Parts()}
		for _, column := range t.PartitionColumns() {
			value := &ast.Cast{Input: &ast.Literal{Type: types.String, Value: optional(partitionOf(t, folder)[column.Name])}, To: column.Type}
			rows = &ast.Filter{Input: rows, Condition: &ast.Call{Name: []string{"<=>"}, Args: []ast.Expr{&ast.Name{Parts: []string{column.Name}}, value}}}
		}
		if measured[folder], err = r.measure(ctx, t, []string{folder}, rows, s.NoScan); err != nil {
			return err
		}
	}
	return r.Catalog.Alter(ctx, t, func(t *catalog.Table) error {
		for folder, old := range t.PartitionStatistics {
			measured[folder] = cmp.Or(measured[folder], old)
		}
		t.PartitionStatistics = measured
		return nil
	})
}

// measure returns the size of some partitions, and unless noScan the number of their rows.
func (r *Runner) measure(ctx context.Context, t *catalog.Table, folders []string, rows ast.Relation, noScan bool) (*catalog.Statistics, error) {
	measured := &catalog.Statistics{Columns: map[string]map[string]string{}}
	for _, folder := range folders {
		err := r.inStore(ctx, t.PartitionLocation(folder), t.Options, func(s store.Store, root string) error {
			return addSizes(ctx, s, root, &measured.Bytes)
		})
		if err != nil {
			return nil, err
		}
	}
	if noScan {
		return measured, nil
	}
	row, err := r.aggregates(ctx, rows, "count(*)")
	if err != nil {
		return nil, err
	}
	measured.Rows = new(row[0].(int64))
	return measured, nil
}

func addSizes(ctx context.Context, s store.Store, root string, bytes *int64) error {
	entry, err := s.Stat(ctx, root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !entry.Folder {
		*bytes += entry.Size
		return err
	}
	entries, err := s.List(ctx, root)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := path.Base(entries[i].Path); {
		case strings.HasPrefix(name, "_"), strings.HasPrefix(name, "."):
		case entries[i].Folder:
			err = addSizes(ctx, s, entries[i].Path, bytes)
		default:
			*bytes += entries[i].Size
		}
	}
	return err
}

// aggregates evaluates aggregate expressions over all of rows.
func (r *Runner) aggregates(ctx context.Context, rows ast.Relation, texts ...string) (row Row, err error) {
	items := make([]ast.Expr, len(texts))
	for i, text := range texts {
		if items[i], err = parser.Expression(r.Env.Call.Settings, text); err != nil {
			return nil, err
		}
	}
	node, err := resolve.Query(ctx, &ast.Project{Input: rows, Items: items}, r.Env)
	if err != nil {
		return nil, err
	}
	err = r.Env.Run(ctx, node, func(batch *vector.Batch) error {
		for _, column := range batch.Clone().Columns {
			row = append(row, column.Value(0))
		}
		return nil
	})
	return row, err
}

// columnStatistics is what DESCRIBE shows of a column, in order.
var columnStatistics = []string{"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"}

func (r *Runner) measureColumn(ctx context.Context, t *catalog.Table, column types.Field) (map[string]string, error) {
	widths := map[types.Kind]int{
		types.KindBoolean: 1, types.KindByte: 1, types.KindShort: 2, types.KindInt: 4, types.KindLong: 8, types.KindFloat: 4, types.KindDouble: 8,
		types.KindDecimal: 8, types.KindDate: 4, types.KindTime: 8, types.KindTimestamp: 8, types.KindTimestampNTZ: 8, types.KindString: 20, types.KindBinary: 100,
	}
	kind, name := column.Type.Kind, types.Quote(column.Name)
	if widths[kind] == 0 {
		return nil, errAnalyzeType.New("tableName", t.Quoted(), "columnName", name, "columnType", types.QuoteType(column.Type))
	} else if kind == types.KindDecimal && column.Type.Precision > 18 {
		widths[kind] = 16
	}
	width := strconv.Itoa(widths[kind])
	texts := []string{"min(" + name + ")", "max(" + name + ")", "count(*) - count(" + name + ")",
		"least(approx_count_distinct(" + name + "), count(" + name + "))", width, width}
	switch kind {
	case types.KindString, types.KindBinary:
		texts[0], texts[1] = "NULL", "NULL"
		texts[4], texts[5] = "nvl(ceil(avg(length("+name+"))), "+width+")", "nvl(max(length("+name+")), "+width+")"
	case types.KindTimestamp, types.KindTimestampNTZ:
		pattern := map[types.Kind]string{types.KindTimestamp: " Z"}[kind]
		for i := range 2 {
			texts[i] = "date_format(" + texts[i] + ", 'yyyy-MM-dd HH:mm:ss.SSSSSS" + pattern + "')"
		}
	}
	for i, text := range texts {
		texts[i] = "CAST(" + text + " AS STRING)"
	}
	row, err := r.aggregates(ctx, &ast.Table{Name: t.Parts()}, texts...)
	measured := map[string]string{}
	for i, value := range row {
		if text, ok := value.(string); ok {
			measured[columnStatistics[i]] = text
		}
	}
	return measured, err
}

func statisticsText(s *catalog.Statistics) string {
	if s.Rows == nil {
		return fmt.Sprintf("%d bytes", s.Bytes)
	}
	return fmt.Sprintf("%d bytes, %d rows", s.Bytes, *s.Rows)
}
