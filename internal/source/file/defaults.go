package file

import (
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// SetDefaults gives a table that has just been opened the values that stand in
// where a file lacks a column.
func SetDefaults(opened source.Table, valueOf func(types.Field) (types.Value, error)) error {
	t := opened.(*table)
	t.defaults = map[int]types.Value{}
	for i, column := range t.schema {
		if value, err := valueOf(column); err != nil {
			return err
		} else if value != nil {
			t.defaults[i] = value
		}
	}
	return nil
}

// decode returns rows of a column of the window, with its default in those that lack it.
func (r *reader) decode(c *readerColumn, rows []uint32) (*vector.Vector, error) {
	v, err := r.decoder.Column(c.decoded, rows)
	decoder, ok := r.decoder.(codec.Lacker)
	if c.standIn == nil || !ok || err != nil || !v.MayHaveNulls() {
		return v, err
	}
	if rows == nil {
		rows = vector.Identity(r.window)
	}
	c.filled.Reset(v.Type, 0)
	from := 0
	for i, row := range rows {
		if v.IsNull(i) && decoder.Lacks(c.decoded, int(row)) {
			c.filled.AppendRange(v, from, i-from)
			c.filled.AppendValue(c.standIn)
			from = i + 1
		}
	}
	if from == 0 {
		return v, nil
	}
	c.filled.AppendRange(v, from, len(rows)-from)
	return &c.filled, nil
}
