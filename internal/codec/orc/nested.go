package orc

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// reader decodes one column of a file as a wanted type.
type reader interface {
	// read returns the next n rows, until its next call. Where parent has a zero,
	// the row is null and the file holds nothing; nil has no zeros.
	read(n int, parent []byte) *vector.Vector
}

// part is a reader that has streams.
type part interface {
	open(s *stripe)
	close()
}

// binder builds the readers of one wanted field.
type binder struct {
	footer *footer
	name   string
	padded bool // CHAR keeps its length, as it does in a schema that was inferred
	parts  []part
}

// matching says how the parts of a wanted type find their columns.
type matching struct {
	levels int         // at which they are matched by position
	whole  *types.Type // the table's type, of which the wanted one may have only some fields
}

// child returns the column of a wanted part, or nil, and how its own parts find theirs.
func (b *binder) child(n *node, m matching, i int, name string) (*node, matching) {
	if m.levels > 0 {
		parts := m.whole.Parts()
		i = slices.IndexFunc(parts, func(part types.Field) bool { return part.Name == name })
		return n.childAt(i), matching{m.levels - 1, parts[i].Type}
	} else if n.kind == kindStruct {
		return n.child(name, b.footer.format.settings.CaseSensitive), matching{}
	}
	return n.childAt(i), matching{}
}

func (b *binder) bind(n *node, t *types.Type, m matching) reader {
	switch {
	case n == nil:
		return &missingReader{t: t}
	case n.stored != nil && !t.IsNested():
		return b.leaf(n, t)
	case n.kind != storedKinds[t.Kind]:
		b.mismatch(n, t)
	}
	r, before := &nestedReader{t: t, presence: presence{column: n.id}}, len(b.parts)
	for i, field := range t.Parts() {
		child, below := b.child(n, m, i, field.Name)
		r.children = append(r.children, b.bind(child, field.Type, below))
	}
	if len(b.parts) == before {
		// Only a leaf's streams show that the rows which a list claims exist.
		if len(n.children) == 0 {
			codec.Stop(sqlerr.NotImplemented("ORC structs that have no fields"))
		}
		r.witness = b.bind(n.children[0], n.children[0].declaredType().WithoutLengths(), matching{})
	}
	r.flat, b.parts = make([]vector.Vector, len(r.children)), append(b.parts, r)
	return r
}

func (b *binder) mismatch(n *node, t *types.Type) {
	codec.Fail("its column %s holds %s, which cannot be read as %s", types.Quote(b.name), n.declaredType().SQL(), t.SQL())
}

// missingReader stands for a field that the file lacks.
type missingReader struct {
	t     *types.Type
	nulls *vector.Vector
}

func (r *missingReader) read(n int, _ []byte) *vector.Vector {
	if r.nulls == nil {
		r.nulls = vector.NewConst(r.t, nil, n)
	}
	r.nulls.Repeat(n)
	return r.nulls
}

// presence tells which rows of a column have values.
type presence struct {
	column int
	stored bool
	bits   bitRuns
	own    []byte
	mask   vector.Bitmap

	flags []byte        // 1 for each row that has a value; nil if all do
	valid vector.Bitmap // the same as bits
}

func (p *presence) open(s *stripe) {
	p.stored = s.streams[p.column][presentStream].length > 0
	s.openBits(&p.bits, p.column, presentStream)
}

// next moves on by n rows, and returns how many have values.
func (p *presence) next(n int, parent []byte) int {
	count := p.set(n, parent)
	if p.stored {
		p.own = hot.Sized(p.own, n)
		p.bits.read(p.own[:count])
		spread(p.own, parent, count, 0)
		count = p.set(n, p.own)
	}
	return count
}

func (p *presence) set(n int, flags []byte) int {
	if p.flags, p.valid = nil, nil; flags == nil {
		return n
	}
	p.mask = hot.Sized(p.mask, vector.Words(n))
	simd.MaskTrue(p.mask, flags)
	count := p.mask.Count(n)
	if count < n {
		p.flags, p.valid = flags, p.mask
	}
	return count
}

// spread moves the first count values to the rows that have a flag, and gives the
// other rows null.
func spread[T any](values []T, flags []byte, count int, null T) {
	for i := len(flags) - 1; i >= count; i-- {
		flag := flags[i]
		count -= int(flag)
		choices := [2]T{null, values[count]} // a branch would be mispredicted
		values[i] = choices[flag&1]
	}
}

// nestedReader reads a struct, a list or a map.
type nestedReader struct {
	presence
	t        *types.Type
	children []reader
	witness  reader // read and dropped, if none of the children is in the file
	lengths  integerRuns

	counts  []int64
	offsets []int32
	flat    []vector.Vector
	vectors []*vector.Vector
	out     vector.Vector
}

// pieceRows is the most values that are allocated for before any is decoded.
const pieceRows = 128 << 10

func (r *nestedReader) open(s *stripe) {
	r.presence.open(s)
	s.openIntegers(&r.lengths, r.column, lengthStream, false)
}

func (r *nestedReader) close() {
	r.bits.close()
	r.lengths.close()
}

func (r *nestedReader) read(n int, parent []byte) *vector.Vector {
	count := r.next(n, parent)
	r.out, r.vectors = vector.Vector{Type: r.t, Len: n, Valid: r.valid}, r.vectors[:0]
	flags := r.flags
	if r.t.Kind != types.KindStruct {
		r.out.Offsets = r.readOffsets(n, count)
		n, flags = int(r.offsets[n]), nil
	}
	if r.witness != nil {
		r.witness.read(n, flags)
	}
	for i, child := range r.children {
		r.vectors = append(r.vectors, readFlat(child, &r.flat[i], n, flags))
	}
	if r.t.Kind == types.KindMap && r.vectors[0].Valid != nil && r.vectors[0].Valid.Count(n) < n {
		codec.Fail("a map has a null key")
	}
	r.out.Children = r.vectors
	return &r.out
}

func (r *nestedReader) readOffsets(n, count int) []int32 {
	r.counts, r.offsets = hot.Sized(r.counts, n), hot.Sized(r.offsets, n+1)
	r.lengths.read(r.counts[:count])
	spread(r.counts, r.flags, count, 0)
	r.offsets[0] = 0
	end := int64(0)
	for i, length := range r.counts {
		if end += length; uint64(length|end) > math.MaxInt32 {
			codec.Fail("%d rows claim over %d elements", n, math.MaxInt32)
		}
		r.offsets[i+1] = int32(end)
	}
	return r.offsets
}

func readFlat(r reader, flat *vector.Vector, n int, parent []byte) *vector.Vector {
	if n <= pieceRows || parent != nil {
		return flat.Flatten(r.read(n, parent))
	}
	for at := 0; at < n; at += pieceRows {
		piece := r.read(min(pieceRows, n-at), nil)
		if at == 0 {
			flat.Reset(piece.Type, 0)
		}
		flat.Append(piece)
	}
	return flat
}
