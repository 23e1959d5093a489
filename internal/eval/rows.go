package eval

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// selection is the memory for a list of rows.
type selection struct{ rows []uint32 }

// of returns those of rows that mask marks. They may be its own last result.
func (s *selection) of(rows []uint32, mask vector.Bitmap) []uint32 {
	dst := hot.Resize(&s.rows, len(rows))
	return dst[:simd.SelectMasked(dst, rows, mask)]
}

// rowSet is the rows of a scope that earlier tests have taken.
type rowSet struct {
	marks []byte
	mask  []uint64
	rest  selection
}

func (r *rowSet) reset(n int) { clear(hot.Resize(&r.marks, n)) }

// split runs t on rows, which are all that are not yet taken, and takes those
// that pass. It returns them, and the rest.
func (r *rowSet) split(rows []uint32, t test) (passed, rest []uint32, err error) {
	passed, err = t(rows)
	if err != nil || len(passed) == 0 {
		return nil, rows, err
	}
	marks := r.marks
	for _, row := range passed {
		marks[row] = 1
	}
	simd.MaskTrue(hot.Resize(&r.mask, vector.Words(len(marks))), marks)
	invert(r.mask)
	return passed, r.rest.of(vector.Identity(len(marks)), r.mask), nil
}

func invert(mask []uint64) {
	for i := range mask {
		mask[i] = ^mask[i]
	}
}

func intersect(mask, other []uint64) {
	for i := range mask {
		mask[i] &= other[i]
	}
}

func fill(mask []uint64, set bool) {
	if clear(mask); set {
		invert(mask)
	}
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}
