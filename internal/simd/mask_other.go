//go:build !amd64

package simd

func between32AVX2(*uint64, int, *byte, *byte, int)         { panic("unreachable") }
func less32AVX2(*uint64, int, *byte, *byte, int)            { panic("unreachable") }
func equal32AVX2(*uint64, int, *byte, *byte, int)           { panic("unreachable") }
func between64AVX2(*uint64, int, *byte, *byte, int)         { panic("unreachable") }
func less64AVX2(*uint64, int, *byte, *byte, int)            { panic("unreachable") }
func equal64AVX2(*uint64, int, *byte, *byte, int)           { panic("unreachable") }
func membersAVX2(*uint64, int, *byte, *byte, int)           { panic("unreachable") }
func between32AVX512(*uint64, int, *byte, *byte, int)       { panic("unreachable") }
func less32AVX512(*uint64, int, *byte, *byte, int)          { panic("unreachable") }
func equal32AVX512(*uint64, int, *byte, *byte, int)         { panic("unreachable") }
func between64AVX512(*uint64, int, *byte, *byte, int)       { panic("unreachable") }
func less64AVX512(*uint64, int, *byte, *byte, int)          { panic("unreachable") }
func equal64AVX512(*uint64, int, *byte, *byte, int)         { panic("unreachable") }
func membersAVX512(*uint64, int, *byte, *byte, int)         { panic("unreachable") }
func registerMembersAVX512(*uint64, int, *byte, *byte, int) { panic("unreachable") }
func selectMaskedAVX2(*uint32, *uint32, *uint64, int) int   { panic("unreachable") }
func selectMaskedAVX512(*uint32, *uint32, *uint64, int) int { panic("unreachable") }
func spreadAVX2(*uint32, *uint32, *uint64, int, uint32)     { panic("unreachable") }
func spreadAVX512(*uint32, *uint32, *uint64, int, uint32)   { panic("unreachable") }
