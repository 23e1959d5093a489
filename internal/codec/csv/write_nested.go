package csv

import (
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// nestedPrinter prints an array, a map or a struct, which only to_csv takes. Its
// values follow the options, and a null leaves no trace unless nullValue is given.
func (f *Format) nestedPrinter(t *types.Type, temporal *record.Temporal) func([]byte, *vector.Vector, int) []byte {
	var parts []printedColumn
	for _, part := range t.Parts() {
		parts = append(parts, f.printedColumn(part.Type, temporal))
	}
	_, showsNull := f.options["nullvalue"]
	add := func(dst []byte, before string, v *vector.Vector, part, i int) []byte {
		child := v.Children[part]
		switch dst = append(dst, before...); {
		case child.IsNull(i) && !showsNull && before != "":
			return dst[:len(dst)-1]
		case child.IsNull(i):
			return append(dst, f.null...)
		case parts[part].print == nil:
			return append(dst, child.Bytes(i)...)
		}
		return parts[part].print(dst, child, i)
	}
	brackets := "{}"
	if t.Kind == types.KindArray {
		brackets = "[]"
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, brackets[0])
		before := ""
		if t.Kind == types.KindStruct {
			for part := range parts {
				dst, before = add(dst, before, v, part, i), ", "
			}
			return append(dst, brackets[1])
		}
		for entry := int(v.Offsets[i]); entry < int(v.Offsets[i+1]); entry++ {
			if dst, before = add(dst, before, v, 0, entry), ", "; t.Kind == types.KindMap {
				dst = add(dst, " -> ", v, 1, entry)
			}
		}
		return append(dst, brackets[1])
	}
}
