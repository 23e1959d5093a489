package session_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func newSession(t *testing.T) *session.Session {
	t.Helper()
	engine, err := session.NewEngine(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return engine.NewSession()
}

func parse(t *testing.T, s *session.Session, sql string) ast.Statement {
	t.Helper()
	statement, err := s.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return statement
}

// outcome returns a statement's values between bars, or else its error's condition.
func outcome(t *testing.T, s *session.Session, statement ast.Statement) string {
	var values []string
	prepared, err := s.Prepare(t.Context(), statement)
	if err == nil {
		err = prepared.Run(t.Context(), func(b *vector.Batch) error {
			for row := range b.Len {
				for _, column := range b.Columns {
					values = append(values, fmt.Sprint(column.Value(row)))
				}
			}
			return nil
		})
	}
	if err != nil {
		return sqlerr.Of(err).Name
	}
	return strings.Join(values, "|")
}

func TestCommands(t *testing.T) {
	s := newSession(t)
	for _, step := range [][2]string{
		{"set a", "a|<undefined>"},
		{"set a = b c", "a|b c"},
		{"select '${a},${hivevar:a},${none},${x:y}'", "b c,b c,,${x:y}"},
		{"set my.secret=1", "my.secret|*********(redacted)"},
		{"set my.secret", "my.secret|*********(redacted)"},
		{"set time zone interval 10 hours", "spark.sql.session.timeZone|+10:00"},
		{"reset a", ""},
		{"set a", "a|<undefined>"},
	} {
		if got := outcome(t, s, parse(t, s, step[0])); got != step[1] {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestOnlyExplainAnalyzeRuns(t *testing.T) {
	s := newSession(t)
	for sql, want := range map[string]string{
		"explain select 1 / id from range(7)":          "== Physical Plan ==",
		"explain extended select 1 / id from range(7)": "== Analyzed Logical Plan ==",
		"explain analyze select 1 / id from range(7)":  "DIVIDE_BY_ZERO",
		"explain analyze select id from range(7)":      "rows=7",
	} {
		if got := outcome(t, s, parse(t, s, sql)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want it to hold %q", sql, got, want)
		}
	}
}

func TestPrepareHasNoEffect(t *testing.T) {
	s := newSession(t)
	if _, err := s.Prepare(t.Context(), parse(t, s, "create temp view v as select 1")); err != nil || s.DropView("v", false) {
		t.Errorf("the view was made, or preparing failed: %v", err)
	}
}

func TestAPanicFailsOnlyItsStatement(t *testing.T) {
	s := newSession(t)
	if got := outcome(t, s, (*ast.Query)(nil)); got != "INTERNAL_ERROR" {
		t.Error(got)
	}
	if got := outcome(t, s, parse(t, s, "select 1")); got != "1" {
		t.Error(got)
	}
}

func TestAFailedOverwriteKeepsTheOldRows(t *testing.T) {
	s, path := newSession(t), filepath.Join(t.TempDir(), "t")
	write := func(sql string) string {
		return outcome(t, s, &ast.Write{Input: parse(t, s, sql).(*ast.Query).Relation, Path: path, Mode: ast.Overwrite})
	}
	got := write("select 5 as x") + write("select 1 / (id - 90000) as x from range(100000)")
	outcome(t, s, parse(t, s, "create temp view v using parquet options (path '"+path+"')"))
	if got += " " + outcome(t, s, parse(t, s, "table v")); got != "DIVIDE_BY_ZERO 5" {
		t.Error(got)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(left) != 1 {
		t.Errorf("the write left %v", left)
	}
}
