package memory

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, n) for arrays that may be large. It asks for huge pages,
// which spare most of the page faults and TLB misses of a large table.
func Make[T any](n int) []T {
	s := make([]T, n)
	var zero T
	if size := n * int(unsafe.Sizeof(zero)); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}
