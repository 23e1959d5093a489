package eval

import (
	"bytes"
	"math"
	"math/bits"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// comparer orders two vectors of one type, each flat or constant.
type comparer struct {
	flags     []byte
	wide      [2]function.Reader[types.Int128]
	general   key.Compare
	collators *[2]key.Collator
	// The bounds of a comparison with a constant are here so as not to be allocated.
	bounds32 [2]int32
	bounds64 [2]int64
}

func comparison(op plan.CompareOp) matcher {
	var c comparer
	return func(mask []uint64, in *vector.Batch) { c.compare(mask, op, in.Columns[0], in.Columns[1], in.Len) }
}

func notDistinct() matcher {
	equal := comparison(plan.Equal)
	var left, right []uint64
	return func(mask []uint64, in *vector.Batch) {
		equal(mask, in)
		copyValid(hot.Resize(&left, len(mask)), in.Columns[0])
		copyValid(hot.Resize(&right, len(mask)), in.Columns[1])
		for i := range mask {
			mask[i] = mask[i]&left[i]&right[i] | ^(left[i] | right[i])
		}
	}
}

// compare reduces each comparison to equal or less, as Spark's order is total.
func (c *comparer) compare(mask []uint64, op plan.CompareOp, a, b *vector.Vector, n int) {
	if op == plan.Greater || op == plan.LessOrEqual {
		a, b = b, a
	}
	c.mark(mask, op == plan.Equal || op == plan.NotEqual, a, b, n)
	if op == plan.NotEqual || op == plan.LessOrEqual || op == plan.GreaterOrEqual {
		invert(mask)
	}
}

// mark marks where a equals b, or else where it is less.
func (c *comparer) mark(mask []uint64, equal bool, a, b *vector.Vector, n int) {
	layout := a.Type.Layout()
	switch {
	case layout == types.LayoutInt32:
		markIntegers(mask, equal, a, b, n, &c.bounds32)
		return
	case layout == types.LayoutInt64, layout == types.LayoutDecimal && !a.Wide && !b.Wide:
		markIntegers(mask, equal, a, b, n, &c.bounds64)
		return
	}
	flags := hot.Resize(&c.flags, n)
	switch layout {
	case types.LayoutBool, types.LayoutInt8:
		flagNumbers[int8](flags, equal, a, b)
	case types.LayoutInt16:
		flagNumbers[int16](flags, equal, a, b)
	case types.LayoutFloat32:
		flagNumbers[float32](flags, equal, a, b)
	case types.LayoutFloat64:
		flagNumbers[float64](flags, equal, a, b)
	case types.LayoutBytes:
		if a.Type.Collation != "" {
			if c.collators == nil {
				c.collators = new([2]key.Collator)
			}
			a, b = c.collators[0].Keys(a), c.collators[1].Keys(b)
		}
		flagTexts(flags, equal, a, b)
	case types.LayoutDecimal:
		x, y, want := c.wide[0].Read(a), c.wide[1].Read(b), int(flag(equal))-1
		for i := range flags {
			flags[i] = flag(x.At(i).Compare(y.At(i)) == want)
		}
	default:
		if c.general == nil {
			c.general = key.Comparer(a.Type)
		}
		for i := range flags {
			order := c.general(a, i, b, i)
			flags[i] = flag(equal && order == 0 || !equal && order < 0)
		}
	}
	simd.MaskTrue(mask, flags)
}

func markIntegers[T int32 | int64](mask []uint64, equal bool, a, b *vector.Vector, n int, bounds *[2]T) {
	x, y := vector.Values[T](a), vector.Values[T](b)
	least := T(-1) << (8*unsafe.Sizeof(x[0]) - 1)
	switch {
	case b.Shape == vector.Const:
		x, *bounds = x[:n], [2]T{y[0], ^least}
		if equal {
			bounds[1] = bounds[0]
		}
	case a.Shape == vector.Const:
		x, *bounds = y[:n], [2]T{least, x[0]}
		if equal {
			bounds[0] = bounds[1]
		}
	case equal:
		simd.MaskEqual(mask, x[:n], y)
		return
	default:
		simd.MaskLess(mask, x[:n], y)
		return
	}
	// Less is the values outside the bounds, which so need no step that could overflow.
	if simd.MaskBetween(mask, x, bounds); !equal {
		invert(mask)
	}
}

// flagNumbers takes NaN to equal itself and to be above all else.
func flagNumbers[T int8 | int16 | float32 | float64](flags []byte, equal bool, a, b *vector.Vector) {
	var reader function.Reader[T]
	left, right := reader.Read(a), reader.Read(b)
	isNaN := func(x T) byte { return flag(x != x) } //nolint:staticcheck // true of NaN
	if equal {
		for i := range flags {
			x, y := left.At(i), right.At(i)
			flags[i] = flag(x == y) | isNaN(x)&isNaN(y)
		}
		return
	}
	for i := range flags {
		x, y := left.At(i), right.At(i)
		flags[i] = flag(x < y) | isNaN(y)&^isNaN(x)
	}
}

// flagTexts reads the text itself only where the views do not settle it.
func flagTexts(flags []byte, equal bool, a, b *vector.Vector) {
	left, right := vector.Values[vector.View](a), vector.Values[vector.View](b)
	aMask, bMask := -int(flag(a.Shape == vector.Flat)), -int(flag(b.Shape == vector.Flat))
	if equal {
		aWords, bWords := vector.Values[[2]uint64](a), vector.Values[[2]uint64](b)
		for i := range flags {
			x, y := &aWords[i&aMask], &bWords[i&bMask]
			flags[i] = flag((x[0]^y[0])|(x[1]^y[1]) == 0)
			if uint32(y[0]) > vector.InlineBytes && x[0] == y[0] {
				flags[i] = flag(bytes.Equal(left[i&aMask].Bytes(a.Buffers), right[i&bMask].Bytes(b.Buffers)))
			}
		}
		return
	}
	for i := range flags {
		x, y := &left[i&aMask], &right[i&bMask]
		flags[i] = flag(bits.ReverseBytes32(x.Prefix) < bits.ReverseBytes32(y.Prefix))
		if x.Prefix == y.Prefix {
			flags[i] = flag(bytes.Compare(x.Bytes(a.Buffers), y.Bytes(b.Buffers)) < 0)
		}
	}
}

// rangeCheck returns the check for a lower and an upper bound on one integer or
// decimal, in a new scope within s, or nil if first and second are not that.
func (u *unit) rangeCheck(s *scope, first, second plan.Expr) *check {
	subject, low, high, ok := boundsOf(first)
	other, otherLow, otherHigh, otherOK := boundsOf(second)
	low, high = max(low, otherLow), min(high, otherHigh)
	if !ok || !otherOK || low > high || !plan.SameExpr(subject, other) {
		return nil
	}
	c := &check{args: u.arguments(s.child(), []plan.Expr{subject}, 0)}
	if subject.Type().Layout() == types.LayoutInt32 {
		if low > math.MaxInt32 || high < math.MinInt32 {
			return nil
		}
		bounds := [2]int32{int32(max(low, math.MinInt32)), int32(min(high, math.MaxInt32))}
		c.match = func(mask []uint64, in *vector.Batch) {
			simd.MaskBetween(mask, vector.Values[int32](in.Columns[0])[:in.Len], &bounds)
		}
		return c
	}
	if low == math.MinInt64 || high == math.MaxInt64 {
		return nil // a wide decimal may lie beyond the open end
	}
	bounds := [2]int64{low, high}
	var narrowed []int64
	c.match = func(mask []uint64, in *vector.Batch) {
		simd.MaskBetween(mask, saturated(&narrowed, in.Columns[0], in.Len), &bounds)
	}
	return c
}

// boundsOf returns the values that e, a comparison with a literal, lets its subject have.
func boundsOf(e plan.Expr) (subject plan.Expr, low, high int64, ok bool) {
	c, ok := e.(*plan.Compare)
	if !ok {
		return nil, 0, 0, false
	}
	subject, op := c.Left, c.Op
	bound, ok := integerOf(c.Right)
	if !ok {
		subject, op = c.Right, op.Flip()
		bound, ok = integerOf(c.Left)
	}
	switch op {
	case plan.Less, plan.LessOrEqual:
		return subject, math.MinInt64, bound - int64(flag(op == plan.Less)), ok
	case plan.Greater, plan.GreaterOrEqual:
		return subject, bound + int64(flag(op == plan.Greater)), math.MaxInt64, ok
	}
	return nil, 0, 0, false
}

// integerOf returns what a literal of 32 or 64 bits stores, unless it is at an
// end of the range of 64 bits.
func integerOf(e plan.Expr) (x int64, ok bool) {
	if literal, isLiteral := e.(*plan.Literal); isLiteral {
		switch value := literal.Value.(type) {
		case int32:
			x, ok = int64(value), true
		case int64:
			x, ok = value, true
		case types.Int128:
			x, ok = value.Narrow()
		}
	}
	return x, ok && x != math.MinInt64 && x != math.MaxInt64
}

// saturated returns n integers or decimals in 64 bits. One that needs more
// becomes a value that [integerOf] never returns.
func saturated(scratch *[]int64, v *vector.Vector, n int) []int64 {
	if v.Width() == 8 {
		return vector.Values[int64](v)[:n]
	}
	values := hot.Resize(scratch, n)
	for i := range values {
		if !v.Wide {
			values[i] = int64(vector.Values[int32](v)[i])
		} else if x, fits := v.Decimal(i).Narrow(); fits {
			values[i] = x
		} else {
			values[i] = math.MaxInt64
		}
	}
	return values
}
