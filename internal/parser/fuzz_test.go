package parser_test

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func FuzzFragment(f *testing.F) {
	for _, seed := range []string{
		"a int not null comment 'x', `b c` map<string collate utf8_lcase, array<decimal(38, 18)>>", "struct<a: interval day to second, b: char(3), c: time(6)>",
		"timestamp(9) with local time zone", "geometry(4326)", "db.`my table`", "case x when 1 then a[0].b else -1.5e3BD end", "select (x, y) -> x from t",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Check(t, func() error {
			_, _ = parser.Name(text)
			_, _, _ = parser.FunctionBody(nil, conf.Default(), text)
			if schema, err := parser.Schema(text); err == nil {
				_ = schema.DDL()
			}
			parsed, err := parser.DataType(text)
			if err == nil {
				_, err = types.ParseJSON(parsed.JSON())
			}
			return err
		})
	})
}
