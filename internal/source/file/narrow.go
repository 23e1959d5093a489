package file

import (
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// narrowed is a table whose structs have fewer fields.
type narrowed struct {
	*table
	narrow types.Schema
}

// Narrow implements [source.Narrower].
func (t *table) Narrow(schema types.Schema) source.Table {
	if _, ok := t.format.(codec.FieldPicker); !ok || len(t.defaults) > 0 {
		return nil
	}
	return &narrowed{t, schema}
}

func (n *narrowed) Schema() types.Schema { return n.narrow }

func (n *narrowed) NewReader(columns []int, windowRows int) source.Reader {
	return n.newReader(n.narrow, columns, windowRows)
}
