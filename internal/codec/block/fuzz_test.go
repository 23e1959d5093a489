package block_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/firesteel-sql/firesteel/internal/codec/block"
	"github.com/firesteel-sql/firesteel/internal/simd"
)

var fuzzSeed = []byte(strings.Repeat("abcabcabd, a longer stretch that comes again and again, ", 9) + strings.Repeat("z", 300))

func FuzzSnappy(f *testing.F) {
	f.Add(snappy.Encode(nil, fuzzSeed))
	f.Add(snappy.Encode(nil, fuzzSeed[:20]))
	f.Fuzz(func(t *testing.T, packed []byte) {
		dst := block.New(1 << 14)
		defer block.Release(dst)
		simd.EachLevel(func() {
			if n, err := block.Snappy.Decompress(dst, packed); err == nil {
				if want, err := snappy.Decode(nil, packed); err != nil || !bytes.Equal(dst[:n], want) {
					t.Errorf("got %q, want %q, %v", dst[:n], want, err)
				}
			}
		})
	})
}

func FuzzLZO(f *testing.F) {
	f.Add(fuzzSeed)
	f.Add(block.LZO.Compress(make([]byte, block.Bound(len(fuzzSeed))), fuzzSeed))
	f.Fuzz(func(t *testing.T, data []byte) {
		dst := block.New(len(data) + 1000)
		defer block.Release(dst)
		_, _ = block.LZO.Decompress(dst, data)
		packed := block.LZO.Compress(make([]byte, block.Bound(len(data))), data)
		if n, err := block.LZO.Decompress(dst, packed); err != nil || !bytes.Equal(dst[:n], data) {
			t.Errorf("it came back as %q, %v", dst[:n], err)
		}
	})
}
