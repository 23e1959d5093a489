package spill

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func TestFile(t *testing.T) {
	folder, columns := t.TempDir(), []*types.Type{types.String}
	b := &vector.Batch{Columns: []*vector.Vector{vector.Of(types.String, "longer than a view holds", nil)}, Len: 2}
	var buffer Buffer
	if _, err := New(filepath.Join(folder, "absent")).Write(b, &buffer); !sqlerr.Is(err, errSpill) {
		t.Error("a missing folder gave", err)
	}
	f := New(folder)
	defer f.Close()
	block, err := f.Write(b, &buffer)
	if err != nil {
		t.Fatal(err)
	}
	if names, _ := os.ReadDir(folder); len(names) > 0 {
		t.Error("a kill would leave", names)
	}
	read, err := f.Read(block, columns, &buffer)
	if err != nil || read.Columns[0].Value(0) != "longer than a view holds" || !read.Columns[0].IsNull(1) {
		t.Fatal("the batch did not come back", err)
	}
	if _, err := f.file.WriteAt([]byte("X"), f.Size()-12); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Read(block, columns, &buffer); !sqlerr.Is(err, errSpill) {
		t.Error("a damaged block gave", err)
	}
}

func TestAnyBatchComesBack(t *testing.T) {
	f := New(t.TempDir())
	defer f.Close()
	var buffer Buffer
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		columns := []*types.Type{vectortest.Type(random, 2), vectortest.Type(random, 2), vectortest.Type(random, 0)}
		batches, blocks := make([]*vector.Batch, 3), make([]Block, 3)
		for i := range batches {
			batches[i] = &vector.Batch{Len: random.IntN(200)}
			for _, column := range columns {
				batches[i].Columns = append(batches[i].Columns, vectortest.Shaped(random, column, vectortest.Values(random, column, batches[i].Len)))
			}
		}
		if err := f.WriteAll(blocks, func(i int) *vector.Batch { return batches[i] }, &buffer); err != nil {
			t.Fatal(err)
		}
		for i, block := range blocks {
			read, err := f.Read(block, columns, &buffer)
			if err != nil {
				t.Fatal(err)
			}
			for c, column := range read.Columns {
				if got, want := vectortest.Rows(column), vectortest.Rows(batches[i].Columns[c]); !slices.EqualFunc(got, want, types.SameValue) {
					t.Fatalf("seed %d: got %v, want %v", seed, got, want)
				}
			}
		}
	}
}

func TestFilesAreCompressedAndPrivate(t *testing.T) {
	b := vector.NewBatch([]*types.Type{types.Long, types.String})
	for ; b.Len < vector.BatchRows; b.Len++ {
		b.Columns[0].AppendValue(int64(1e12 + b.Len))
		b.Columns[1].AppendValue(fmt.Sprint("a shipment that left warehouse ", b.Len%50))
	}
	f := New(t.TempDir())
	defer f.Close()
	block, err := f.Write(b, new(Buffer))
	if err != nil || f.Size() > block.Bytes/4 {
		t.Errorf("%d bytes became %d: %v", block.Bytes, f.Size(), err)
	}
	if info, err := f.file.Stat(); err != nil || info.Mode().Perm() != 0o600 {
		t.Error("the file is", info, err)
	}
}

func TestWhatAKillLeftIsRemoved(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{prefix + "123", "other"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f := New(folder)
	defer f.Close()
	_, err := f.Write(&vector.Batch{Len: 1}, new(Buffer))
	if names, _ := os.ReadDir(folder); err != nil || len(names) != 1 || names[0].Name() != "other" {
		t.Error("the folder has", names, err)
	}
}
