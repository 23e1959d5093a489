package spill

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

// FuzzBlock checks that a batch comes back whole, or not at all if its bytes have changed.
func FuzzBlock(f *testing.F) {
	f.Add(uint64(1), uint8(70), uint16(0), uint8(0))
	f.Add(uint64(2), uint8(3), uint16(9), uint8(1))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, seed uint64, rows uint8, at uint16, flip uint8) {
		random := rand.New(rand.NewPCG(seed, 0))
		column := vectortest.Type(random, 3)
		want, file := vectortest.Values(random, column, int(rows)), New(folder)
		defer file.Close()
		block := fuzztest.Must(file.Write(&vector.Batch{Columns: []*vector.Vector{vector.Of(column, want...)}, Len: len(want)}, new(Buffer)))
		changed, offset := []byte{0}, int64(at)%file.Size()
		fuzztest.Must(file.file.ReadAt(changed, offset))
		fuzztest.Must(file.file.WriteAt([]byte{changed[0] ^ flip}, offset))
		got, err := file.Read(block, []*types.Type{column}, new(Buffer))
		if (err == nil) != (flip == 0) || err == nil && !slices.EqualFunc(vectortest.Rows(got.Columns[0]), want, types.SameValue) {
			t.Errorf("a %s came back changed, or gave %v", column, err)
		}
	})
}
