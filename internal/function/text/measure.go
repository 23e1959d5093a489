package text

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var length = function.Scalar{
	Name:    "length",
	Aliases: []string{"len", "char_length", "character_length"},
	Doc:     "Returns the number of characters in a string, or of bytes in a binary value.",
	Example: function.Example{SQL: "length('née')", Want: "3"},
	Args:    function.Args(stringOrBinary),
	Result:  types.Int,
	Kernel:  byUnit(function.WithFastPath(function.Unary(func(s string) int32 { return int32(charCount(s)) }), viewCharCounts), octetLength.Kernel),
}

var octetLength = function.Scalar{
	Name:    "octet_length",
	Doc:     "Returns the number of bytes.",
	Example: function.Example{SQL: "octet_length('née')", Want: "4"},
	Args:    function.Args(stringOrBinary),
	Result:  types.Int,
	Kernel:  function.WithFastPath(function.Unary(func(s string) int32 { return int32(len(s)) }), viewLengths),
}

func viewLengths(out *vector.Vector, in *vector.Batch) bool {
	if in.Columns[0].Shape != vector.Flat {
		return false
	}
	lengths := vector.Values[uint32](out)
	for i, view := range vector.Values[vector.View](in.Columns[0])[:in.Len] {
		lengths[i] = view.Len
	}
	return true
}

// viewCharCounts takes the length of a short string of ASCII from its view.
func viewCharCounts(out *vector.Vector, in *vector.Batch) bool {
	if !viewLengths(out, in) {
		return false
	}
	counts, views := vector.Values[int32](out), vector.Values[vector.View](in.Columns[0])
	for i := range counts {
		if view := &views[i]; view.Len > vector.InlineBytes || (view.Prefix|view.Buffer|view.Offset)&0x80808080 != 0 {
			counts[i] = int32(charCount(hot.String(view.Bytes(in.Columns[0].Buffers))))
		}
	}
	return true
}

var bitLength = function.Scalar{
	Name:    "bit_length",
	Doc:     "Returns the number of bits.",
	Example: function.Example{SQL: "bit_length('née')", Want: "32"},
	Args:    function.Args(stringOrBinary),
	Result:  types.Int,
	Kernel:  function.Unary(func(s string) int32 { return int32(8 * len(s)) }),
}

var levenshtein = function.Scalar{
	Name:    "levenshtein",
	Doc:     "Returns the edit distance between two strings, or -1 if it is above a threshold.",
	Example: function.Example{SQL: "levenshtein('kitten', 'sitting')", Want: "3"},
	Args:    function.Args(types.String, types.String, function.Optional(types.Int)),
	Result:  types.Int,
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		e := new(editor)
		if len(call.Args) == 2 {
			return function.Binary(e.distance), nil
		}
		return function.Ternary(func(a, b string, threshold int32) int32 {
			if d := e.distance(a, b); d <= threshold {
				return d
			}
			return -1
		}), nil
	}),
}

// editor keeps the memory for edit distances.
type editor struct {
	target []rune
	costs  []int32
}

func (e *editor) distance(a, b string) int32 {
	target, costs := e.target[:0], e.costs[:0]
	for _, r := range b {
		target, costs = append(target, r), append(costs, int32(len(target)+1))
	}
	e.target, e.costs = target, costs
	done, cost := int32(0), int32(len(target))
	for _, r := range a {
		diagonal := done
		done++
		cost = done
		for j, above := range costs {
			if r != target[j] {
				diagonal++
			}
			cost = min(diagonal, above+1, cost+1)
			diagonal, costs[j] = above, cost
		}
	}
	return cost
}

var soundex = function.Scalar{
	Name:    "soundex",
	Doc:     "Returns the Soundex code of a string that starts with a letter, and any other string as it is.",
	Example: function.Example{SQL: "soundex('Miller')", Want: "M460"},
	Args:    function.Args(function.Uncast(types.String)),
	Result:  types.String,
	Kernel:  function.UnaryAppend(appendSoundex),
}

func appendSoundex(dst []byte, s string) []byte {
	const codes = "0123012-02245501262301-202" // for A to Z; 0 separates two sounds, and - does not
	if s == "" || s[0]&^0x20-'A' >= 26 {
		return append(dst, s...)
	}
	code, previous := append(make([]byte, 0, 4), s[0]&^0x20), codes[s[0]&^0x20-'A']
	for i := 1; i < len(s) && len(code) < 4; i++ {
		sound := byte('0')
		if letter := s[i]&^0x20 - 'A'; letter < 26 {
			sound = codes[letter]
		}
		if sound == '-' {
			continue
		}
		if sound != '0' && sound != previous {
			code = append(code, sound)
		}
		previous = sound
	}
	return append(append(dst, code...), "000"[len(code)-1:]...)
}
