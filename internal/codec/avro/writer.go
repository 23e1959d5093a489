package avro

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/block"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	blockBytes        = 64 << 10 // a block ends with the record that passes this size
	defaultRecordName = "topLevelRecord"
)

var errValue = sqlerr.Define("AVRO_CANNOT_WRITE_VALUE", "22KD3", sqlerr.Runtime, "Cannot write Avro: <reason>.")

type writer struct {
	codec  string
	header []byte // up to the sync marker
	putRow put
}

// NewWriter implements [codec.Format].
func (f *Format) NewWriter(schema types.Schema) (codec.Writer, error) {
	if err := checkTypes(schema); err != nil {
		return nil, err
	}
	w, row := &writer{codec: strings.ToLower(f.options.Get("compression", "snappy"))}, types.Struct(schema...)
	if w.codec == "uncompressed" {
		w.codec = uncompressed
	} else if _, known := compressions[w.codec]; !known || w.codec == uncompressed {
		return nil, codec.ErrCodec.New("codecName", w.codec, "availableCodecs", "uncompressed, deflate, snappy, bzip2, xz, zstandard")
	}
	if row.Contains(func(t *types.Type) bool { return t.Kind == types.KindStruct && len(t.Fields) == 0 }) {
		return nil, codec.ErrEmptyStruct.New("format", "Avro")
	}
	return w, withSchema(func() {
		text, p := f.givenText, f.putter()
		if f.given == nil {
			text = schemaText(row, false, f.options.Get("recordName", defaultRecordName), f.options.Get("recordNamespace", ""))
		}
		w.putRow = p.value(row, parseSchema(text), "")
		metadata := []string{schemaKey, text, codecKey, w.codec, rebase.VersionKey, rebase.Version}
		if p.calendar.Mode == rebase.Legacy {
			metadata = append(metadata, rebase.LegacyKey, "", rebase.ZoneKey, f.settings.TimeZone.String())
		}
		w.header = binary.AppendVarint([]byte(magic), int64(len(metadata)/2))
		for _, text := range metadata {
			w.header = appendBytes(w.header, []byte(text))
		}
		w.header = append(w.header, 0)
	})
}

func (w *writer) Extension() string {
	if w.codec == uncompressed {
		return ".avro"
	}
	return "." + w.codec + ".avro"
}

func (w *writer) NewEncoder(out io.Writer) codec.Encoder {
	e := &encoder{writer: w, out: out}
	_, _ = rand.Read(e.marker[:]) // it never fails
	e.framed = slices.Concat(w.header, e.marker[:])
	return e
}

type encoder struct {
	*writer
	out    io.Writer
	marker [syncBytes]byte

	records        []byte
	count          int64
	packed, framed []byte
}

func (e *encoder) Write(batch *vector.Batch) error {
	rows := &vector.Vector{Len: batch.Len, Children: batch.Columns}
	for i := 0; i < batch.Len; {
		err := encoding(func() {
			for ; i < batch.Len && len(e.records) < blockBytes; i++ {
				e.records = e.putRow(e.records, rows, i)
				e.count++
			}
			if len(e.records) > maxBlockBytes {
				codec.Fail("a row is larger than the limit of %d bytes", maxBlockBytes)
			}
		})
		if err == nil && len(e.records) >= blockBytes {
			err = e.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// encoding runs work whose failures, unless labelled, are a value's fault.
func encoding(work func()) error { return labelled(errValue, work) }

func (e *encoder) Buffered() int64 { return int64(len(e.records)) }

func (e *encoder) Flush() error {
	return codec.Attempt(func() {
		if e.count > 0 {
			e.packed = slices.Grow(e.packed[:0], block.Bound(len(e.records)))
			data := compressions[e.codec].pack(e.packed[:cap(e.packed)], e.records)
			e.framed = append(appendBytes(binary.AppendVarint(e.framed, e.count), data), e.marker[:]...)
		}
		must(e.out.Write(e.framed))
		e.records, e.count, e.framed = e.records[:0], 0, e.framed[:0]
	})
}

func (e *encoder) Close() error { return e.Flush() }
