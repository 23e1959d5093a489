package builtin_test

import (
	"context"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestExamples(t *testing.T) {
	engine, err := session.NewEngine(session.Options{Conf: map[string]string{"spark.sql.session.timeZone": "UTC"}})
	if err != nil {
		t.Fatal(err)
	}
	s := engine.NewSession()
	defer s.Close()
	for _, name := range builtin.Registry().Names() {
		doc, example := builtin.Registry().Describe(name)
		if doc == "" || example.SQL == "" {
			t.Errorf("%s lacks a doc or an example", name)
		} else if got, err := answer(t.Context(), s, "SELECT "+example.SQL); err != nil || got != example.Want {
			t.Errorf("%s: %s = %q, %v; want %q", name, example.SQL, got, err, example.Want)
		}
	}
}

func answer(ctx context.Context, s *session.Session, sql string) (string, error) {
	statement, err := parser.Statement(sql)
	if err != nil {
		return "", err
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return "", err
	}
	var rows []string
	printValue := cast.Printer(prepared.Schema[0].Type, cast.StyleHive, s.Settings())
	err = prepared.Run(ctx, func(b *vector.Batch) error {
		for row := range b.Len {
			rows = append(rows, string(printValue(nil, b.Columns[0], row)))
		}
		return nil
	})
	return strings.Join(rows, "\n"), err
}
