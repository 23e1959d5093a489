package sketch

import (
	"bytes"
	"runtime/debug"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errDamaged = sqlerr.Define("DAMAGED_SKETCH", "22000", sqlerr.Runtime, "The parts of a sketch contradict each other. Check that its source is valid.")

// catchDamage, when deferred, makes an error of a panic in the library. It reads
// a sketch without checking that its parts agree, and trips over them later.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		if !bytes.Contains(debug.Stack(), []byte("apache/datasketches-go")) {
			panic(cause)
		}
		*err = errDamaged.New()
	}
}

// addReaders registers functions that take a user's sketches.
func addReaders(r *function.Registry, readers ...function.Scalar) {
	for i := range readers {
		if build := readers[i].Kernel.New; build != nil {
			readers[i].Kernel.New = func(call *plan.Call) (function.Kernel, error) {
				kernel, err := build(call)
				return func(out *vector.Vector, in *vector.Batch) (err error) {
					defer catchDamage(&err)
					return kernel(out, in)
				}, err
			}
		}
	}
	r.AddScalars(readers...)
}
