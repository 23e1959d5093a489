package source

import "github.com/firesteel-sql/firesteel/internal/types"

// Narrower is a table that may be able to read only some fields of its structs.
type Narrower interface {
	// Narrow returns the table under its own schema less some fields of structs, at
	// any depth but in the keys of maps. It returns nil if that would save nothing.
	Narrow(schema types.Schema) Table
}
