package vector

import (
	"iter"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/simd"
)

// Bitmap is a set of rows. Bits past a vector's length are arbitrary.
type Bitmap []uint64

// Words returns the length of a bitmap of n rows.
func Words(n int) int { return (n + 63) >> 6 }

// Get reports whether bit i is set.
func (b Bitmap) Get(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// Set sets bit i.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (i & 63) }

// Clear clears bit i.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (i & 63) }

// Count returns how many of the first n bits are set.
func (b Bitmap) Count(n int) int {
	count := 0
	for _, word := range b[:n>>6] {
		count += bits.OnesCount64(word)
	}
	if n&63 != 0 {
		count += bits.OnesCount64(b[n>>6] << (64 - n&63))
	}
	return count
}

// stored returns how many values a flat or constant vector stores.
func (v *Vector) stored() int {
	if v.Shape == Const {
		return 1
	}
	return v.Len
}

// MutableValid gives v a bitmap of its own, with the same nulls, and returns it.
func (v *Vector) MutableValid() Bitmap {
	if len(v.Valid) > 0 && len(v.own.valid) > 0 && &v.Valid[0] == &v.own.valid[0] {
		return v.Valid
	}
	old := v.Valid
	v.allocValid()
	for i := copy(v.Valid, old); i < len(v.Valid); i++ {
		v.Valid[i] = ^uint64(0)
	}
	return v.Valid
}

func (v *Vector) allocValid() {
	v.own.valid = resize(v.own.valid, max(1, Words(v.stored())))
	v.Valid = v.own.valid
}

// SetNull makes stored value i null.
func (v *Vector) SetNull(i int) { v.MutableValid().Clear(i) }

// SetAllNull makes every row of a flat or constant vector null.
func (v *Vector) SetAllNull() {
	v.allocValid()
	clear(v.Valid)
}

// AddNulls makes each row of the flat vector v null where that row of src is.
func (v *Vector) AddNulls(src *Vector) {
	switch {
	case !src.MayHaveNulls():
	case src.Shape == Flat:
		valid := v.MutableValid()
		for i, word := range src.Valid[:Words(v.Len)] {
			valid[i] &= word
		}
	case src.Shape == Const:
		if src.IsNull(0) {
			v.SetAllNull()
		}
	default:
		keepValid(v.MutableValid(), src.Dict.Valid, src.Codes)
	}
}

// Nulls yields the first n rows whose bit is clear. A nil bitmap has none.
func (b Bitmap) Nulls(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range b[:min(len(b), Words(n))] {
			for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
				if i := w<<6 + bits.TrailingZeros64(nulls); i >= n || !yield(i) {
					return
				}
			}
		}
	}
}

// keepValid clears bit i of dst wherever bit rows[i] of src is clear.
func keepValid(dst, src Bitmap, rows []uint32) {
	var block [BatchRows / 64]uint64
	for len(rows) > 0 {
		n := min(len(rows), BatchRows)
		simd.MaskMembers(block[:], rows[:n], src)
		for w, word := range block[:Words(n)] {
			dst[w] &= word
		}
		dst, rows = dst[Words(n):], rows[n:]
	}
}

// copyNulls makes rows at to at+n null where those of valid, from from, are.
func (v *Vector) copyNulls(at int, valid Bitmap, from, n int) {
	for i := 0; i < n; {
		step := min(n-i, 64-(from+i)&63, 64-(at+i)&63)
		if nulls := ^valid[(from+i)>>6] >> ((from + i) & 63) & (1<<step - 1); nulls != 0 {
			v.MutableValid()[(at+i)>>6] &^= nulls << ((at + i) & 63)
		}
		i += step
	}
}

// growValid marks the rows from old up to Len as not null.
func (v *Vector) growValid(old int) {
	if v.Valid == nil {
		return
	}
	valid := v.Valid[:Words(old)]
	if old&63 != 0 {
		valid[old>>6] |= ^uint64(0) << (old & 63)
	}
	for len(valid) < Words(v.Len) {
		valid = append(valid, ^uint64(0))
	}
	v.own.valid, v.Valid = valid, valid
}
