// Package source is the contract between the engine and whatever holds rows.
//
// Columns are always named by their position in the table's own schema, and a
// column's values never depend on which others are read. Filters only prune:
// the engine checks each row again.
package source

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Table is a relation that can be scanned, by several queries at once.
type Table interface {
	// Name describes the table in plans, such as "parquet /data/orders".
	Name() string
	Schema() types.Schema
	// Statistics estimates the whole table. It must be cheap when asked again.
	Statistics(ctx context.Context) (Statistics, error)
	// Splits returns the pieces, in order, that may hold a row which passes
	// every filter.
	Splits(ctx context.Context, filters []Filter) ([]Split, error)
	// NewReader returns a reader, for one goroutine, of the given columns in
	// windows of at most windowRows rows.
	NewReader(columns []int, windowRows int) Reader
}

// Identified is a table whose rows never change.
type Identified interface {
	// Identity is the same only for tables with the same rows.
	Identity() string
}

// Partitioned is a table that holds the partitions of a query.
type Partitioned interface {
	// SetsPartitions reports whether a user can count on their number.
	SetsPartitions() bool
}

// Split is a piece of a table that one worker reads, such as a row group. It is
// plain data, so that another process could read it.
type Split struct {
	Partition int   // the Spark partition that its rows belong to
	Rows      int64 // an estimate
	Location  any   // the source's own description
}

// Reader steps through a split in windows of rows, and decodes only what is
// asked for. The engine reads the filters' columns first, and the others just
// for the rows that passed.
type Reader interface {
	// Open moves to the start of a split; the last one need not be finished.
	Open(ctx context.Context, split Split) error
	// Next moves to the next window and returns its rows, or 0 at the split's end.
	Next() (int, error)
	// Column returns the given rows of the window, which ascend, or all of them
	// if rows is nil. i indexes the reader's columns. It is called at most once
	// for a window and column, and the vector is borrowed until Next.
	Column(i int, rows []uint32) (*vector.Vector, error)
	Close() error
}

// Statistics describes a table, or a piece of one.
type Statistics struct {
	Rows    int64
	Columns []ColumnStatistics // by position in the schema; nil if unknown
}

// ColumnStatistics describes a column. Its zero value says nothing.
type ColumnStatistics struct {
	Min, Max types.Value // bounds on the values that are not null; nil if unknown
	NoNulls  bool
	AllNulls bool
	Distinct int64 // an estimate; 0 if unknown
}

// Narrower is a table that may be able to read only some fields of its structs.
type Narrower interface {
	// Narrow returns the table under its own schema less some fields of structs, at
	// any depth but in the keys of maps. It returns nil if that would save nothing.
	Narrow(schema types.Schema) Table
}

// ProjectionSensitive is for a table whose rows depend on which columns are read,
// as Spark defines for malformed CSV and JSON: a bad value counts only if its
// column is wanted. The optimizer neither shares nor widens its scans.
type ProjectionSensitive interface {
	ProjectionSensitive() bool
}

// IsProjectionSensitive reports whether x says that it is [ProjectionSensitive].
func IsProjectionSensitive(x any) bool {
	s, ok := x.(ProjectionSensitive)
	return ok && s.ProjectionSensitive()
}
