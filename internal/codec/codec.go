// Package codec is the contract between the file source and a file format.
//
// A format turns the bytes of one file into vectors and back. Listing, partition
// folders, pruning, splitting and commits are the file source's, above it.
package codec

import (
	"io"

	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Format is a file format with its options applied.
type Format interface {
	// Inspect reads what a file says of itself.
	Inspect(file store.File) (Layout, error)
	// NewDecoder returns a decoder of the given columns, which files hold by name.
	NewDecoder(columns types.Schema, windowRows int) Decoder
	// NewWriter checks that the format can hold the schema.
	NewWriter(schema types.Schema) (Writer, error)
}

// IsStreamed reports whether a file costs little only when it is read from its start
// to its end, as one that is compressed in an archive does. It should be one block.
func IsStreamed(file store.File) bool {
	f, ok := file.(interface{ Streamed() bool })
	return ok && f.Streamed()
}

// Layout describes one file. It is immutable.
type Layout interface {
	Schema() (types.Schema, error)
	Blocks() []Block
	// Bounds describes a column in each block, but for its distinct values.
	Bounds(column types.Field) []source.ColumnStatistics
	// Distinct estimates a column's distinct values in one block; 0 if unknown.
	Distinct(file store.File, column types.Field, block int) int64
}

// Block is a piece of a file that can be decoded alone, such as a row group.
type Block struct{ Rows, Bytes int64 }

// Decoder reads a block as a [source.Reader] reads a split.
type Decoder interface {
	Open(file store.File, layout Layout, block int) error
	Next() (int, error)
	Column(i int, rows []uint32) (*vector.Vector, error)
	Close()
}

// Writer makes files of one schema, several at once.
type Writer interface {
	// Extension ends a file's name, such as ".snappy.parquet".
	Extension() string
	NewEncoder(w io.Writer) Encoder
}

// Encoder writes one file.
type Encoder interface {
	Write(batch *vector.Batch) error
	// Buffered returns the bytes that it holds.
	Buffered() int64
	// Flush writes what it holds.
	Flush() error
	// Close flushes, and ends the file.
	Close() error
}

// WindowRows returns how many of a block's rows, which have so many bytes, to decode
// at once: as many as are wanted, unless they are long.
func WindowRows(wanted int, rows, bytes int64) int64 {
	const windowBytes = 8 << 20
	return max(1, min(int64(wanted), windowBytes/max(bytes/max(rows, 1), 1)))
}

// Skipper is a [Decoder] that can pass over rows of a block by an index.
type Skipper interface {
	// Skip, called after Open, lets Next leave out rows that fail the filter.
	// decoded gives the position among the decoder's columns of one that the
	// filter names, or -1.
	Skip(filter source.Filter, decoded func(column int) int)
}

// FieldPicker is a [Format] whose decoders read a struct with some of its fields
// left out, and do less work for it.
type FieldPicker interface{ PicksFields() }

// Lacker is a [Decoder] that can tell a null from a value that the file lacks,
// for a column whose metadata holds a default.
type Lacker interface {
	// Lacks is asked about a row of the window that Column has given as null.
	Lacks(i, row int) bool
}
