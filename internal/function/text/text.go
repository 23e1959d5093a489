// Package text holds the functions of strings and binary values.
//
// A string may be invalid UTF-8. As in Spark, a character's first byte alone
// says how long it is.
package text

import (
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	all := []function.Scalar{
		quantifiedLike("like any", "true"), quantifiedLike("like all", "false"),
		quantifiedLike("not like any", "true"), quantifiedLike("not like all", "false"),
		like, ilike, substring, left, right, substringIndex, splitPart, overlay, concat, concatWS, elt,
		upper, lower, initcap, length, octetLength, bitLength, levenshtein, soundex,
		trim, ltrim, rtrim, btrim, lpad, rpad, repeat, space, reverse, replace, translate,
		instr, locate, findInSet, startsWith, endsWith, contains,
		ascii, chr, toHex, unhex, toBase64, unbase64, encode, decode, decodeText, formatString, formatNumber,
		collate, recollate, collationName, sortKey, splitCollated,
		rlike, regexpExtract, regexpExtractAll, regexpReplace, regexpCount, regexpInstr, regexpSubstr, split,
	}
	r.AddScalars(all...)
	r.AddScalars(isValidUTF8, makeValidUTF8, validateUTF8, tryValidateUTF8, luhnCheck, mask, quoteText, sentences, jaroWinkler,
		toBinary, tryToBinary, toBase32, fromBase32)
}

// row is one row of a kernel's arguments, for a function that no adapter fits.
type row struct {
	args []*vector.Vector
	i    int
	out  *vector.Vector
}

func (r row) isNull(arg int) bool { return r.args[arg].IsNull(r.i) }

func (r row) text(arg int) string {
	stored, i := r.args[arg].Locate(r.i)
	return stored.String(i)
}

func (r row) int(arg int) int32 { return valueAt[int32](r.args[arg], r.i) }

func valueAt[T any](v *vector.Vector, i int) T {
	v, i = v.Locate(i)
	return vector.Values[T](v)[i]
}

// appendRow appends a row's result to dst. [function.ErrNull] makes it null.
type appendRow func(dst []byte, r row) ([]byte, error)

// byRow implements a function that makes text. Unless it is strict, it sees nulls.
func byRow(traits plan.Traits, build func(call *plan.Call) appendRow) function.Implementation {
	return function.Implementation{Traits: traits, New: func(call *plan.Call) (function.Kernel, error) {
		var text []byte
		compute := build(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			nulls := in
			if !traits.Has(plan.Strict) {
				nulls = new(vector.Batch)
			}
			return function.EachRow(out, nulls, plan.ANSI, func(i int) (err error) {
				if text, err = compute(text[:0], row{in.Columns, i, out}); err == nil {
					out.SetBytes(i, text)
				}
				return err
			})
		}, nil
	}}
}

// stateless is the build of [byRow] for a function that keeps nothing.
func stateless(f appendRow) func(*plan.Call) appendRow {
	return func(*plan.Call) appendRow { return f }
}

// byUnit chooses a kernel by whether the first argument is a string or binary.
func byUnit(chars, bytes function.Implementation) function.Implementation {
	return function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		if call.Args[0].Type().Kind == types.KindBinary {
			return bytes, nil
		}
		return chars, nil
	})
}

func firstIsNullable(b *function.Binding) bool { return b.Args[0].Nullable() }

func intLiteral(n int32) plan.Expr { return &plan.Literal{Value: n, Result: types.Int} }

var stringOrBinary = function.OneOf(types.String, types.Binary)

// charSize returns the length of the character that starts with a byte.
func charSize(first byte) int {
	switch {
	case first < 0xC2 || first > 0xF4:
		return 1
	case first < 0xE0:
		return 2
	case first < 0xF0:
		return 3
	}
	return 4
}

func isASCII(s string) bool { return swar.ASCIIPrefix(s) == len(s) }

// charCount returns the number of characters in s.
func charCount(s string) int {
	n := 0
	for s != "" {
		plain := swar.ASCIIPrefix(s)
		for n, s = n+plain, s[plain:]; s != "" && s[0] >= utf8.RuneSelf; n++ {
			_, s = firstChar(s)
		}
	}
	return n
}

// charOffset returns where character n of s starts, or len(s). n is not negative.
func charOffset(s string, n int) int {
	i := 0
	for n > 0 && i < len(s) {
		plain := swar.ASCIIPrefix(s[i:min(i+n, len(s))])
		for i, n = i+plain, n-plain; n > 0 && i < len(s) && s[i] >= utf8.RuneSelf; n-- {
			i += charSize(s[i])
		}
	}
	return min(i, len(s))
}

// firstChar splits a string that is not empty after its first character.
func firstChar(s string) (char, rest string) {
	size := min(charSize(s[0]), len(s))
	return s[:size], s[size:]
}

// plainString is the ResultOf a function that returns a string or binary, as its first argument is.
func plainString(b *function.Binding) (*types.Type, error) {
	if b.Args[0].Type().Kind == types.KindBinary {
		return types.Binary, nil
	}
	return types.String, nil
}
