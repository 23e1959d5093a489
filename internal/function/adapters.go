package function

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The adapters turn a function of values into a strict kernel. An argument or
// result has the Go type that [types.Value] lists: a number, bool, string (for
// binary too), types.Int128 or types.Calendar. The function sees no null row.
//
// String arguments are borrowed. A string result that is part of the first
// argument is not copied.

// Unary adapts a function of one value that cannot fail.
func Unary[A, R any](f func(A) R) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				values[i] = f(a.At(i))
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// UnaryFallible adapts a function whose error is raised in ANSI mode, and is
// otherwise a null.
func UnaryFallible[A, R any](f func(A) (R, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				var err error
				if values[i], err = f(a.At(i)); err != nil && !forgiven(err, out, i, call.Mode) {
					return err
				}
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// UnaryOrNull adapts a function that returns false for null.
func UnaryOrNull[A, R any](f func(A) (R, bool)) Implementation {
	return orNull(UnaryFallible(func(a A) (R, error) { return nullUnless(f(a)) }))
}

// UnaryAppendFallible is [UnaryFallible] for a function that appends its text to dst.
func UnaryAppendFallible[A any](f func(dst []byte, a A) ([]byte, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var text []byte
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			out.Reset(call.Result, in.Len)
			return EachRow(out, in, call.Mode, func(i int) (err error) {
				if text, err = f(text[:0], a.At(i)); err == nil {
					out.SetBytes(i, text)
				}
				return err
			})
		}, nil
	}}
}

// UnaryAppend is [Unary] for a function that appends its text to dst.
func UnaryAppend[A any](f func(dst []byte, a A) []byte) Implementation {
	return infallible(UnaryAppendFallible(func(dst []byte, a A) ([]byte, error) { return f(dst, a), nil }))
}

// Binary adapts a function of two values that cannot fail.
func Binary[A, B, R any](f func(A, B) R) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				values[i] = f(a.At(i), b.At(i))
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// BinaryFallible adapts a function whose error is raised in ANSI mode, and is
// otherwise a null.
func BinaryFallible[A, B, R any](f func(A, B) (R, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				var err error
				if values[i], err = f(a.At(i), b.At(i)); err != nil && !forgiven(err, out, i, call.Mode) {
					return err
				}
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// BinaryOrNull adapts a function that returns false for null.
func BinaryOrNull[A, B, R any](f func(A, B) (R, bool)) Implementation {
	return orNull(BinaryFallible(func(a A, b B) (R, error) { return nullUnless(f(a, b)) }))
}

// BinaryAppendFallible is [BinaryFallible] for a function that appends its text to dst.
func BinaryAppendFallible[A, B any](f func(dst []byte, a A, b B) ([]byte, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var text []byte
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			out.Reset(call.Result, in.Len)
			return EachRow(out, in, call.Mode, func(i int) (err error) {
				if text, err = f(text[:0], a.At(i), b.At(i)); err == nil {
					out.SetBytes(i, text)
				}
				return err
			})
		}, nil
	}}
}

// BinaryAppend is [Binary] for a function that appends its text to dst.
func BinaryAppend[A, B any](f func(dst []byte, a A, b B) []byte) Implementation {
	return infallible(BinaryAppendFallible(func(dst []byte, a A, b B) ([]byte, error) { return f(dst, a, b), nil }))
}

// Ternary adapts a function of three values that cannot fail.
func Ternary[A, B, C, R any](f func(A, B, C) R) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var readC Reader[C]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			c := readC.Read(in.Columns[2])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				values[i] = f(a.At(i), b.At(i), c.At(i))
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// TernaryFallible adapts a function whose error is raised in ANSI mode, and is
// otherwise a null.
func TernaryFallible[A, B, C, R any](f func(A, B, C) (R, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var readC Reader[C]
		var result Writer[R]
		var present Present
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			c := readC.Read(in.Columns[2])
			values := result.Start(out, call.Result, in.Len)
			AddNulls(out, in)
			for _, row := range present.Of(out) {
				i := int(row)
				var err error
				if values[i], err = f(a.At(i), b.At(i), c.At(i)); err != nil && !forgiven(err, out, i, call.Mode) {
					return err
				}
			}
			result.Finish(out, in.Columns[0])
			return nil
		}, nil
	}}
}

// TernaryAppendFallible is [TernaryFallible] for a function that appends its text to dst.
func TernaryAppendFallible[A, B, C any](f func(dst []byte, a A, b B, c C) ([]byte, error)) Implementation {
	return Implementation{Traits: plan.Strict, followsMode: true, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		var readC Reader[C]
		var text []byte
		return func(out *vector.Vector, in *vector.Batch) error {
			a := readA.Read(in.Columns[0])
			b := readB.Read(in.Columns[1])
			c := readC.Read(in.Columns[2])
			out.Reset(call.Result, in.Len)
			return EachRow(out, in, call.Mode, func(i int) (err error) {
				if text, err = f(text[:0], a.At(i), b.At(i), c.At(i)); err == nil {
					out.SetBytes(i, text)
				}
				return err
			})
		}, nil
	}}
}

// TernaryAppend is [Ternary] for a function that appends its text to dst.
func TernaryAppend[A, B, C any](f func(dst []byte, a A, b B, c C) []byte) Implementation {
	return infallible(TernaryAppendFallible(func(dst []byte, a A, b B, c C) ([]byte, error) { return f(dst, a, b, c), nil }))
}
