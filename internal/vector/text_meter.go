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
