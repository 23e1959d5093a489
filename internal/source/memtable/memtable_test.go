package memtable

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestSplitsCoverEveryRowInOrder(t *testing.T) {
	var batches []*vector.Batch
	total := 0
	for _, n := range []int{0, 3, splitRows + 5, 0, 0, splitRows - 8, 1} {
		v := vector.New(types.Long, n)
		for i := range n {
			vector.Values[int64](v)[i] = int64(total + i)
		}
		batches, total = append(batches, &vector.Batch{Columns: []*vector.Vector{v}, Len: n}), total+n
	}
	table := New(types.Schema{{Name: "id", Type: types.Long}}, batches)
	if statistics, _ := table.Statistics(t.Context()); statistics.Rows != int64(total) || !statistics.Columns[0].NoNulls {
		t.Errorf("statistics = %+v, want %d rows and no nulls", statistics, total)
	}
	splits, _ := table.Splits(t.Context(), nil)
	if len(splits) != 3 {
		t.Fatalf("got %d splits, want 3", len(splits))
	}
	reader, seen := table.NewReader([]int{0}, 1000), 0
	for _, split := range splits {
		if err := reader.Open(t.Context(), split); err != nil {
			t.Fatal(err)
		}
		for n, _ := reader.Next(); n > 0; n, _ = reader.Next() {
			last, _ := reader.Column(0, []uint32{uint32(n - 1)})
			if seen += n; last.Value(0) != int64(seen-1) {
				t.Fatalf("row %d holds %v", seen-1, last.Value(0))
			}
		}
	}
	if seen != total {
		t.Errorf("read %d rows, want %d", seen, total)
	}
}
