package vector

// Meter is charged for memory. Resize changes one holder's share, *held, to size.
type Meter interface {
	Resize(held *int64, size int64) error
}

// unmeteredText is the text that a vector may hold as part of its working memory.
const unmeteredText = 1 << 20

// textRefused unwinds a computation whose meter refused it more text.
type textRefused struct{ error }

// ComputeMetered runs compute, and stops it with the meter's error as soon as the
// text that it copies into v grows past what the meter allows.
func (v *Vector) ComputeMetered(meter Meter, compute func(*Vector, *Batch) error, in *Batch) (err error) {
	h := &v.own.text
	h.meter = meter
	defer func() {
		h.meter = nil
		switch cause := recover().(type) {
		case nil:
		case textRefused:
			_ = meter.Resize(&h.charged, 0) // giving back cannot fail
			*v, err = Vector{}, cause.error
		default:
			panic(cause)
		}
	}()
	return compute(v, in)
}

// ExpectText tells the meter, before a value of this size is built outside v.
func (v *Vector) ExpectText(bytes int64) {
	if h := &v.own.text; bytes > h.outside {
		h.outside = bytes
		h.charge(0)
	}
}

func (h *textHeap) charge(more int) {
	if size := h.size + h.outside + int64(more) - unmeteredText; size > 0 && h.meter != nil {
		if err := h.meter.Resize(&h.charged, size); err != nil {
			panic(textRefused{err})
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
