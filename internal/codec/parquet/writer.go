package parquet

import (
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// NewWriter implements [codec.Format].
func (f *Format) NewWriter(types.Schema) (codec.Writer, error) {
	return nil, sqlerr.NotImplemented("writing Parquet")
}
