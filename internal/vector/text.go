package vector

import (
	"encoding/binary"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/swar"
)

// View is a string or binary value, laid out as in Arrow:
//
//	| Len | up to 12 bytes of text, then zeros |   Len <= InlineBytes
//	| Len | first 4 bytes | Buffer | Offset    |   otherwise
//
// So two inline values are equal exactly when their views are. The text may be
// invalid UTF-8, as Spark's may.
type View struct {
	Len    uint32
	Prefix uint32
	Buffer uint32
	Offset uint32
}

// InlineBytes is the longest value that a view holds itself.
const InlineBytes = 12

// MakeView returns the view of text, which if it is long lies at offset in buffer.
func MakeView(text []byte, buffer, offset int) View {
	if len(text) > InlineBytes {
		return View{uint32(len(text)), binary.LittleEndian.Uint32(text), uint32(buffer), uint32(offset)}
	}
	// Built in registers, because a copy's call and its stores would delay the view's first use.
	n := len(text)
	if n <= 8 {
		head := swar.Short(text)
		return View{uint32(n), uint32(head), uint32(head >> 32), 0}
	}
	order := binary.LittleEndian
	return View{uint32(n), order.Uint32(text), order.Uint32(text[4:]), order.Uint32(text[n-4:]) >> (8 * (InlineBytes - n) & 31)}
}

func (w *View) inline() *[InlineBytes]byte { return (*[InlineBytes]byte)(unsafe.Pointer(&w.Prefix)) }

// Bytes returns the view's text, without a copy.
func (w *View) Bytes(buffers [][]byte) []byte {
	if w.Len <= InlineBytes {
		return w.inline()[:w.Len:w.Len]
	}
	return buffers[w.Buffer][w.Offset:][:w.Len:w.Len]
}

// Bytes returns stored value i of a string or binary vector, borrowed.
func (v *Vector) Bytes(i int) []byte { return Values[View](v)[i].Bytes(v.Buffers) }

// String is [Vector.Bytes] as a string. It is borrowed too: clone it to keep it.
func (v *Vector) String(i int) string {
	text := v.Bytes(i)
	return hot.String(text)
}

// SetBytes copies text into stored value i.
func (v *Vector) SetBytes(i int, text []byte) { Values[View](v)[i] = v.copyText(text) }

// SetString copies text into stored value i.
func (v *Vector) SetString(i int, text string) {
	v.SetBytes(i, hot.Bytes(text))
}

// ShareBuffers lets v's views point into buffers, and returns the index of the
// first of them in v.
func (v *Vector) ShareBuffers(buffers ...[]byte) int {
	if len(v.own.buffers) == 0 {
		v.own.buffers = append(v.own.buffers, v.Buffers...)
	}
	base := len(v.own.buffers)
	v.own.buffers = append(v.own.buffers, buffers...)
	v.Buffers = v.own.buffers
	return base
}

const (
	minTextBlock = 256
	maxTextBlock = 4 << 20
)

// textHeap is the blocks into which a vector copies text. They never move, so
// views into them stay good as the vector grows.
type textHeap struct {
	blocks  [][]byte
	used    int    // blocks in use
	current []byte // the filled part of the last block in use
	buffer  int    // its index in the vector's Buffers
	size    int64
}

func (h *textHeap) reset() { h.used, h.current = 0, nil }

func (v *Vector) copyText(text []byte) View {
	if len(text) <= InlineBytes {
		return MakeView(text, 0, 0)
	}
	h := &v.own.text
	if cap(h.current)-len(h.current) < len(text) {
		v.nextTextBlock(len(text))
	}
	offset := len(h.current)
	h.current = append(h.current, text...)
	return MakeView(text, h.buffer, offset)
}

func (v *Vector) nextTextBlock(need int) {
	h := &v.own.text
	if h.used == len(h.blocks) {
		h.blocks = append(h.blocks, nil)
	}
	if old := len(h.blocks[h.used]); old < need {
		size := max(need, min(max(int(h.size), minTextBlock), maxTextBlock))
		v.checkLength(need)
		v.charge(size - old)
		h.blocks[h.used] = make([]byte, size)
		h.size += int64(len(h.blocks[h.used]) - old)
	}
	h.current = h.blocks[h.used][:0]
	h.buffer = v.ShareBuffers(h.blocks[h.used])
	h.used++
}
