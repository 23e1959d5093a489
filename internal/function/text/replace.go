package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var replace = function.Scalar{
	Name:    "replace",
	Doc:     "Replaces each occurrence of a text; by default, with nothing.",
	Example: function.Example{SQL: "replace('banana', 'an', 'o')", Want: "booa"},
	Args:    function.Args(types.String, types.String, function.Default(types.String, "")),
	Result:  types.String,
	Kernel: sized(orCollated(function.TernaryAppend(func(dst []byte, s, old, replacement string) []byte {
		for at := swar.Index(s, old); at >= 0 && old != ""; at = swar.Index(s, old) {
			dst, s = append(append(dst, s[:at]...), replacement...), s[at+len(old):]
		}
		return append(dst, s...)
	}), func(f *finder, _ *plan.Call) function.Implementation { return function.TernaryAppend(f.replace) }), replacedSize),
}

// replacedSize counts the occurrences only where the result could be long.
func replacedSize(r row) int64 {
	s, old, replacement := r.text(0), r.text(1), r.text(2)
	if old == "" || len(s)*len(replacement) < longText {
		return 0
	}
	return int64(len(s) + strings.Count(s, old)*(len(replacement)-len(old)))
}

var translate = function.Scalar{
	Name:    "translate",
	Doc:     "Replaces each character that is in the second string with the one at its place in the third, or with nothing.",
	Example: function.Example{SQL: "translate('banana', 'an', 'o')", Want: "booo"},
	Args:    function.Args(types.String, types.String, types.String),
	Result:  types.String,
	Kernel: orCollated(function.PerCall(func(*plan.Call) (function.Implementation, error) {
		return function.TernaryAppend(new(translation).apply), nil
	}), func(f *finder, _ *plan.Call) function.Implementation { return function.TernaryAppend(f.translate) }),
}

// translation is the latest mapping of characters. One that maps to 0 is dropped.
type translation struct {
	from, to string
	mapping  map[rune]rune
	mapped   [utf8.RuneSelf]bool
}

func (t *translation) apply(dst []byte, s, from, to string) []byte {
	if from != t.from || to != t.to {
		*t = translation{from: strings.Clone(from), to: strings.Clone(to), mapping: map[rune]rune{}}
		sources, targets := []rune(from), []rune(to)
		targets = append(targets, make([]rune, len(sources))...)
		for i, r := range slices.Backward(sources) {
			t.mapping[r], t.mapped[r%utf8.RuneSelf] = targets[i], true
		}
	}
	for _, r := range validText(s) {
		if t.mapped[r%utf8.RuneSelf] {
			if target, ok := t.mapping[r]; ok && target == 0 {
				continue
			} else if ok {
				r = target
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

var reverse = function.Scalar{
	Name:    "reverse",
	Doc:     "Reverses the characters of a string, or the elements of an array.",
	Example: function.Example{SQL: "reverse('née')", Want: "eén"},
	Args:    function.Args(function.OneOf(types.String, function.AnyArray)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if t := b.Args[0].Type(); t.Kind == types.KindArray {
			return t, nil
		}
		return types.String, nil
	},
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		if call.Result.Kind == types.KindArray {
			return function.Rearrange(func(_ *vector.Vector, elements []uint32) []uint32 {
				slices.Reverse(elements)
				return elements
			}), nil
		}
		return function.UnaryAppend(appendReversed), nil
	}),
}

func appendReversed(dst []byte, s string) []byte {
	if dst = append(dst, s...); isASCII(s) {
		slices.Reverse(dst[len(dst)-len(s):])
		return dst
	}
	for end := len(dst); s != ""; {
		var char string
		char, s = firstChar(s)
		end -= copy(dst[end-len(char):], char)
	}
	return dst
}
