package text

import (
	"encoding/binary"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// viewJoiner is the fast path of concat and concat_ws. It builds a batch's strings
// where they will stay, and moves each short part with no call.
type viewJoiner struct {
	parts []joinedPart
	text  []byte
}

type joinedPart struct {
	views   []vector.View
	mask    int // 0 for a constant
	buffers [][]byte
	source  *vector.Vector
}

// join fills out, which is reset, with the strings that are not null, and a separator
// between them. It reports false if they are too long to be working memory.
func (j *viewJoiner) join(out *vector.Vector, columns []*vector.Vector, separator vector.View) bool {
	size := out.Len * len(columns) * int(separator.Len)
	j.parts = j.parts[:0]
	for _, column := range columns {
		views, mask := vector.Values[vector.View](column), -1
		if column.Shape == vector.Const {
			mask = 0
		}
		for i := range out.Len {
			size += int(views[i&mask].Len)
		}
		j.parts = append(j.parts, joinedPart{views, mask, column.Buffers, column})
	}
	if size > longText {
		return false
	}
	j.text = hot.Sized(j.text, size+vector.InlineBytes)
	text, at, buffer, views := j.text, 0, out.ShareBuffers(j.text), vector.Values[vector.View](out)
	for i := range views {
		start, pending := at, 0
		for p := range j.parts {
			part := &j.parts[p]
			if part.source.Valid != nil && part.source.IsNull(i) {
				continue
			}
			if pending > 0 {
				putInline(text[at:], &separator)
			}
			at, pending = at+pending, int(separator.Len)
			view := &part.views[i&part.mask]
			if view.Len <= vector.InlineBytes {
				putInline(text[at:], view)
			} else {
				copy(text[at:], part.buffers[view.Buffer][view.Offset:][:view.Len])
			}
			at += int(view.Len)
		}
		views[i].Len, views[i].Offset = uint32(at-start), uint32(start)
	}
	// A second pass, because reading text just after its pieces were stored is slow.
	for i, view := range views {
		views[i] = vector.MakeView(text[view.Offset:][:view.Len], buffer, int(view.Offset))
	}
	return true
}

// putInline writes all the twelve bytes of a view, whatever its length.
func putInline(text []byte, view *vector.View) {
	binary.LittleEndian.PutUint32(text[8:], view.Offset)
	binary.LittleEndian.PutUint32(text[4:], view.Buffer)
	binary.LittleEndian.PutUint32(text, view.Prefix)
}
