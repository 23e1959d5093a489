package vector

import "github.com/firesteel-sql/firesteel/internal/types"

// BatchRows is the usual most rows in a batch. It is no limit: a dictionary is
// evaluated as one batch, whatever its size.
const BatchRows = 4096

// Batch is some rows of a relation. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Len     int

	// Partition is the Spark partition that the rows belong to. It follows the
	// query and the data, never the number of threads.
	Partition int
}

// NewBatch returns an empty batch to append to.
func NewBatch(columns []*types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t, 0)
	}
	return b
}

// Append copies every row of src.
func (b *Batch) Append(src *Batch) {
	for i, column := range b.Columns {
		column.Append(src.Columns[i])
	}
	b.Len += src.Len
}

// AppendRows copies the given rows of src.
func (b *Batch) AppendRows(src *Batch, rows []uint32) {
	for i, column := range b.Columns {
		column.AppendRows(src.Columns[i], rows)
	}
	b.Len += len(rows)
}

// Clone returns a flat copy of b that borrows nothing.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Columns: make([]*Vector, len(b.Columns)), Partition: b.Partition}
	for i, column := range b.Columns {
		clone.Columns[i] = New(column.Type, 0)
	}
	clone.Append(b)
	return clone
}

// Gather makes b the given rows of src, as [Vector.Gather] does.
func (b *Batch) Gather(src *Batch, rows []uint32) {
	b.follow(src, len(rows))
	for i, column := range b.Columns {
		column.Gather(src.Columns[i], rows)
	}
}

// Slice makes b the n rows of src that start at from, as [Vector.Slice] does.
func (b *Batch) Slice(src *Batch, from, n int) {
	b.follow(src, n)
	for i, column := range b.Columns {
		column.Slice(src.Columns[i], from, n)
	}
}

func (b *Batch) follow(src *Batch, rows int) {
	for len(b.Columns) < len(src.Columns) {
		b.Columns = append(b.Columns, new(Vector))
	}
	b.Columns, b.Len, b.Partition = b.Columns[:len(src.Columns)], rows, src.Partition
}

// Size returns the bytes that b's vectors allocated.
func (b *Batch) Size() int64 {
	var size int64
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

var identity = ascending(BatchRows)

// Identity returns the rows 0 to n-1, which the caller must not change.
func Identity(n int) []uint32 {
	if n <= len(identity) {
		return identity[:n:n]
	}
	return ascending(n)
}

func ascending(n int) []uint32 {
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}

// Clear removes the rows of a batch that owns them, and keeps their memory.
func (b *Batch) Clear() {
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
	b.Len = 0
}
