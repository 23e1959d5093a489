//go:build !amd64

package simd

func keepMayContainAVX2([]uint32, [][4]uint32, [][]byte, *byte, int, int) int   { panic("unreachable") }
func keepMayContainAVX512([]uint32, [][4]uint32, [][]byte, *byte, int, int) int { panic("unreachable") }
