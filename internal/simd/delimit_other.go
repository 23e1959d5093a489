//go:build !amd64

package simd

func matchBytesAVX512(*[5]uint64, *byte, int, *[5]byte)    { panic("unreachable") }
func matchBytesAVX2(*[5]uint64, *byte, int, *[5]byte)      { panic("unreachable") }
func bitPositionsAVX512(*uint32, *uint64, int, uint32) int { panic("unreachable") }
