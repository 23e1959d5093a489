package source

import "context"

// Portable is a table whose splits another process can read, from storage that both see.
type Portable interface {
	// Coarse returns the table with splits that cost little to list however many
	// files it has, but whose partitions need not be Spark's.
	Coarse() Table
	// Part describes some of the table's splits.
	Part(splits []Split) Part
}

// Part is some splits of a [Portable] table, as plain data.
type Part interface {
	// Open returns a table of just those splits.
	Open(ctx context.Context) (Table, error)
	// Check fails unless this process sees the first of them.
	Check(ctx context.Context) error
}

// Counted is a table that holds some partitions of a larger one.
type Counted interface {
	// Partitions returns how many the larger one has.
	Partitions() int
}
