package simd

//go:generate go run -C gen ./search -pkg simd -out ../search_amd64.s -stubs ../search_amd64.go

// KeepMayContain drops, in place, most of the rows whose string lacks a needle,
// and none whose string has it. The strings are Arrow's views into buffers.
//
// It only saves its caller searches, so its plain twin keeps every row.
func KeepMayContain(rows []uint32, views [][4]uint32, buffers [][]byte, needle []byte) []uint32 {
	switch {
	case len(rows) == 0 || len(needle) == 0 || Level == Plain:
		return rows
	case Level == AVX512:
		return rows[:keepMayContainAVX512(rows, views, buffers, &needle[0], len(needle)/2, len(needle)-1)]
	}
	return rows[:keepMayContainAVX2(rows, views, buffers, &needle[0], len(needle)/2, len(needle)-1)]
}
