package parser_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// paragraphs returns the lines of each paragraph of a file, after its heading.
func paragraphs(t testing.TB, name string) [][]string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]string
	for _, paragraph := range strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:] {
		all = append(all, strings.Split(paragraph, "\n"))
	}
	return all
}

// eachPos calls visit with every place in a tree.
func eachPos(v reflect.Value, visit func(*ast.Pos)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		eachPos(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachPos(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[ast.Pos]() {
			visit(v.Addr().Interface().(*ast.Pos))
			return
		}
		for i := range v.NumField() {
			eachPos(v.Field(i), visit)
		}
	}
}

func treeWithoutPlaces(t *testing.T, sql string) ast.Statement {
	t.Helper()
	statement, err := parser.Statement(sql)
	if err != nil {
		t.Fatal(err)
	}
	eachPos(reflect.ValueOf(statement), func(pos *ast.Pos) { *pos = ast.Pos{} })
	return statement
}

func condition(err error) string {
	if err == nil {
		return "no error"
	}
	return sqlerr.Of(err).Name
}

func TestSpellingsAgree(t *testing.T) {
	for _, pair := range paragraphs(t, "same.txt") {
		if !reflect.DeepEqual(treeWithoutPlaces(t, pair[0]), treeWithoutPlaces(t, pair[1])) {
			t.Errorf("the trees differ:\n%s\n%s", pair[0], pair[1])
		}
	}
}

func TestErrors(t *testing.T) {
	for _, lines := range paragraphs(t, "errors.txt") {
		for _, sql := range lines[1:] {
			if _, err := parser.Statement(sql); condition(err) != lines[0] {
				t.Errorf("%s: got %v, want %s", sql, err, lines[0])
			}
		}
	}
}

func TestClausesNest(t *testing.T) {
	a := &ast.Name{Parts: []string{"a"}}
	one := &ast.Literal{Type: types.Int, Value: int32(1)}
	filter := &ast.Filter{Input: &ast.Table{Name: []string{"t"}}, Condition: a}
	aggregate := &ast.Aggregate{Input: filter, GroupBy: []ast.Expr{one}, Items: []ast.Expr{a}, Ordinals: true}
	distinct := &ast.Distinct{Input: &ast.Having{Input: aggregate, Condition: a}}
	sort := &ast.Sort{Input: distinct, Keys: []ast.SortKey{{Expr: a, NullsFirst: true}}}
	want := &ast.Query{Relation: &ast.Limit{Input: &ast.Offset{Input: sort, Count: one}, Count: one}}
	got := treeWithoutPlaces(t, "select distinct a from t where a group by 1 having a order by a limit 1 offset 1")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestErrorShowsItsPlace(t *testing.T) {
	_, err := parser.Statement("select 'é',\n  'é' + * 2")
	if line, column := sqlerr.Of(err).Span.Position(); line != 2 || column != 11 {
		t.Errorf("got line %d, position %d in %v", line, column, err)
	}
}

func TestLimits(t *testing.T) {
	const tooComplex = "FAILED_TO_PARSE_TOO_COMPLEX"
	for _, c := range []struct {
		start, before, middle, after string
		allowed                      int
	}{
		{"select ", "(", "1", ")", 900},
		{"select ", "f(", "1", ")", 900},
		{"select ", "trim(from ", "1", ")", 900},
		{"select ", "a[", "1", "]", 900},
		{"select ", "not ", "a", "", 900},
		{"select ", "- ", "a", "", 900},
		{"select a::", "array<", "int", ">", 900},
		{"", "(", "select 1", ")", 900},
		{"from ", "(", "t", ")", 900},
		{"", "select * from (", "select 1", ")", 400},
		{"select 1", "", "", " + 1", 10_000},
		{"select 1", "", "", " union all select 1", 10_000},
	} {
		for n, want := range map[int]string{c.allowed: "no error", 50_000: tooComplex} {
			_, err := parser.Statement(c.start + strings.Repeat(c.before, n) + c.middle + strings.Repeat(c.after, n))
			if got := condition(err); got != want {
				t.Errorf("%d of %q and %q: got %s, want %s", n, c.before, c.after, got, want)
			}
		}
	}
	if _, err := parser.Statement("select a" + strings.Repeat(" or a and b", 50_000)); err != nil {
		t.Error(err)
	}
}

func TestSplit(t *testing.T) {
	got := split("-- one;\nselect ';' /* ; */, `;`;;\n set a=b\n; select /* unclosed;")
	if want := []string{"select ';' /* ; */, `;`", "set a=b", "select /* unclosed;"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSplitKeepsABlockWhole(t *testing.T) {
	for _, block := range []string{
		"begin end",
		"begin select begin, case when a then begin else 1 end from t; end",
		"begin l: begin if a then begin end; end if; end l; case when a then select 1; end case; end",
		"begin declare exit handler for not found begin select 1; end; repeat select 2; until a end repeat; end",
	} {
		if got, want := split(block+"; select 1 as end; "+block), []string{block, "select 1 as end", block}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSchema(t *testing.T) {
	for _, text := range []string{"a int not null, `b c` array<string>", "STRUCT<a: INT NOT NULL, `b c`: ARRAY<STRING>>"} {
		schema, err := parser.Schema(text)
		if got := types.Struct(schema...).SQL(); err != nil || got != "STRUCT<a: INT NOT NULL, `b c`: ARRAY<STRING>>" {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

// FuzzStatement checks that any text gives a tree or a labelled error, and that
// every place lies within the text.
func FuzzStatement(f *testing.F) {
	for _, lines := range append(paragraphs(f, "same.txt"), paragraphs(f, "errors.txt")...) {
		for _, line := range lines {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		split(sql)
		statement, err := parser.Statement(sql)
		if err != nil {
			if condition(err) == "INTERNAL_ERROR" || !strings.Contains(err.Error(), "== SQL") {
				t.Fatal(err)
			}
			return
		}
		eachPos(reflect.ValueOf(statement), func(pos *ast.Pos) {
			if pos.Text == nil || pos.Start > pos.End || pos.End > len(sql) {
				t.Fatalf("a node is at %d to %d", pos.Start, pos.End)
			}
		})
	})
}

func split(script string) []string {
	var statements []string
	for _, statement := range parser.Pieces(script) {
		statements = append(statements, statement)
	}
	return statements
}
