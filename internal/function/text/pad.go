package text

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	trim  = trimmer("trim", "BOTH", "both ends", "a", strings.Trim)
	ltrim = trimmer("ltrim", "LEADING", "the start", "ax", strings.TrimLeft)
	rtrim = trimmer("rtrim", "TRAILING", "the end", "xa", strings.TrimRight)
)

func trimmer(name, keyword, where, want string, cut func(s, chars string) string) function.Scalar {
	start, end := name != "rtrim", name != "ltrim"
	return function.Scalar{
		Name:    name,
		Doc:     "Removes spaces, or the characters given first, from " + where + " of a string.",
		Example: function.Example{SQL: name + "('x', 'xax')", Want: want},
		Args:    function.Args(types.String, function.Optional(types.String)),
		// The string goes first, so that the result can be a view of it.
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			slices.Reverse(b.Args)
			return types.String, nil
		},
		Kernel: orCollated(function.PerCall(func(call *plan.Call) (function.Implementation, error) {
			if len(call.Args) == 2 {
				return function.Binary(cut), nil
			}
			return function.Unary(func(s string) string {
				for start && s != "" && s[0] == ' ' {
					s = s[1:]
				}
				for end && s != "" && s[len(s)-1] == ' ' {
					s = s[:len(s)-1]
				}
				return s
			}), nil
		}), func(f *finder, call *plan.Call) (k function.Implementation) {
			if len(call.Args) == 2 {
				k = function.BinaryAppend(func(dst []byte, s, set string) []byte { return f.trim(dst, s, set, start, end) })
			}
			return k
		}),
		Label: func(b *function.Binding) string {
			if len(b.Labels) == 2 {
				return "TRIM(" + keyword + " " + b.Labels[0] + " FROM " + b.Labels[1] + ")"
			}
			return b.Format(name)
		},
	}
}

var btrim = function.Scalar{
	Name:    "btrim",
	Doc:     "Removes spaces, or the characters given second, from both ends of a string.",
	Example: function.Example{SQL: "btrim('xax', 'x')", Want: "a"},
	Args:    trim.Args,
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		args := slices.Clone(b.Args)
		slices.Reverse(args)
		return b.Call("trim", args...)
	},
}

// longText is the size from which a value is worth announcing to the memory budget.
const longText = 1 << 20

// appendCopies appends n copies of s.
func appendCopies(dst []byte, s string, n int) ([]byte, error) {
	if n <= 0 || s == "" {
		return dst, nil
	}
	start, size := len(dst), n*len(s)
	if start+size > vector.MaxText {
		return dst, vector.TextTooLong()
	}
	if dst = slices.Grow(dst, size+8); len(s) == 1 {
		for at := start; at < start+size; at += 8 {
			binary.LittleEndian.PutUint64(dst[at:at+8], uint64(s[0])*0x0101010101010101)
		}
		return dst[:start+size], nil
	}
	dst = append(dst, s...)
	for done := len(s); done < size; done = len(dst) - start {
		dst = append(dst, dst[start:][:min(done, size-done)]...)
	}
	return dst, nil
}

// sized announces the longest result, from size's estimate for each row, before k
// builds any. A batch is passed over if all its strings and counts are small.
func sized(k function.Implementation, size func(row) int64) function.Implementation {
	build := k.New
	k.New = func(call *plan.Call) (function.Kernel, error) {
		kernel, err := build(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			if !slices.ContainsFunc(in.Columns, mayBeLarge) {
				return kernel(out, in)
			}
			var longest int64
			for i := range in.Len {
				if r := (row{in.Columns, i, out}); !slices.ContainsFunc(r.args, func(v *vector.Vector) bool { return v.IsNull(i) }) {
					longest = max(longest, size(r))
				}
			}
			out.ExpectText(min(longest, vector.MaxText))
			return kernel(out, in)
		}, err
	}
	return k
}

// mayBeLarge is false only for lengths or counts of which no two multiply to a long text.
func mayBeLarge(v *vector.Vector) bool {
	var all uint32
	values, step := vector.Values[uint32](v), v.Width()/4 // a view starts with its length
	for i := 0; i < len(values); i += step {
		all |= values[i]
	}
	return all >= 1<<10
}

var (
	lpad = padder("lpad", "start", "xyxab")
	rpad = padder("rpad", "end", "abxyx")
)

func padder(name, where, want string) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Cuts a string or binary value to a length, or pads it at the " + where + "; by default with spaces or zero bytes.",
		Example: function.Example{SQL: name + "('ab', 5, 'xy')", Want: want},
		Args:    function.Args(stringOrBinary, types.Int, function.Optional(stringOrBinary)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if b.Settings.PadAsString && b.Args[0].Type().Kind == types.KindBinary {
				b.Args[0] = coerce.To(b.Settings, b.Args[0], types.String)
			}
			t, _ := plainString(b)
			switch {
			case len(b.Args) == 3 && b.Args[2].Type().Kind != t.Kind:
				return types.String, errors.Join(b.Coerce(0, types.String), b.Coerce(2, types.String))
			case len(b.Args) == 2 && t.Kind == types.KindBinary:
				b.Args, b.Labels = append(b.Args, &plan.Literal{Value: "\x00", Result: t}), append(b.Labels, "X'00'")
			case len(b.Args) == 2:
				b.Args, b.Labels = append(b.Args, &plan.Literal{Value: " ", Result: t}), append(b.Labels, " ")
			}
			return t, nil
		},
		Failure: function.Raise,
		Kernel: byUnit(padding(name == "lpad", charCount, charOffset),
			padding(name == "lpad", func(s string) int { return len(s) }, func(s string, n int) int { return min(n, len(s)) })),
	}
}

func padding(before bool, size func(string) int, offset func(string, int) int) function.Implementation {
	return sized(function.TernaryAppendFallible(func(dst []byte, s string, length int32, pad string) ([]byte, error) {
		missing := int(length) - size(s)
		if missing <= 0 || pad == "" {
			return append(dst, s[:offset(s, max(0, int(length)))]...), nil
		}
		if !before {
			dst, s = append(dst, s...), ""
		}
		if len(pad) == 1 {
			dst, err := appendCopies(dst, pad, missing)
			return append(dst, s...), err
		}
		unit := size(pad)
		dst, err := appendCopies(dst, pad, missing/unit)
		return append(append(dst, pad[:offset(pad, missing%unit)]...), s...), err
	}), func(r row) int64 { return int64(r.int(1)) * int64(min(len(r.text(2)), utf8.UTFMax)) })
}

var repeat = function.Scalar{
	Name:    "repeat",
	Doc:     "Returns n copies of a string.",
	Example: function.Example{SQL: "repeat('ab', 2)", Want: "abab"},
	Args:    function.Args(types.String, types.Int),
	Result:  types.String,
	Failure: function.Raise,
	Kernel: sized(function.BinaryAppendFallible(func(dst []byte, s string, n int32) ([]byte, error) { return appendCopies(dst, s, int(n)) }),
		func(r row) int64 { return int64(len(r.text(0))) * int64(r.int(1)) }),
}

var space = function.Scalar{
	Name:    "space",
	Doc:     "Returns n spaces.",
	Example: function.Example{SQL: "concat('a', space(2), 'b')", Want: "a  b"},
	Args:    function.Args(types.Int),
	Result:  types.String,
	Failure: function.Raise,
	Kernel: sized(function.UnaryAppendFallible(func(dst []byte, n int32) ([]byte, error) { return appendCopies(dst, " ", int(n)) }),
		func(r row) int64 { return int64(r.int(0)) }),
}
