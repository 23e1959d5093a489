package orc

import (
	"encoding/binary"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// A decimal is a zigzag varint of any length, and a scale of its own.

const (
	maxDecimalBytes = 19
	longDigits      = 18
)

func (r *leafReader) isDecimal64() bool { return r.footer.decimal64 && r.t.Precision <= longDigits }

func (r *leafReader) openDecimals(s *stripe) {
	if r.isDecimal64() {
		s.openIntegers(&r.integers, r.column, dataStream, true)
		r.integers.version2 = true
		return
	}
	s.open(&r.raw, r.column, dataStream)
	s.openIntegers(&r.secondary, r.column, secondaryStream, true)
}

func (r *leafReader) readDecimals(count int) {
	out := &r.out
	if r.isDecimal64() {
		r.integers.read(vector.Values[int64](out)[:count])
	} else {
		r.readUnscaled(count)
		r.rescale(r.readNumbers(&r.secondary, count))
	}
	fits := true
	if out.Wide {
		for _, x := range vector.Values[types.Int128](out)[:count] {
			fits = fits && decimal.Fits(x, r.t.Precision)
		}
	} else if r.t.Precision <= longDigits {
		least, most := int64(0), int64(0)
		for _, x := range vector.Values[int64](out)[:count] {
			least, most = min(least, x), max(most, x)
		}
		fits = decimal.Fits(types.Widen(least), r.t.Precision) && decimal.Fits(types.Widen(most), r.t.Precision)
	}
	if !fits {
		r.failOverflow()
	}
}

func (r *leafReader) failOverflow() { codec.Fail("a value does not fit %s", r.t.SQL()) }

func (r *leafReader) readUnscaled(count int) {
	if count == 0 {
		return
	}
	out, src := &r.out, r.raw.peek(count*maxDecimalBytes)
	values, at := vector.Values[int64](out), 0
	for i := range count {
		if at >= len(src) {
			failShort()
		}
		word := binary.LittleEndian.Uint64(src[at : at+8])
		ends := ^word & 0x8080808080808080
		if ends == 0 || out.Wide {
			x, n := longVarint(src[at:])
			out.SetDecimal(i, x)
			at += n
			continue
		}
		at += bits.TrailingZeros64(ends)/8 + 1
		word &= ends ^ (ends - 1)
		word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
		word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
		values[i] = unzigzag(word&0x0fffffff | word>>32<<28)
	}
	r.raw.skip(at)
}

func longVarint(src []byte) (types.Int128, int) {
	var lo, hi uint64
	for i, b := range src[:min(len(src), maxDecimalBytes)] {
		if group, shift := uint64(b&0x7f), 7*i; shift < 64 {
			lo, hi = lo|group<<shift, hi|group>>(64-shift)
		} else {
			hi |= group << (shift - 64)
		}
		if b < 0x80 && (i < maxDecimalBytes-1 || b < 4) {
			sign := -(lo & 1)
			return types.Int128{Lo: (lo>>1 | hi<<63) ^ sign, Hi: int64(hi>>1 ^ sign)}, i + 1
		}
	}
	codec.Fail("a decimal is cut short or too long")
	return types.Int128{}, 0
}

// rescale brings values to the column's scale. Java drops their trailing zeros.
func (r *leafReader) rescale(scales []int64) {
	out, want := &r.out, int64(r.t.Scale)
	for i, scale := range scales {
		if scale == want {
			continue
		}
		if scale < -types.MaxPrecision || scale > 2*types.MaxPrecision {
			codec.Fail("a decimal has the scale %d", scale)
		}
		x, ok := decimal.Rescale(out.Decimal(i), int(scale), int(want))
		if !ok {
			r.failOverflow()
		}
		out.SetDecimal(i, x)
	}
}
