package assemble

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

// Flags reads options that are true or false, and keeps the first error.
type Flags struct {
	Options codec.Options
	Err     error
}

// Get returns an option, or fallback if it is not set.
func (f *Flags) Get(name string, fallback bool) bool {
	value, err := f.Options.Bool(name, fallback)
	f.Err = cmp.Or(f.Err, err)
	return value
}
