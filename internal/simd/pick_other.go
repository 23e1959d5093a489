//go:build !amd64

package simd

func pickAVX512(*uint64, *[16]uint64, *uint32, int) { panic("unreachable") }

func pickLargeAVX512(_, _ *uint64, _ uint32, _ *uint32, _ int) int { panic("unreachable") }
