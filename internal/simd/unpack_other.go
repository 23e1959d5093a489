//go:build !amd64

package simd

func unpackAVX2(*uint32, *byte, int, int, *[128]byte) uint32   { panic("unreachable") }
func unpackAVX512(*uint32, *byte, int, int, *[128]byte) uint32 { panic("unreachable") }
