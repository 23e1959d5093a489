package command

import (
	"context"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errAsSerde = analysis("UNSUPPORTED_SHOW_CREATE_TABLE.ON_DATA_SOURCE_TABLE_WITH_AS_SERDE", "0A000",
	"The table <tableName> is not Hive's. Leave out AS SERDE.")

func (r *Runner) showCreate(ctx context.Context, s *ast.Inspect) ([]Row, error) {
	o, err := r.object(ctx, s.Name)
	switch {
	case err != nil:
		return nil, err
	case o.temporary != nil:
		return nil, errTemporary.New("operation", "SHOW CREATE TABLE", "viewName", o.shown())
	case o.isView():
		return []Row{{viewStatement(r.withoutSecrets(o).Table, r.schemaOf(ctx, o), r.schemaMode(o.Table))}}, nil
	case s.Extended:
		return nil, errAsSerde.New("tableName", o.shown())
	}
	return []Row{{tableStatement(r.withoutSecrets(o).Table)}}, nil
}

func stringLiteral(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'"
}

func identifiers(names []string, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = types.QuoteIfNeeded(name)
	}
	return strings.Join(parts, separator)
}

func columnList(schema types.Schema, typed bool) string {
	lines := make([]string, len(schema))
	for i, column := range schema {
		if lines[i] = types.QuoteIfNeeded(column.Name); typed {
			lines[i] += " " + resolve.DeclaredType(column).SQL()
		}
		if text, ok := column.Meta(types.DefaultKey); ok && typed {
			lines[i] += " DEFAULT " + text
		}
		if text, ok := column.Meta(types.CommentKey); ok {
			lines[i] += " COMMENT " + stringLiteral(text)
		}
	}
	return " (\n  " + strings.Join(lines, ",\n  ") + ")\n"
}

func propertyClause(keyword string, properties map[string]string) string {
	if len(properties) == 0 {
		return ""
	}
	pair := func(key, value string) string { return stringLiteral(key) + " = " + stringLiteral(value) }
	return keyword + " (\n  " + pairs(properties, ",\n  ", pair) + ")\n"
}

func commentClause(t *catalog.Table) string {
	if t.Comment == nil {
		return ""
	}
	return "COMMENT " + stringLiteral(*t.Comment) + "\n"
}

func tableStatement(t *catalog.Table) string {
	text := "CREATE TABLE " + identifiers(t.Parts(), ".") + columnList(t.Columns(), true) +
		"USING " + t.Format + "\n" + propertyClause("OPTIONS", t.Options)
	if t.PartitionBy != nil {
		text += "PARTITIONED BY (" + identifiers(t.PartitionBy, ", ") + ")\n"
	}
	if paths, _ := clustering(t); len(paths) > 0 {
		text += "CLUSTER BY (" + strings.Join(clusteringNames(paths), ", ") + ")\n"
	}
	if b := t.Buckets; b != nil {
		if text += "CLUSTERED BY (" + identifiers(b.By, ", ") + ")\n"; len(b.SortBy) > 0 {
			text += "SORTED BY (" + identifiers(b.SortBy, ", ") + ")\n"
		}
		text += "INTO " + strconv.Itoa(b.Count) + " BUCKETS\n"
	}
	if text += commentClause(t); t.Collation != "" {
		text += "COLLATION " + stringLiteral(t.Collation) + "\n"
	}
	if t.Kind == catalog.External {
		text += "LOCATION " + stringLiteral(t.Location) + "\n"
	}
	return text + propertyClause("TBLPROPERTIES", t.Properties)
}

func viewStatement(t *catalog.Table, schema types.Schema, mode string) string {
	if mode != "" {
		mode = "WITH SCHEMA " + mode + "\n"
	}
	return "CREATE VIEW " + identifiers(t.Parts()[1:], ".") + columnList(schema, false) + commentClause(t) +
		propertyClause("TBLPROPERTIES", t.Properties) + mode + "AS " + t.Query.Text + "\n"
}
