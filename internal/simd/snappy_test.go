package simd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// randomSnappy returns tags of every kind, and the size of their output. One in
// rarity is of a kind that the kernels leave to Go.
func randomSnappy(random *rand.Rand, count, longest, rarity int) (tags []byte, size int) {
	chain := random.IntN(3) == 0
	for i := range count {
		length, rare := 1+random.IntN(longest), random.IntN(rarity) == 0
		offset := min(length+random.IntN(1<<random.IntN(16)), size)
		kind := random.IntN(3)
		if chain && random.IntN(30) > 0 { // as sorted numbers give
			length, offset, kind = 1+i%2*6, 8, i%2
		}
		if rare {
			length, offset, kind = 1+random.IntN(64), 1+random.IntN(size+1)>>random.IntN(12), random.IntN(4)
		}
		switch {
		case kind == 0 || offset == 0 || offset > size:
			if length = min(length, 60); rare {
				length = 1 + random.IntN(256)
				tags = append(tags, 60<<2, byte(length-1))
			} else {
				tags = append(tags, byte(length-1)<<2)
			}
			for range length {
				tags = append(tags, byte(random.Uint32()))
			}
		case kind == 1 && length >= 4 && length <= 11 && offset < 2048:
			tags = append(tags, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		case kind < 3 && offset < 1<<16:
			tags = binary.LittleEndian.AppendUint16(append(tags, byte(length-1)<<2|2), uint16(offset))
		default:
			tags = binary.LittleEndian.AppendUint32(append(tags, byte(length-1)<<2|3), uint32(offset))
		}
		size += length
	}
	return tags, size
}

func TestUnsnappyAgreesWithTheLibrary(t *testing.T) {
	EachLevel(func() {
		random, accepted := rand.New(rand.NewPCG(3, 4)), 0
		for round := range 900 {
			tags, size := randomSnappy(random, random.IntN(4000), 4<<random.IntN(5), 1<<(6+random.IntN(8)))
			if damage := round%3 == 0; damage && len(tags) > 0 {
				tags[random.IntN(len(tags))] = byte(random.Uint32())
				tags, size = tags[:len(tags)-random.IntN(2)], max(0, size-random.IntN(2)*random.IntN(3000))
			}
			want, err := snappy.DecodeStrict(nil, append(binary.AppendUvarint(nil, uint64(size)), tags...))
			guarded := bytes.Repeat([]byte{0xaa}, size+SnappySlack+64)
			got := guarded[: size : size+SnappySlack]
			ok := Unsnappy(got, tags)
			if ok && (err != nil || !bytes.Equal(got, want)) || bytes.Count(guarded[cap(got):], []byte{0xaa}) != 64 {
				t.Fatalf("%v, round %d: wrong output; the library's error is %v", Level, round, err)
			}
			if ok {
				accepted++
			}
		}
		if Level != Plain && accepted < 450 {
			t.Errorf("%v decoded only %d blocks", Level, accepted)
		}
	})
}
