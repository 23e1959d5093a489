package file

import (
	"context"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// setSchema adds the partition columns. One that the files hold too keeps its
// place, and one that the user gave keeps its type and moves to the end.
func (t *table) setSchema(schema types.Schema, given bool, names []string, texts [][]string) {
	for i, name := range names {
		column, at := types.Field{Name: name, Nullable: true}, t.find(schema, name)
		if at >= 0 && given {
			column = schema[at]
			schema, at = slices.Delete(schema, at, at+1), -1
		} else if strings.EqualFold(t.options.Get("spark.sql.sources.partitionColumnTypeInference.enabled", ""), "false") {
			column.Type = types.String
		} else {
			column.Type = inferType(texts[i])
			if column.Type == types.Timestamp && t.settings.LocalTimestamps() {
				column.Type = types.TimestampNTZ
			}
		}
		if at >= 0 {
			schema[at] = column
		} else {
			schema = append(schema, column)
		}
	}
	t.schema = schema
	for _, name := range names {
		t.partitionColumns = append(t.partitionColumns, t.find(schema, name))
	}
}

func (t *table) inferSchema(ctx context.Context, files []dataFile) (types.Schema, error) {
	if format, ok := t.format.(codec.RowFormat); ok {
		return t.inferFromRows(ctx, format, files)
	}
	merge, err := t.options.Bool("mergeSchema", false)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errNoSchema.New("format", t.title)
	}
	files = slices.SortedFunc(slices.Values(files), func(a, b dataFile) int { return strings.Compare(a.Path, b.Path) })
	if merge {
		if files, _, err = t.inspectAll(ctx, files); err != nil { // in parallel
			return nil, err
		}
	}
	var whole *types.Type
	for i := 0; i < len(files) && (merge || whole == nil); i++ {
		layout, err := t.inspect(ctx, files[i].Entry)
		if t.ignoring.skips(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		schema, err := layout.Schema()
		if err != nil {
			return nil, err
		} else if schema == nil { // as in the empty ORC files that Hive leaves
			continue
		}
		next := types.Struct(schema...)
		if whole != nil {
			if next = t.merged(whole, next); next == nil {
				return nil, errMerge.New("left", types.QuoteType(whole), "right", types.QuoteType(types.Struct(schema...)))
			}
		}
		whole = next
	}
	if whole == nil {
		return nil, errNoSchema.New("format", t.title)
	}
	return whole.Fields, nil
}

// merged returns the type with the fields of both a and b, or nil if there is none.
func (t *table) merged(a, b *types.Type) *types.Type {
	if types.EqualIgnoringNulls(a, b) {
		return a
	}
	if a.Kind != b.Kind || !a.IsNested() && (a.Kind != types.KindDecimal || a.Scale != b.Scale) {
		return nil
	}
	both, ok := *a, true
	merge := func(into **types.Type, other *types.Type) {
		if other != nil {
			*into = t.merged(*into, other)
			ok = ok && *into != nil
		}
	}
	both.Precision, both.Fields = max(a.Precision, b.Precision), slices.Clone(a.Fields)
	merge(&both.Key, b.Key)
	merge(&both.Elem, b.Elem)
	for _, field := range b.Fields {
		if at := t.find(a.Fields, field.Name); at < 0 {
			both.Fields = append(both.Fields, field)
		} else if ok {
			merge(&both.Fields[at].Type, field.Type)
		}
	}
	if !ok {
		return nil
	}
	return &both
}
