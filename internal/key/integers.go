package key

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

type integer interface{ int8 | int16 | int32 | int64 }

// isInteger reports whether values of t are stored as, and ordered as, integers.
func isInteger(t *types.Type) bool { return t.Layout() <= types.LayoutInt64 }

// integers reads integer vectors of any width and shape as int64.
type integers struct {
	flat    vector.Vector
	widened []int64
}

// read returns v's values, borrowed, and their validity.
func (r *integers) read(v *vector.Vector) ([]int64, vector.Bitmap) {
	v = r.flat.Flatten(v)
	switch v.Width() {
	case 1:
		r.widened = widen(r.widened, vector.Values[int8](v)[:v.Len])
	case 2:
		r.widened = widen(r.widened, vector.Values[int16](v)[:v.Len])
	case 4:
		r.widened = widen(r.widened, vector.Values[int32](v)[:v.Len])
	default:
		return vector.Values[int64](v)[:v.Len], v.Valid
	}
	return r.widened, v.Valid
}

func widen[T integer](dst []int64, src []T) []int64 {
	dst = hot.Sized(dst, len(src))
	for i, x := range src {
		dst[i] = int64(x)
	}
	return dst
}

// span is the least and greatest of some integers.
type span struct{ low, high int64 }

var emptySpan = span{math.MaxInt64, math.MinInt64}

func spanOf(values []int64, valid vector.Bitmap) span {
	low, high := emptySpan.low, emptySpan.high
	for i, x := range values {
		if valid == nil || valid.Get(i) {
			low, high = min(low, x), max(high, x)
		}
	}
	return span{low, high}
}

func (s span) union(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

func (s span) holds(values []int64) bool {
	var mask [vector.BatchRows / 64]uint64
	if s.low > s.high || len(values) > vector.BatchRows {
		return false
	}
	simd.MaskBetween(mask[:], values, &[2]int64{s.low, s.high})
	return vector.Bitmap(mask[:]).Count(len(values)) == len(values)
}

// size returns how many integers the span holds, or the most that a uint64 can say.
func (s span) size() uint64 {
	if s.low > s.high {
		return 0
	}
	return min(uint64(s.high-s.low), math.MaxUint64-1) + 1
}
