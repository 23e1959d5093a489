package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// members is a JSON object that keeps its order: each key, and then its value.
type members []any

func (m *members) add(pairs ...any) { *m = append(*m, pairs...) }

// MarshalJSON implements [json.Marshaler].
func (m members) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, part := range m {
		if i > 0 {
			out.WriteByte(",:"[i%2])
		}
		if err := encoder.Encode(part); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	return append(out.Bytes(), '}'), nil
}

func columnsJSON(schema types.Schema) []members {
	columns := make([]members, len(schema))
	for i, column := range schema {
		columns[i] = members{"name", column.Name, "type", typeJSON(column.Type), "nullable", column.Nullable}
		if text, ok := column.Meta(types.CommentKey); ok {
			columns[i].add("comment", text)
		}
		if text, ok := column.Meta(types.DefaultKey); ok {
			columns[i].add("default", text)
		}
	}
	return columns
}

func typeJSON(t *types.Type) members {
	switch t.Kind {
	case types.KindArray:
		return members{"name", "array", "element_type", typeJSON(t.Elem), "element_nullable", t.ContainsNull}
	case types.KindMap:
		return members{"name", "map", "key_type", typeJSON(t.Key), "value_type", typeJSON(t.Elem), "value_nullable", t.ContainsNull}
	case types.KindStruct:
		return members{"name", "struct", "fields", columnsJSON(t.Fields)}
	case types.KindDecimal:
		return members{"name", "decimal", "precision", t.Precision, "scale", t.Scale}
	case types.KindString:
		return members{"name", "string", "collation", cmp.Or(t.Collation, "UTF8_BINARY")}
	case types.KindTimestamp:
		return members{"name", "timestamp_ltz"}
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return members{"name", "interval", "start_unit", strings.ToLower(t.Start.String()), "end_unit", strings.ToLower(t.End.String())}
	}
	return members{"name", t.String()}
}

func (r *Runner) describeJSON(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	o, err := r.object(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	schema, name := r.schemaOf(ctx, o), []string{"system", "session", r.fold(s.Name[len(s.Name)-1])}
	if o.temporary == nil {
		name = o.Parts()
	}
	m := members{"table_name", name[2], "catalog_name", name[0], "namespace", name[1:2], "schema_name", name[1], "columns", columnsJSON(schema)}
	folder := ""
	if s.Partition != nil {
		var p partition
		if p, folder, err = r.describedPartition(ctx, o, s.Partition); err != nil {
			return nil, err
		}
		if m.add("partition_values", p); o.PartitionStatistics[folder] != nil {
			m.add("partition_statistics", statisticsText(o.PartitionStatistics[folder]))
		}
	}
	if o.temporary != nil {
		m.add("type", "VIEW", "view_query_output_columns", o.temporary.Sources)
	} else {
		o = r.withoutSecrets(o)
		m.addStorage(o.Table, folder)
		m.addTable(o.Table, r.schemaMode(o.Table))
	}
	text, err := m.MarshalJSON()
	return []Row{{string(text)}}, err
}

func (m *members) addStorage(t *catalog.Table, folder string) {
	if paths, ok := clustering(t); ok {
		m.add("clustering_columns", clusteringNames(paths))
	}
	if b := t.Buckets; b != nil {
		m.add("num_buckets", b.Count, "bucket_columns", b.By, "sort_columns", append([]string{}, b.SortBy...))
	}
	if t.Kind != catalog.View {
		m.add("location", t.PartitionLocation(folder))
	}
	if len(t.Options) > 0 {
		m.add("storage_properties", t.Options)
	}
}

func (m *members) addTable(t *catalog.Table, schemaMode string) {
	m.add("created_time", t.Created.Format(time.RFC3339), "last_access", "UNKNOWN", "created_by", "Firesteel", "type", t.Kind)
	if t.Kind != catalog.View {
		m.add("provider", t.Format)
	}
	if t.Comment != nil {
		m.add("comment", *t.Comment)
	}
	if q := t.Query; q != nil {
		if m.add("view_text", q.Text, "view_original_text", q.Text); schemaMode != "" {
			m.add("view_schema_mode", schemaMode)
		}
		m.add("view_catalog_and_namespace", catalog.Name+"."+q.Database, "view_query_output_columns", q.Columns)
	}
	if len(t.Properties) > 0 {
		m.add("table_properties", t.Properties)
	}
	if s := t.Statistics; s != nil {
		m.add("statistics", members{"size_in_bytes", s.Bytes, "num_rows", cmp.Or(s.Rows, new(int64))})
	}
	if t.PartitionBy != nil {
		m.add("partition_provider", "Catalog", "partition_columns", t.PartitionBy)
	}
	if t.Query != nil {
		m.add("view_creation_spark_configuration", t.Query.Settings)
	}
	m.add("collation", cmp.Or(t.Collation, "UTF8_BINARY"))
}
