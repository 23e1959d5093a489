// Package assemble builds nested vectors from records whose fields come in any
// order, may be missing, and may have to be taken back, as in JSON and XML.
//
// Every row of a [Column] is null until it is set, so a missing field costs
// nothing. Rows are filled in ascending order, and only the last can be erased.
package assemble

import (
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The buffers that a column's string views point into.
const (
	inputBuffer = iota
	ownBuffer
)

// Column is a vector in the making.
type Column struct {
	data  []uint64
	valid vector.Bitmap
	rows  int // that there is room for

	Type     *types.Type
	Children []*Column // one for each of Type.Parts

	text     []byte
	offsets  []int32 // settled up to and including that of row settled
	settled  int
	elements int

	out     vector.Vector
	buffers [2][]byte
}

// New returns an empty column.
func New(t *types.Type) *Column {
	c := &Column{Type: t, out: vector.Vector{Type: t}}
	c.out.Wide = t.Kind == types.KindDecimal && t.Precision > decimal.MaxNarrowDigits
	for _, part := range t.Parts() {
		child := New(part.Type)
		c.Children, c.out.Children = append(c.Children, child), append(c.out.Children, &child.out)
	}
	c.grow(0)
	return c
}

// Reserve makes room for a row, in the column and its fields.
func (c *Column) Reserve(row int) {
	if row >= c.rows {
		c.grow(row)
	}
}

func (c *Column) grow(row int) {
	c.rows = 64 * vector.Words(max(2*c.rows, row+1))
	c.data, c.valid = extend(c.data, c.rows*c.out.Width()/8), extend(c.valid, c.rows/64)
	if c.isList() {
		c.offsets = extend(c.offsets, c.rows+1)
		return
	}
	for _, child := range c.Children {
		child.Reserve(c.rows - 1)
	}
}

func extend[T any](s []T, n int) []T { return append(s, make([]T, n-len(s))...) }

func (c *Column) isList() bool { return c.Type.Kind == types.KindArray || c.Type.Kind == types.KindMap }

// Set stores a value of the Go type that the column's layout names.
func Set[T any](c *Column, row int, value T) {
	c.valid[uint(row)>>6] |= 1 << (uint(row) & 63) // this checks that there is room
	*(*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.data)), uintptr(row)*unsafe.Sizeof(value))) = value
}

// SetInteger stores x in a column of any integer layout, cut to its width.
func (c *Column) SetInteger(row int, x int64) {
	switch c.Type.Layout() {
	case types.LayoutInt8:
		Set(c, row, int8(x))
	case types.LayoutInt16:
		Set(c, row, int16(x))
	case types.LayoutInt32:
		Set(c, row, int32(x))
	default:
		Set(c, row, x)
	}
}

// SetDecimal stores an unscaled value that fits the column's type.
func (c *Column) SetDecimal(row int, x types.Int128) {
	if c.out.Wide {
		Set(c, row, x)
	} else {
		Set(c, row, x.Lo)
	}
}

// SetText stores a copy of text.
func (c *Column) SetText(row int, text []byte) {
	Set(c, row, vector.MakeView(text, ownBuffer, len(c.text)))
	if len(text) > vector.InlineBytes {
		c.text = append(c.text, text...)
	}
}

// ShareText stores input[from:to] without a copy. The input is the one that
// [Column.Finish] will get, and has 16 bytes of capacity past from.
func (c *Column) ShareText(row int, input []byte, from, to int) {
	head, n := (*[2]uint64)(unsafe.Pointer((*[16]byte)(input[from:from+16]))), uint64(to-from)
	low, high := n|head[0]<<32, uint64(from)<<32+inputBuffer
	if n <= vector.InlineBytes {
		low, high = low&inlineMasks[n][0], (head[0]>>32|head[1]<<32)&inlineMasks[n][1]
	}
	Set(c, row, [2]uint64{low, high})
}

// inlineMasks keeps the length and the text of an inline view of each length.
var inlineMasks = func() (masks [vector.InlineBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(32+8*n) - 1, 1<<(8*max(0, n-4)) - 1}
	}
	return masks
}()

// IsSet reports whether a row is not null.
func (c *Column) IsSet(row int) bool { return c.valid.Get(row) }

// Open makes a row a struct of nulls, or an empty array or map.
func (c *Column) Open(row int) {
	if c.valid.Get(row) {
		c.Erase(row, row+1)
	}
	c.valid.Set(row)
	if c.offsets != nil {
		c.settle(row)
	}
}

func (c *Column) settle(row int) {
	for ; c.settled < row; c.settled++ {
		c.offsets[c.settled+1] = int32(c.elements)
	}
}

// Push adds a null element to the array or map that was opened last, and returns
// its row in the children.
func (c *Column) Push() int {
	for _, child := range c.Children {
		child.Reserve(c.elements)
	}
	c.elements++
	return c.elements - 1
}

// Pop takes back the element that was pushed last.
func (c *Column) Pop() { c.cut(c.elements - 1) }

func (c *Column) cut(elements int) {
	for _, child := range c.Children {
		child.Erase(elements, c.elements)
	}
	c.elements = elements
}

// Erase makes the last rows null again.
func (c *Column) Erase(from, to int) {
	for row := from; row < to; row++ {
		c.valid.Clear(row)
	}
	switch {
	case c.offsets == nil:
		for _, child := range c.Children {
			child.Erase(from, to)
		}
	case from <= c.settled:
		c.cut(int(c.offsets[from]))
		c.settled = from
	}
}

// Reset makes every row null.
func (c *Column) Reset() {
	clear(c.valid)
	c.text, c.settled, c.elements = c.text[:0], 0, 0
	for _, child := range c.Children {
		child.Reset()
	}
}

// Finish returns the first n rows, which are good until the next Reset.
func (c *Column) Finish(n int, input []byte) *vector.Vector {
	c.Reserve(n - 1)
	v := &c.out
	v.Len, v.Data, v.Valid = n, vector.AsBytes(c.data)[:n*v.Width()], nil
	if c.valid.Count(n) < n || c.Type.Kind == types.KindNull {
		v.Valid = c.valid[:max(1, vector.Words(n))]
	}
	switch c.Type.Layout() {
	case types.LayoutList:
		c.settle(n)
		v.Offsets, n = c.offsets[:n+1], c.elements
	case types.LayoutBytes:
		c.buffers = [2][]byte{inputBuffer: input, ownBuffer: c.text}
		v.Buffers = c.buffers[:]
		for row := 0; row < n && v.Valid != nil; row++ {
			if !c.valid.Get(row) { // a view of an earlier batch is not safe to follow
				c.data[2*row], c.data[2*row+1] = 0, 0
			}
		}
	}
	for _, child := range c.Children {
		child.Finish(n, input)
	}
	return v
}

// SetVariant stores what b has written, and resets b. It reports false if that is no variant.
func (c *Column) SetVariant(row int, b *variant.Builder) bool {
	value, metadata, err := b.Finish()
	if err == nil {
		c.Open(row)
		c.Children[0].SetText(row, value)
		c.Children[1].SetText(row, metadata)
	}
	b.Reset()
	return err == nil
}
