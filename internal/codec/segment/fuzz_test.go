package segment

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// FuzzRead changes the files in a segment's archive, whose checksum would otherwise hide them.
func FuzzRead(f *testing.F) {
	names := []string{metadataFile, mapFile, "columns.psf"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, t := range []*types.Type{types.Int, types.Double, types.String, types.Binary, types.Decimal(20, 2), types.Array(types.Long, false), types.Array(types.String, false)} {
		c := must(ColumnFor(types.Field{Name: "c", Type: t, Nullable: true}))
		for _, c.Raw = range []bool{false, true} {
			at := must(build(f, &Spec{Columns: []Column{c}}, oneColumn(t, holdable(random, t), holdable(random, t), holdable(random, t))))
			files := map[string][]byte{}
			must(0, walkTar(fuzztest.File(at, must(os.ReadFile(at))), func(name string, _ int64, content io.Reader) (err error) {
				files[name], err = io.ReadAll(content)
				return err
			}))
			f.Add(files[names[0]], files[names[1]], files[names[2]])
		}
	}
	zipper := must(gzip.NewWriterLevel(nil, gzip.NoCompression))
	f.Fuzz(func(t *testing.T, metadata, places, data []byte) {
		var archive bytes.Buffer
		zipper.Reset(&archive)
		w := tar.NewWriter(zipper)
		for i, content := range [][]byte{metadata, places, data} {
			must(0, w.WriteHeader(&tar.Header{Name: "s/v3/" + names[i], Size: int64(len(content))}))
			must(w.Write(content))
		}
		must(0, errors.Join(w.Close(), zipper.Close()))
		fuzztest.Check(t, func() error { return fuzztest.Read(format{}, fuzztest.File("s.tar.gz", archive.Bytes())) })
	})
}
