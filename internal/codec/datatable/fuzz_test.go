package datatable

import (
	"encoding/json"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func FuzzBlock(f *testing.F) {
	var fields []pinot.Field
	for _, t := range []pinot.DataType{pinot.Int, pinot.Long, pinot.Float, pinot.Double, pinot.Boolean, pinot.Timestamp, pinot.String, pinot.Bytes, pinot.BigDecimal} {
		fields = append(fields, pinot.Field{Type: t}, pinot.Field{Type: t, MultiValue: true})
	}
	f.Add(payload(1, spell(1, 5, 1), nil, spell(1, "more than twelve bytes"), spell(3, "a", "b", "c", "STRING", "LONG_ARRAY", "BYTES"),
		spell(0, 0, 2, 16, 4, 0, 0, 0, 0, 0, 0), spell(int64(1), int64(2), 3)))
	f.Add(payload(1, nil, nil, nil, spell(2, "a", "b", "BIG_DECIMAL", "INT"), spell(0, 4, 7, 0, 0, 4, 18), append(spell(0x00020102), fuzztest.Must(roaring.BitmapOf(0).ToBytes())...)))
	f.Add(payload(0, spell(3, 90, int64(1), 5, 3, 39, "true"), spell(1, 200, "failed")))
	f.Add([]byte(`{"dataSchema":{"columnNames":["a","b","c","d"],"columnDataTypes":["DOUBLE","STRING_ARRAY","BYTES","BIG_DECIMAL"]},"rows":[["NaN",["x"],"0a","1.5"],[1,null,"",2]]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() (err error) {
			b := new(Block)
			if table := new(Table); json.Unmarshal(data, table) == nil {
				b, err = table.Block()
			} else {
				err = b.Parse(data)
			}
			for c := 0; c < len(b.Columns) && err == nil; c++ {
				for i := range fields {
					column, _ := segment.ReadField(&fields[i])
					if decoder, err := NewDecoder(&fields[i], column.Type); err == nil && decoder.Start(b, c) == nil {
						if v, err := decoder.Decode(0, vector.Identity(min(b.Rows, 100))); err == nil {
							fuzztest.Touch(v)
						}
					}
				}
			}
			return err
		})
	})
}
