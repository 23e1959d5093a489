package text

import (
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// pieces builds arrays whose elements are parts of their rows' strings, and copies no long text.
type pieces struct {
	views []vector.View
	out   *vector.Vector
	cuts  [128]int32

	// The current row, and where its text lies among the elements' buffers.
	row            int
	text           string
	buffer, offset int
}

func (p *pieces) start(out, source *vector.Vector) {
	p.views, p.out = p.views[:0], out
	out.Children[0].ShareBuffers(source.Buffers...)
}

// enter moves on to a row, and returns its string as valid UTF-8.
func (p *pieces) enter(r row) string {
	stored, i := r.args[0].Locate(r.i)
	view, raw := vector.Values[vector.View](stored)[i], stored.String(i)
	p.row, p.text, p.buffer, p.offset = r.i, validText(raw), int(view.Buffer), int(view.Offset)
	if unsafe.StringData(p.text) != unsafe.StringData(raw) {
		p.buffer, p.offset = p.out.Children[0].ShareBuffers(hot.Bytes(p.text)), 0
	}
	return p.text
}

// add makes the bytes between from and to the row's next element.
func (p *pieces) add(from, to int) {
	if len(p.views) == cap(p.views) {
		p.out.ExpectText(2 * int64(len(vector.AsBytes(p.views))))
	}
	p.views = append(p.views, vector.MakeView(hot.Bytes(p.text[from:to]), p.buffer, p.offset+from))
	p.out.Offsets[p.row+1] = int32(len(p.views))
}

// splitAt adds the parts between a byte. It lists their ends first, with no branch on the text.
func (p *pieces) splitAt(separator byte) {
	from := 0
	for at := 0; at < len(p.text); at += len(p.cuts) {
		n := 0
		for i, char := range hot.Bytes(p.text[at:min(at+len(p.cuts), len(p.text))]) {
			var found int
			if char == separator {
				found = 1
			}
			p.cuts[n&127], n = int32(i), n+found
		}
		for _, cut := range p.cuts[:n] {
			p.add(from, at+int(cut))
			from = at + int(cut) + 1
		}
	}
	p.add(from, len(p.text))
}

func (p *pieces) finish() {
	offsets, elements := p.out.Offsets, p.out.Children[0]
	for i := 1; i < len(offsets); i++ {
		offsets[i] = max(offsets[i-1], offsets[i])
	}
	elements.Len, elements.Data = len(p.views), vector.AsBytes(p.views)
}
