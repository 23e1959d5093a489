package variant_test

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/variant"
)

func FuzzValue(f *testing.F) {
	var b variant.Builder
	object := b.Begin()
	b.Member(variant.Object, []byte("a"))
	array := b.Begin()
	for _, add := range []func(){b.Null, func() { b.Int(300) }, func() { b.Double(1) }, func() { b.DecimalText("1.50") }, func() { b.Timestamp(1) }, func() { b.Binary([]byte("x")) }} {
		b.Member(variant.Array, nil)
		add()
	}
	b.End(variant.Array, array)
	b.Member(variant.Object, []byte("b c"))
	b.Text([]byte("text"))
	b.End(variant.Object, object)
	value, metadata, err := b.Finish()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(value, metadata, "$.a[1]")
	f.Add(value, metadata, `$['b c']["d"]`)
	f.Fuzz(func(t *testing.T, value, metadata []byte, pathText string) {
		fuzztest.Check(t, func() (err error) {
			defer variant.Catch(&err)
			_ = variant.Check(value, metadata)
			v := variant.New(value, metadata)
			if path, ok := variant.ParsePath(pathText); ok {
				v.At(path)
			}
			cast.AppendVariant(nil, v, datetime.UTC)
			var b variant.Builder
			b.WithoutNulls(v, true)
			_, _, err = b.Finish()
			return err
		})
	})
}
