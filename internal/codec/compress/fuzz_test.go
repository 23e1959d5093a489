package compress_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec/compress"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
)

func FuzzFraming(f *testing.F) {
	names := []string{"snappy", "lz4", "deflate", "zstd"}
	for i, name := range names {
		var packed bytes.Buffer
		w := fuzztest.Must(fuzztest.Must(compress.Named(name)).NewWriter(&packed))
		fuzztest.Must(fuzztest.Must(io.WriteString(w, strings.Repeat("a,b,c\n", 30))), w.Close())
		f.Add(uint8(i), bytes.Repeat(packed.Bytes(), 2))
	}
	f.Fuzz(func(t *testing.T, codec uint8, data []byte) {
		fuzztest.Check(t, func() error {
			r, err := fuzztest.Must(compress.Named(names[int(codec)%len(names)])).NewReader(bytes.NewReader(data))
			if err != nil {
				return err
			}
			defer r.Close()
			_, err = io.CopyN(io.Discard, r, 1<<20)
			return err
		})
	})
}

func TestClaimedSizes(t *testing.T) {
	for name, c := range map[string][2]string{"snappy": {"\x7f\xff\xff\xff", "64 MiB"}, "zstd": {"\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00", "128 MiB"}} {
		_, err := io.ReadAll(fuzztest.Must(fuzztest.Must(compress.Named(name)).NewReader(strings.NewReader(c[0]))))
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
