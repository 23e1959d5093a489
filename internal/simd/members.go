package simd

//go:generate go run -C gen ./members -pkg simd -out ../members_amd64.s -stubs ../members_amd64.go

// Members is a set of integers held as a bitmap: by their distance from a base
// or, with a large multiplier and a shift, by their hash.
type Members struct {
	Bits       []uint64 // more than Limit bits; the one at Limit is never set
	Base       int64
	Multiplier uint64
	Shift      uint64 // below 64
	Limit      uint64
}

// Position returns the bit that stands for x.
func (m *Members) Position(x int64) uint64 {
	return min(uint64(x-m.Base)*m.Multiplier>>(m.Shift&63), m.Limit)
}

// SelectMembers writes the positions of the values that are in m to the start of
// dst, which is at least as long as values, and returns how many there are.
func SelectMembers(dst []uint32, values []int64, m *Members) int {
	dst, _ = dst[:len(values)], m.Bits[m.Limit>>6]
	done, n := 0, 0
	if Level == AVX512 && len(values) >= 16 {
		done = len(values) &^ 15
		n = selectMembersAVX512(&dst[0], &values[0], done/16, &m.Bits[0], m.Base, m.Multiplier, m.Shift&63, m.Limit)
	}
	return n + selectMembersPlain(dst[n:], values, done, *m)
}

func selectMembersPlain(dst []uint32, values []int64, from int, m Members) (n int) {
	for i := from; i < len(values); i++ {
		bit := m.Position(values[i])
		dst[n] = uint32(i)
		n += int(m.Bits[bit>>6] >> (bit & 63) & 1)
	}
	return n
}
