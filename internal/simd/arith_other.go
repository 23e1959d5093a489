//go:build !amd64

package simd

func checkedAddAVX2(*int64, *int64, *int64, int, int, int) (int64, int64)   { panic("unreachable") }
func checkedSubAVX2(*int64, *int64, *int64, int, int, int) (int64, int64)   { panic("unreachable") }
func checkedMulAVX2(*int64, *int64, *int64, int, int, int) (int64, int64)   { panic("unreachable") }
func checkedAddAVX512(*int64, *int64, *int64, int, int, int) (int64, int64) { panic("unreachable") }
func checkedSubAVX512(*int64, *int64, *int64, int, int, int) (int64, int64) { panic("unreachable") }
func checkedMulAVX512(*int64, *int64, *int64, int, int, int) (int64, int64) { panic("unreachable") }
