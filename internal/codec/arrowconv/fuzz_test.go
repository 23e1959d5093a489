package arrowconv_test

import (
	"math/rand/v2"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func FuzzStream(f *testing.F) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		field := randomField(r, "c", 1)
		values := []types.Value{extremeValue(r, field), extremeValue(r, field)}
		if seed > 8 {
			field = types.Field{Name: "c", Type: vectortest.Type(r, 2), Nullable: true}
			values = vectortest.Values(r, field.Type, 3)
		}
		builder := arrowconv.NewBuilder(fuzztest.Must(arrowconv.LosslessSchema(types.Schema{field}, "UTC")))
		if builder.Append(&vector.Batch{Columns: []*vector.Vector{vector.Of(field.Type, values...)}, Len: len(values)}) == nil {
			f.Add(fuzztest.Must(builder.Stream()))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() error {
			_, batches, err := arrowconv.ReadStream(data, nil)
			for _, b := range batches {
				for _, column := range b.Columns {
					fuzztest.Touch(column)
				}
			}
			return err
		})
	})
}
