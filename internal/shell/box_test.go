package shell

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestABoxIsARectangleThatFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "日", "e\u0301", "👩‍👩‍👧", "🇯🇵", "\x1b[2J", "\n", "\xff", "\u202e", " "}
	text := func() (s string) {
		for range random.IntN(1 << random.IntN(7)) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		var schema types.Schema
		batch := &vector.Batch{Len: 1 + random.IntN(4)}
		for range 1 + random.IntN(12) {
			column := vector.New(types.String, 0)
			for range batch.Len {
				column.AppendValue(text())
			}
			schema, batch.Columns = append(schema, types.Field{Name: text(), Type: types.String}), append(batch.Columns, column)
		}
		var out strings.Builder
		width := 12 + random.IntN(150)
		writer := box{width: width, maxRows: 1 + random.IntN(6)}.format(&out, schema, new(conf.Settings))
		for range random.IntN(4) {
			if err := writer.Write(batch); err != nil {
				t.Fatal(err)
			}
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
		drawn, _, _ := strings.Cut(out.String(), "┘")
		lines := strings.Split(drawn+"┘", "\n")
		for _, line := range lines {
			if got := termtext.Width(line); got > width || got != termtext.Width(lines[0]) || termtext.Printable(line) != line {
				t.Fatalf("in %d columns:\n%s", width, &out)
			}
		}
	}
}
