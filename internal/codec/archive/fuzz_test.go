package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec/archive"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/store"
)

func tarOf(name string, content []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	fuzztest.Must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	fuzztest.Must(fuzztest.Must(w.Write(content)), w.Flush())
	return out.Bytes()
}

func zipOf(name string, method uint16, content []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	fuzztest.Must(fuzztest.Must(w.CreateHeader(&zip.FileHeader{Name: name, Method: method})).Write(content))
	fuzztest.Must(0, w.Close())
	return out.Bytes()
}

func FuzzArchive(f *testing.F) {
	extensions, text := []string{".tar", ".zip", ".7z", ".tgz"}, []byte("a,b\n1,2\n")
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fuzztest.Must(fuzztest.Must(w.Write(tarOf("in.zip", zipOf("a.csv", zip.Store, text)))), w.Close())
	f.Add(uint8(0), tarOf("in.tgz", zipped.Bytes()))
	f.Add(uint8(1), zipOf("a/b.csv", zip.Deflate, text))
	f.Add(uint8(1), zipOf("in.zip", zip.Store, zipOf("a.csv", zip.Deflate, text)))
	f.Add(uint8(2), fuzztest.Must(os.ReadFile("../../../tests/archives/numbers.7z")))
	f.Add(uint8(3), zipped.Bytes())
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		fuzztest.Check(t, func() error {
			name, carryOn := "a"+extensions[int(kind)%len(extensions)], func() error { return nil }
			lister := archive.Lister{MaxDepth: 3, MaxExpansion: 100, Hides: func(string) bool { return false }, Check: carryOn}
			members, err := lister.List(fuzztest.File(name, data))
			for _, m := range members[:min(len(members), 3)] {
				if file, err := m.Open(fuzztest.File(name, data), store.Entry{Path: m.Name, Size: m.Size}, kind&4 > 0, carryOn); err == nil {
					_, _ = io.Copy(io.Discard, io.NewSectionReader(file, 0, min(m.Size, 1<<20)))
					_ = file.Close()
				}
			}
			return err
		})
	})
}
