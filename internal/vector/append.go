package vector

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// The functions here grow a flat vector that owns its memory, as one from
// New(t, 0) does. They copy everything, so the result borrows nothing.

// Reserve makes room for n fixed-width values or views in all.
func (v *Vector) Reserve(n int) {
	if size := len(v.Data); n*v.Width() > cap(v.own.data) {
		v.growData(n * v.Width())
		v.Data = v.Data[:size]
	}
}

// grow adds n rows that are not null, and returns the first of them. Their data,
// offsets and children are for the caller to add.
func (v *Vector) grow(n int) int {
	at := v.Len
	v.Len += n
	v.growValid(at)
	if width := v.Width(); width > 0 {
		v.growData(v.Len * width)
	}
	return at
}

// Append copies every row of src, whatever its shape.
func (v *Vector) Append(src *Vector) { v.AppendRange(src, 0, src.Len) }

// AppendRange copies the n rows of src that start at from.
func (v *Vector) AppendRange(src *Vector, from, n int) {
	switch {
	case src.Type.Kind == types.KindNull:
		v.AppendNulls(n)
	case src.Shape == Dict:
		v.appendStored(src.Dict, src.Codes[from:from+n])
	case src.Shape == Const:
		v.appendStored(src, make([]uint32, n))
	default:
		v.appendStoredRange(src, from, n)
	}
}

// AppendRows copies the given rows of src.
func (v *Vector) AppendRows(src *Vector, rows []uint32) {
	if src.Shape == Flat && src.Type.Kind != types.KindNull {
		v.appendStored(src, rows)
		return
	}
	v.staging().Gather(src, rows)
	v.Append(v.staging())
}

func (v *Vector) appendStoredRange(src *Vector, from, n int) {
	if src.Wide {
		v.Widen()
	}
	at := v.grow(n)
	switch layout := v.Type.Layout(); {
	case layout == types.LayoutList:
		first := src.Offsets[from]
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], int(first), int(src.Offsets[from+n]-first))
		}
		base := int(v.Offsets[at])
		for _, offset := range src.Offsets[from+1 : from+n+1] {
			v.appendOffset(base + int(offset-first))
		}
	case layout == types.LayoutStruct:
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], from, n)
		}
	case v.Wide != src.Wide:
		for i := range n {
			v.SetDecimal(at+i, src.Decimal(from+i))
		}
	default:
		copy(v.Data[at*v.Width():], src.Data[from*v.Width():])
		v.ownText(at, src)
	}
	if src.Valid != nil {
		v.copyNulls(at, src.Valid, from, n)
	}
}

func (v *Vector) appendStored(src *Vector, rows []uint32) {
	if src.Valid != nil || src.Wide != v.Wide || src.Width() == 0 {
		// Not the vector's first staging area, which may be src itself.
		staged := v.staging().staging()
		staged.gatherStored(src, rows)
		v.appendStoredRange(staged, 0, len(rows))
		return
	}
	at := v.grow(len(rows))
	gatherData(v, at, src, rows)
	v.ownText(at, src)
}

// ownText copies the text of the views from at, which still point into src.
func (v *Vector) ownText(at int, src *Vector) {
	if len(src.Buffers) == 0 {
		return
	}
	views := Values[View](v)[at:]
	for i := range views {
		if view := &views[i]; view.Len > InlineBytes {
			*view = v.copyText(view.Bytes(src.Buffers))
		}
	}
}

// AppendNulls adds n null rows.
func (v *Vector) AppendNulls(n int) {
	at := v.grow(n)
	clear(v.Data[at*v.Width():])
	for i := at; i < v.Len; i++ {
		v.SetNull(i)
		if v.Type.Layout() == types.LayoutList {
			v.appendOffset(int(v.Offsets[at]))
		}
	}
	if v.Type.Layout() == types.LayoutStruct {
		for _, child := range v.Children {
			child.AppendNulls(n)
		}
	}
}

func (v *Vector) appendOffset(end int) {
	v.own.offsets = append(v.Offsets, ListOffset(end))
	v.Offsets = v.own.offsets
}

var errTooManyElements = sqlerr.Define("COLLECTION_SIZE_LIMIT_EXCEEDED.INITIALIZE", "54000", sqlerr.Runtime,
	"A column cannot hold <numberOfElements> array or map elements at once.")

// TooManyElements reports more list elements than a vector's offsets can count.
func TooManyElements(n int) error { return errTooManyElements.New("numberOfElements", strconv.Itoa(n)) }

// ListOffset panics with a labelled error, which fails the query, past the
// limit of a list's offsets.
func ListOffset(end int) int32 {
	if end > math.MaxInt32 {
		panic(TooManyElements(end))
	}
	return int32(end)
}

// Concat makes v all the rows of parts, which are flat. It borrows their text.
func (v *Vector) Concat(t *types.Type, parts []*Vector) {
	v.ConcatUntil(context.Background(), t, parts)
}

// ConcatUntil is [Vector.Concat] that leaves out the remaining parts once ctx has ended.
func (v *Vector) ConcatUntil(ctx context.Context, t *types.Type, parts []*Vector) {
	rows := 0
	for _, part := range parts {
		rows += part.Len
	}
	v.reset(t, 0, slices.ContainsFunc(parts, func(part *Vector) bool { return part.Wide }))
	v.Reserve(rows)
	for _, part := range parts {
		if ctx.Err() != nil {
			return
		}
		if t.Layout() != types.LayoutBytes {
			v.Append(part)
			continue
		}
		at, base := v.grow(part.Len), uint32(v.ShareBuffers(part.Buffers...))
		views := Values[View](v)[at:]
		for i, view := range Values[View](part)[:part.Len] {
			if view.Len > InlineBytes {
				view.Buffer += base
			}
			views[i] = view
		}
		if part.Valid != nil {
			v.copyNulls(at, part.Valid, 0, part.Len)
		}
	}
}

// AppendString adds one row to a string or binary vector, as [Vector.Append] does.
func (v *Vector) AppendString(text string) { v.SetString(v.grow(1), text) }
