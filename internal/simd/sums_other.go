//go:build !amd64

package simd

func sumFourAVX2(*[5][8]int64, *int64, *uint32, int, int64, int64)   { panic("unreachable") }
func sumFourAVX512(*[5][8]int64, *int64, *uint32, int, int64, int64) { panic("unreachable") }
