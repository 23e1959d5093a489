package vector

import (
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Meter is charged for memory. Resize changes one holder's share, *held, to size.
type Meter interface {
	Resize(held *int64, size int64) error
}

// unmeteredBytes is what a vector may hold as part of its working memory.
const unmeteredBytes = 1 << 20

// MaxText is the most bytes in a string or a binary value.
const MaxText = math.MaxInt32 - 15

var errTextTooLong = sqlerr.Define("EXCEED_LIMIT_LENGTH", "54006", sqlerr.Runtime, "A string may have at most <limit> bytes.")

// TextTooLong reports a value past [MaxText].
func TextTooLong() error { return errTextTooLong.New("limit", strconv.Itoa(MaxText)) }

// metering is what a vector has told its meter.
type metering struct {
	meter            Meter // nil for none
	outside, charged int64
}

// refused unwinds a computation whose meter refused it more memory.
type refused struct{ error }

// ComputeMetered runs compute, and stops it with the meter's error as soon as
// v or one of its children grows past what the meter allows.
func (v *Vector) ComputeMetered(meter Meter, compute func(*Vector, *Batch) error, in *Batch) (err error) {
	v.setMeter(meter)
	defer func() {
		switch cause := recover().(type) {
		case nil:
			v.setMeter(nil)
		case refused:
			v.refund(meter)
			*v, err = Vector{}, cause.error
		default:
			v.setMeter(nil)
			panic(cause)
		}
	}()
	return compute(v, in)
}

// newPart returns a vector for v to own.
func (v *Vector) newPart() *Vector {
	part := new(Vector)
	part.own.meter = v.own.meter
	return part
}

func (v *Vector) setMeter(meter Meter) {
	v.own.meter = meter
	for _, child := range v.own.children {
		child.setMeter(meter)
	}
	if v.own.staging != nil {
		v.own.staging.setMeter(meter)
	}
}

func (v *Vector) refund(meter Meter) {
	if v.own.charged > 0 {
		_ = meter.Resize(&v.own.charged, 0) // giving back cannot fail
	}
	for _, child := range v.own.children {
		child.refund(meter)
	}
	if v.own.staging != nil {
		v.own.staging.refund(meter)
	}
}

// ExpectText tells the meter, before so many bytes are built outside v.
func (v *Vector) ExpectText(bytes int64) {
	if bytes > v.own.outside {
		v.own.outside = bytes
		v.charge(0)
	}
}

// ExpectValue is [Vector.ExpectText] for one value as it grows, which may not pass [MaxText].
func (v *Vector) ExpectValue(bytes int) {
	if bytes > unmeteredBytes {
		v.expectLongValue(bytes)
	}
}

func (v *Vector) expectLongValue(bytes int) {
	v.checkLength(bytes)
	v.ExpectText(int64(bytes+unmeteredBytes) &^ (unmeteredBytes - 1)) // in steps, to spare the meter
}

func (v *Vector) checkLength(bytes int) {
	if bytes > MaxText && v.own.meter != nil {
		panic(refused{TextTooLong()})
	} else if bytes > MaxText {
		panic(TextTooLong())
	}
}

// charge asks the meter before v allocates more.
func (v *Vector) charge(more int) {
	own := &v.own
	if size := own.text.size + int64(cap(own.data)+more) + own.outside - unmeteredBytes; size > 0 && own.meter != nil {
		if err := own.meter.Resize(&own.charged, size); err != nil {
			panic(refused{err})
		}
	}
}

// CopiedBytes estimates the long text and the list elements in a copy of n rows.
// Rows may share these, so a copy can be far larger than the batch.
func (b *Batch) CopiedBytes(from, n int) (bytes int64) {
	for _, column := range b.Columns {
		bytes += column.copiedBytes(from, n)
	}
	return bytes
}

func (v *Vector) copiedBytes(from, n int) (bytes int64) {
	switch {
	case v == nil || n == 0:
	case v.Shape == Dict:
		if len(v.Dict.Buffers)+len(v.Dict.Children) > 0 {
			for _, code := range v.Codes[from : from+n] {
				bytes += v.Dict.copiedStored(int(code), 1)
			}
		}
	case v.Shape == Const:
		return int64(n) * v.copiedStored(0, 1)
	default:
		return v.copiedStored(from, n)
	}
	return bytes
}

func (v *Vector) copiedStored(from, n int) (bytes int64) {
	if len(v.Buffers) > 0 {
		for _, view := range Values[View](v)[from : from+n] {
			bytes += int64(view.Len)
		}
	}
	if v.Offsets != nil {
		from, n = int(v.Offsets[from]), int(v.Offsets[from+n]-v.Offsets[from])
	}
	for _, child := range v.Children {
		bytes += int64(n*child.Width()) + child.copiedBytes(from, n)
	}
	return bytes
}
