// Package builtin lists the families of functions that Firesteel has.
package builtin

import (
	"sync"

	"github.com/firesteel-sql/firesteel/internal/function"
)

// Registry returns the built-in functions.
func Registry() *function.Registry { return registry() }

var registry = sync.OnceValue(func() *function.Registry {
	r := function.NewRegistry()
	return r
})
