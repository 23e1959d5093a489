package parquet

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
)

func BenchmarkDecode(b *testing.B) {
	const rows = 200_000
	for _, field := range []types.Field{{Type: types.Long}, {Type: types.Long, Nullable: true}, {Type: types.String}} {
		for _, bits := range []int{4, 12, 22} {
			b.Run(fmt.Sprintf("%v/nulls=%v/bits=%d", field.Type, field.Nullable, bits), func(b *testing.B) {
				g, column := generator{Rand: rand.New(rand.NewPCG(1, 1)), bits: bits, nullsInTen: 1, runLength: 1}, make([]types.Value, rows)
				for i := range column {
					column[i] = g.value(field)
				}
				f, file, layout, schema := inspect(b, encode(b, g.Rand, types.Schema{field}, [][]types.Value{column}, nil))
				decoder := f.NewDecoder(schema, 4096)
				defer decoder.Close()
				for b.Loop() {
					for block := range layout.Blocks() {
						check(b, decoder.Open(file, layout, block))
						for nextWindow(decoder) > 0 {
							_, err := decoder.Column(0, nil)
							check(b, err)
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
