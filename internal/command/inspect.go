package command

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// inspection is the answer to one kind of [ast.Inspect].
type inspection struct {
	schema string
	rows   func(r *Runner, ctx context.Context, s *ast.Inspect) ([]Row, error)
}

func (i inspection) columns() types.Schema {
	schema, _ := parser.Schema(i.schema) // the tests run each
	return schema
}

// The columns that several inspections have.
const (
	text            = " string not null"
	flag            = " boolean not null"
	describeColumns = "col_name" + text + ", data_type" + text + ", comment string"
	databaseColumns = "name string, catalog string, description string, locationUri string"
	tableColumns    = "name string, catalog string, namespace array<string>, description string, tableType string, isTemporary" + flag
	functionColumns = "name string, catalog string, namespace array<string>, description string, className string, isTemporary" + flag
)

var inspections = [...]inspection{
	ast.ShowCatalogs:        {"catalog" + text, (*Runner).showCatalogs},
	ast.ShowCurrent:         {"catalog" + text + ", namespace" + text, (*Runner).showCurrent},
	ast.ShowDatabases:       {"namespace" + text, (*Runner).showDatabases},
	ast.ShowTables:          {"namespace" + text + ", tableName" + text + ", isTemporary" + flag, (*Runner).showTables},
	ast.ShowTablesExtended:  {"namespace" + text + ", tableName" + text + ", isTemporary" + flag + ", information" + text, (*Runner).showTables},
	ast.ShowViews:           {"namespace" + text + ", viewName" + text + ", isTemporary" + flag, (*Runner).showTables},
	ast.ShowColumns:         {"col_name" + text, (*Runner).showColumns},
	ast.ShowPartitions:      {"partition" + text, (*Runner).showPartitions},
	ast.ShowProperties:      {"key" + text + ", value" + text, (*Runner).showProperties},
	ast.ShowCreate:          {"createtab_stmt" + text, (*Runner).showCreate},
	ast.ShowFunctions:       {"function" + text, (*Runner).listFunctions},
	ast.ShowUserFunctions:   {"function" + text, (*Runner).listFunctions},
	ast.ShowSystemFunctions: {"function" + text, (*Runner).listFunctions},
	ast.DescribeDatabase:    {"info_name" + text + ", info_value string", (*Runner).describeDatabase},
	ast.DescribeTable:       {describeColumns, (*Runner).describeTable},
	ast.DescribeJSON:        {"json_metadata" + text, (*Runner).describeJSON},
	ast.DescribeColumn:      {"info_name" + text + ", info_value" + text, (*Runner).describeColumn},
	ast.DescribeQuery:       {describeColumns, (*Runner).describeQuery},
	ast.DescribeFunction:    {"function_desc" + text, (*Runner).describeFunction},

	ast.CurrentDatabase: {"value string", (*Runner).showCurrent},
	ast.CurrentCatalog:  {"value string", (*Runner).showCurrent},
	ast.ListCatalogs:    {"name string, description string", (*Runner).showCatalogs},
	ast.ListDatabases:   {databaseColumns, (*Runner).showDatabases},
	ast.GetDatabase:     {databaseColumns, (*Runner).getDatabase},
	ast.DatabaseExists:  {"value" + flag, exists((*Runner).getDatabase, catalog.ErrNoDatabase)},
	ast.ListTables:      {tableColumns, (*Runner).listTables},
	ast.ListViews:       {tableColumns, (*Runner).listTables},
	ast.GetTable:        {tableColumns, (*Runner).getTable},
	ast.TableExists:     {"value" + flag, exists((*Runner).getTable, catalog.ErrNoTable)},
	ast.ListColumns: {"name string, description string, dataType string, nullable" + flag + ", isPartition" + flag +
		", isBucket" + flag + ", isCluster" + flag, (*Runner).listColumns},
	ast.ListFunctions:  {functionColumns, (*Runner).listFunctions},
	ast.GetFunction:    {functionColumns, (*Runner).getFunction},
	ast.FunctionExists: {"value" + flag, exists((*Runner).getFunction, function.ErrUnknown)},
	ast.IsCached:       {"value" + flag, (*Runner).isCached},
}

// exists answers whether get finds something.
func exists(get func(*Runner, context.Context, *ast.Inspect) ([]Row, error), absent sqlerr.Condition) func(*Runner, context.Context, *ast.Inspect) ([]Row, error) {
	return func(r *Runner, ctx context.Context, s *ast.Inspect) ([]Row, error) {
		_, err := get(r, ctx, s)
		if err != nil && !sqlerr.Is(err, absent) {
			return nil, err
		}
		return []Row{{err == nil}}, nil
	}
}

// matcher returns a test for Spark's patterns: regular expressions between bars, in which * is any text.
func matcher(pattern *string) func(name string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	var choices []*regexp.Regexp
	for choice := range strings.SplitSeq(strings.TrimSpace(*pattern), "|") {
		// As in Spark, a malformed one matches nothing.
		if re, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(choice, "*", ".*") + ")$"); err == nil {
			choices = append(choices, re)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(choices, func(re *regexp.Regexp) bool { return re.MatchString(name) })
	}
}

// optional returns a string or NULL.
func optional(text *string) types.Value {
	if text == nil {
		return nil
	}
	return *text
}

func comment(column types.Field) types.Value {
	if text, ok := column.Meta(types.CommentKey); ok {
		return text
	}
	return nil
}

func oneColumn(values []string) []Row {
	rows := make([]Row, len(values))
	for i, value := range values {
		rows[i] = Row{value}
	}
	return rows
}
