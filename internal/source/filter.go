package source

import "github.com/firesteel-sql/firesteel/internal/types"

// Filter is a condition that a source may use to skip data.
type Filter struct {
	Op       Op
	Column   int
	Fields   []int         // the way down from Column, through structs, to the field that is tested
	Values   []types.Value // of the column's type, and not null: one, or any number for In
	Children []Filter      // And, Or
}

// Op is what a filter tests.
type Op uint8

// The tests.
const (
	In Op = iota // also equality
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	IsNull
	IsNotNull
	And
	Or
)
