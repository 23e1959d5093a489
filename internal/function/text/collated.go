package text

import (
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// collationOf returns the type of a call's collated strings, which the registry has unified, or nil.
func collationOf(call *plan.Call) *types.Type {
	for _, arg := range call.Args {
		if arg.Type().Collation != "" {
			return arg.Type()
		}
	}
	return nil
}

// orCollated is k, but for a call with collated strings, which build implements if it returns a kernel.
func orCollated(k function.Implementation, build func(*finder, *plan.Call) function.Implementation) function.Implementation {
	plain := k.New
	k.New = func(call *plan.Call) (function.Kernel, error) {
		if t := collationOf(call); t != nil {
			if collated := build(&finder{Search: collation.Of(t).NewSearch()}, call); collated.New != nil {
				return collated.New(call)
			}
		}
		return plain(call)
	}
	return k
}

// finder has the functions that search text under a collation, for one goroutine.
type finder struct {
	*collation.Search
	parts []string
	hits  []hit
}

func (f *finder) contains(s, part string) bool {
	f.Start(f.Trim(s))
	return f.Trim(part) == "" || len(f.Find(f.Trim(part))) > 0
}

func (f *finder) startsWith(s, part string) bool {
	f.Start(f.Trim(s))
	matches := f.Find(f.Trim(part))
	return f.Trim(part) == "" || len(matches) > 0 && matches[0].From == 0
}

func (f *finder) endsWith(s, part string) bool {
	s = f.Start(f.Trim(s))
	matches := f.Find(f.Trim(part))
	return f.Trim(part) == "" || len(matches) > 0 && matches[len(matches)-1].To == len(s)
}

func (f *finder) position(part, s string, start int32) int32 {
	if part = f.Trim(part); start < 1 || part == "" {
		return position(part, s, start)
	}
	s = f.Start(s)
	from := charOffset(s, int(start)-1)
	for _, m := range f.Find(part) {
		if m.From >= from {
			return int32(charCount(s[:m.From])) + 1
		}
	}
	return 0
}

func (f *finder) findInSet(wanted, list string) (place int32) {
	if strings.Contains(wanted, ",") {
		return 0
	}
	for item := range strings.SplitSeq(list, ",") {
		if place++; f.Compare(item, wanted) == 0 {
			return place
		}
	}
	return 0
}

// split returns, borrowed, the parts of s between matches that do not overlap: at most limit, if that is positive.
func (f *finder) split(s, delimiter string, limit int) []string {
	s, f.parts = f.Start(s), f.parts[:0]
	done := 0
	for _, m := range f.Find(delimiter) {
		if m.From >= done && len(f.parts)+1 != limit {
			f.parts, done = append(f.parts, s[done:m.From]), m.To
		}
	}
	f.parts = append(f.parts, s[done:])
	return f.parts
}

func (f *finder) replace(dst []byte, s, old, replacement string) []byte {
	for i, part := range f.split(s, old, 0) {
		if i > 0 {
			dst = append(dst, replacement...)
		}
		dst = append(dst, part...)
	}
	return dst
}

func (f *finder) nthPart(s, delimiter string, n int32) (string, error) {
	parts := f.split(s, f.Trim(delimiter), 0)
	switch i := int(n); {
	case i == 0:
		return "", function.IndexOfZero()
	case i > len(parts) || -i > len(parts):
		return "", nil
	case i < 0:
		return parts[len(parts)+i], nil
	default:
		return parts[i-1], nil
	}
}

func (f *finder) upToDelimiter(s, delimiter string, n int32) string {
	s, delimiter = f.Start(s), f.Trim(delimiter)
	switch matches, i := f.Find(delimiter), int(n); {
	case delimiter == "" || i == 0:
		return ""
	case i > len(matches) || -i > len(matches):
		return s
	case i < 0:
		return s[matches[len(matches)+i].To:]
	default:
		return s[:matches[i-1].From]
	}
}

// hit is the longest match, at some offset, of any character of a set.
type hit struct {
	size  int
	which int // the character's place in the set
}

// findEach returns the text, and the hit that starts, or else that ends, at each offset of it.
func (f *finder) findEach(s, set string, ending bool) (string, []hit) {
	s = f.Start(s)
	f.hits = hot.Sized(f.hits, len(s)+1)
	clear(f.hits)
	for which := 0; set != ""; which++ {
		var char string
		char, set = firstChar(set)
		for _, m := range f.Find(char) {
			at := m.From
			if ending {
				at = m.To
			}
			if m.To-m.From > f.hits[at].size {
				f.hits[at] = hit{m.To - m.From, which}
			}
		}
	}
	return s, f.hits
}

func (f *finder) translate(dst []byte, s, from, to string) []byte {
	s, hits := f.findEach(s, from, false)
	for at := 0; at < len(s); at += max(hits[at].size, 1) {
		if hits[at].size == 0 {
			dst = append(dst, s[at])
		} else if r, size := utf8.DecodeRuneInString(to[charOffset(to, hits[at].which):]); size > 0 && r != 0 {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// trim leaves the spaces that _RTRIM ignores, and trims what is before them.
func (f *finder) trim(dst []byte, s, set string, start, end bool) []byte {
	if start {
		text, hits := f.findEach(s, set, false)
		at := 0
		for hits[at].size > 0 {
			at += hits[at].size
		}
		s = text[at:]
	}
	if !end {
		return append(dst, s...)
	}
	spaces := ""
	if !strings.Contains(set, " ") {
		s, spaces = f.Trim(s), s[len(f.Trim(s)):]
	}
	s, hits := f.findEach(s, set, true)
	at := len(s)
	for hits[at].size > 0 {
		at -= hits[at].size
	}
	return append(append(dst, s[:at]...), spaces...)
}

// splitCollated is split at a delimiter that is no regular expression, for str_to_map.
var splitCollated = function.Scalar{
	Name:     "split_collated",
	Internal: true,
	Args:     function.Args(types.String, types.String, types.Int),
	ResultOf: func(b *function.Binding) (*types.Type, error) { return types.Array(b.Args[0].Type(), false), nil },
	Kernel: function.Implementation{Traits: plan.Strict, New: func(call *plan.Call) (function.Kernel, error) {
		f := finder{Search: collation.Of(call.Result.Elem).NewSearch()}
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			function.AddNulls(out, in)
			for i := range in.Len {
				if r := (row{in.Columns, i, out}); !out.IsNull(i) {
					for _, part := range f.split(r.text(0), r.text(1), int(r.int(2))) {
						out.Children[0].AppendString(part)
					}
				}
				out.Offsets[i+1] = int32(out.Children[0].Len)
			}
			return nil
		}, nil
	}},
}
