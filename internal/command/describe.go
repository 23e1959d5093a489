package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errViewPartition = analysis("FORBIDDEN_OPERATION", "42809", "The operation <statement> is not allowed on the <objectType>: <objectName>.")
	errNestedColumn  = legacy("1060", "<command> does not support nested column: <column>.")
)

// withoutSecrets returns the object as it may be shown.
func (r *Runner) withoutSecrets(o object) object {
	if o.Table != nil {
		rules := redact.By(r.Conf)
		o.Table = new(*o.Table)
		o.Options, o.Properties = rules.Options(o.Options), rules.Options(o.Properties)
		if o.Query != nil {
			o.Query = new(*o.Query)
			o.Query.Text = rules.SQL(o.Query.Text)
		}
	}
	return o
}

// pairs joins properties, each of which pair spells.
func pairs(properties map[string]string, separator string, pair func(key, value string) string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		all = append(all, pair(key, properties[key]))
	}
	return strings.Join(all, separator)
}

func equation(key, value string) string { return key + "=" + value }

func (r *Runner) describeDatabase(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	d, err := r.findDatabase(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	rows := []Row{{"Catalog Name", catalog.Name}, {"Namespace Name", d.Name}, {"Comment", databaseComment(d)}, {"Location", d.Location}, {"Owner", d.Owner}}
	if d.Collation != "" {
		rows = slices.Insert(rows, 3, Row{"Collation", d.Collation})
	}
	if s.Extended {
		list := pairs(redact.By(r.Conf).Options(d.Properties), ", ", func(key, value string) string { return "(" + key + "," + value + ")" })
		if list != "" {
			list = "(" + list + ")"
		}
		rows = append(rows, Row{"Properties", list})
	}
	return rows, nil
}

func describeSchema(schema types.Schema) (rows []Row) {
	for _, column := range schema {
		rows = append(rows, Row{column.Name, resolve.DeclaredType(column).String(), comment(column)})
	}
	return rows
}

func (r *Runner) describeQuery(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	rows, err := resolve.Query(ctx, s.Query, r.Env)
	if err != nil {
		return nil, err
	}
	return describeSchema(plan.SchemaOf(rows)), nil
}

func (r *Runner) describeColumn(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	selected, err := resolve.Query(ctx, &ast.Project{Input: &ast.Table{Name: s.Name}, Items: []ast.Expr{&ast.Name{Parts: s.Column}}}, r.Env)
	if err != nil {
		return nil, err
	}
	column := selected.Columns()[0].Field
	if qualifiers := len(s.Column) - 1; qualifiers > 0 && !r.sameName(s.Column[qualifiers-1], s.Name[len(s.Name)-1]) {
		return nil, errNestedColumn.New("command", "DESC TABLE COLUMN", "column", strings.Join(s.Column, "."))
	}
	text, ok := column.Meta(types.CommentKey)
	if !ok {
		text = "NULL"
	}
	rows := []Row{{"col_name", column.Name}, {"data_type", resolve.DeclaredType(column).String()}, {"comment", text}}
	if s.Extended {
		var known map[string]string
		if o.Table != nil && o.Statistics != nil {
			known = o.Statistics.Columns[column.Name]
		}
		for _, statistic := range columnStatistics {
			rows = append(rows, Row{statistic, cmp.Or(known[statistic], "NULL")})
		}
		if text, ok := column.Meta(types.DefaultKey); ok {
			rows = append(rows, Row{"default", text})
		}
	}
	return rows, nil
}

func (r *Runner) describeTable(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	schema := r.schemaOf(ctx, o)
	o = r.withoutSecrets(o)
	rows := describeSchema(schema)
	section := func(title string, facts details) {
		rows = append(rows, Row{"", "", ""}, Row{"# " + title, "", ""})
		for _, fact := range facts {
			rows = append(rows, Row{fact[0], fact[1], ""})
		}
	}
	if !o.isView() && o.PartitionBy != nil {
		rows = append(rows, Row{"# Partition Information", "", ""}, Row{"# col_name", "data_type", "comment"})
		rows = append(rows, describeSchema(o.PartitionColumns())...)
	}
	if !o.isView() {
		rows = append(rows, r.describeClustering(o.Table)...)
	}
	if s.Partition != nil {
		facts, err := r.partitionDetails(ctx, o, s.Partition)
		if s.Extended && err == nil {
			section("Detailed Partition Information", append(details{{"Database", o.Database}, {"Table", o.Name}}, facts...))
			section("Storage Information", append(bucketDetails(o.Table), storageDetails(o.Table, o.Location)...))
		}
		return rows, err
	}
	if s.Extended && o.temporary == nil {
		section("Detailed Table Information", r.tableDetails(o.Table, schema))
	}
	if defaults := describeDefaults(schema); defaults != nil && !o.isView() {
		section("Column Default Values", nil)
		rows = append(rows, defaults...)
	}
	return rows, nil
}

func describeDefaults(schema types.Schema) (rows []Row) {
	for _, column := range schema {
		if text, ok := column.Meta(types.DefaultKey); ok {
			rows = append(rows, Row{column.Name, column.Type.String(), text})
		}
	}
	return rows
}

const createdLayout = "Mon Jan 02 15:04:05 MST 2006"

// details is labels and their values.
type details [][2]string

func (d *details) add(label, value string) { *d = append(*d, [2]string{label, value}) }

func bracketed(names []string) string { return "[" + quoted(names, ", ") + "]" }

func (r *Runner) tableDetails(t *catalog.Table, schema types.Schema) details {
	d := details{
		{"Catalog", catalog.Name}, {"Database", t.Database}, {"Table", t.Name},
		{"Created Time", t.Created.Format(createdLayout)}, {"Last Access", "UNKNOWN"},
		{"Created By", "Firesteel"}, {"Type", string(t.Kind)},
	}
	if t.Kind != catalog.View {
		d.add("Provider", t.Format)
	}
	if d = append(d, bucketDetails(t)...); t.Comment != nil {
		d.add("Comment", *t.Comment)
	}
	if t.Collation != "" {
		d.add("Collation", t.Collation)
	}
	if q := t.Query; q != nil {
		columns := q.Columns
		if q.SchemaMode == string(ast.SchemaEvolution) {
			columns = schema.Names()
		}
		if d = append(d, details{{"View Text", q.Text}, {"View Original Text", q.Text}}...); r.hasSchemaModes() {
			d.add("View Schema Mode", q.SchemaMode)
		}
		d = append(d, details{{"View Catalog and Namespace", catalog.Name + "." + q.Database}, {"View Query Output Columns", bracketed(columns)}}...)
	}
	if len(t.Properties) > 0 {
		d.add("Table Properties", "["+pairs(t.Properties, ", ", equation)+"]")
	}
	if t.Statistics != nil {
		d.add("Statistics", statisticsText(t.Statistics))
	}
	if t.Kind != catalog.View {
		d = append(d, storageDetails(t, t.Location)...)
	}
	if t.PartitionBy != nil {
		d.add("Partition Provider", "Catalog")
	}
	return d
}

func bucketDetails(t *catalog.Table) details {
	if t.Buckets == nil {
		return nil
	}
	return details{{"Num Buckets", strconv.Itoa(t.Buckets.Count)}, {"Bucket Columns", bracketed(t.Buckets.By)}, {"Sort Columns", bracketed(t.Buckets.SortBy)}}
}

func storageDetails(t *catalog.Table, location string) details {
	d := details{{"Location", location}}
	if len(t.Options) > 0 {
		d.add("Storage Properties", "["+pairs(t.Options, ", ", equation)+"]")
	}
	return d
}

func (r *Runner) describedPartition(ctx context.Context, o object, clause ast.PartitionSpec) (p partition, folder string, err error) {
	if o.isView() {
		return nil, "", errViewPartition.New("statement", "DESC PARTITION", "objectType", "VIEW", "objectName", o.shown())
	}
	return r.existingPartition(ctx, o.Table, clause)
}

func (r *Runner) partitionDetails(ctx context.Context, o object, clause ast.PartitionSpec) (details, error) {
	p, folder, err := r.describedPartition(ctx, o, clause)
	if err != nil {
		return nil, err
	}
	d := append(details{{"Partition Values", "[" + p.text(o.Table, equation) + "]"}}, storageDetails(o.Table, o.PartitionLocation(folder))...)
	if measured := o.PartitionStatistics[folder]; measured != nil {
		d.add("Partition Statistics", statisticsText(measured))
	}
	return d, nil
}

// information is the last column of SHOW TABLE EXTENDED.
func (r *Runner) information(ctx context.Context, o object, clause ast.PartitionSpec) (text string, err error) {
	schema := r.schemaOf(ctx, o)
	o = r.withoutSecrets(o)
	var d details
	switch {
	case clause != nil:
		d, err = r.partitionDetails(ctx, o, clause)
	case o.temporary != nil:
		d = details{{"Table", o.temporary.name}, {"Type", "VIEW"}, {"Schema", schema.Tree(0)}}
	default:
		if d = r.tableDetails(o.Table, schema); o.PartitionBy != nil {
			d.add("Partition Columns", bracketed(o.PartitionBy))
		}
		d.add("Schema", schema.Tree(0))
	}
	for _, fact := range d {
		text += fact[0] + ": " + fact[1] + "\n"
	}
	return text, err
}
