// Package hot holds the primitives of inner loops. Each is small enough to be inlined.
package hot

import (
	"slices"
	"unsafe"
)

// Sized returns n arbitrary elements, in s's memory if it is enough.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Resize makes *s [Sized], and returns it.
func Resize[T any](s *[]T, n int) []T {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// One turns a condition into 0 or 1 without a branch.
func One(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Bytes returns the bytes of s, which the caller must not change. It copies nothing.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String returns b as a string, which is valid until b changes. It copies nothing.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
