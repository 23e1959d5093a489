package codec

import "github.com/firesteel-sql/firesteel/internal/source"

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
