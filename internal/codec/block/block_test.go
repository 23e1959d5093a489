package block

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCodecsRoundTripAndSurviveDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]Codec{
		"snappy": Snappy, "deflate": Deflate, "gzip": Gzip, "brotli": Brotli, "zstd": Zstd, "lz4": LZ4, "lzo": LZO,
	} {
		for _, size := range []int{1, 3, 4, 19, 300, 5000, 100_000} {
			var plain []byte
			for len(plain) < size {
				if plain = append(plain, byte(random.Uint32())); random.IntN(8) == 0 {
					from := random.IntN(len(plain))
					plain = append(plain, plain[from:min(len(plain), from+random.IntN(600))]...)
				}
			}
			packed, dst := c.Compress(New(Bound(len(plain))), plain), New(len(plain)+10)
			if n, err := c.Decompress(dst, packed); err != nil || !bytes.Equal(dst[:n], plain) {
				t.Fatalf("%s, %d bytes: got %d, %v", name, len(plain), n, err)
			}
			if _, err := c.Decompress(dst[:len(plain)-1], packed); err == nil {
				t.Errorf("%s: %d bytes fit in fewer", name, len(plain))
			}
			for range 20 {
				packed[random.IntN(len(packed))] = byte(random.Uint32())
				if n, err := c.Decompress(dst, packed); err == nil && n > len(dst) {
					t.Errorf("%s: damage overran the buffer", name)
				}
			}
		}
	}
}
