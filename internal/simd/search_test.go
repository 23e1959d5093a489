package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeepMayContainKeepsEveryMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = byte(random.IntN(6))
		}
		return text
	}
	for round := range 300 {
		buffers, needle := [][]byte{letters(900), letters(2000)}, letters(1+random.IntN(5))
		var views [][4]uint32
		var all []uint32
		for row := range uint32(100) {
			buffer, size := random.IntN(2), 13+random.IntN(1+random.IntN(400))
			views = append(views, [4]uint32{uint32(size), 0, uint32(buffer), uint32(random.IntN(len(buffers[buffer]) - size + 1))})
			all = append(all, row)
		}
		EachLevel(func() {
			kept := KeepMayContain(slices.Clone(all), views, buffers, needle)
			for row, view := range views {
				rest := buffers[view[2]][view[3]:]
				// Three bytes are all of a short needle, and only a buffer's end is not searched.
				exact := Level != Plain && len(needle) <= 3 && len(rest) > int(view[0])+130
				if has, got := bytes.Contains(rest[:view[0]], needle), slices.Contains(kept, uint32(row)); has != got && (has || exact) {
					t.Fatalf("%v, round %d, row %d: has the needle: %t, kept: %t", Level, round, row, has, got)
				}
			}
		})
	}
}
