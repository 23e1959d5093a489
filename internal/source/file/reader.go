package file

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// tinyFileBytes is the size up to which one read of a whole file beats a read for each part.
const tinyFileBytes = 64 << 10

type reader struct {
	table   *table
	decoder codec.Decoder
	columns []readerColumn

	ctx    context.Context // of the open split
	filter source.Filter
	pieces []piece // those after the current one
	blocks []int   // of the current piece, after the current one
	active bool    // whether the decoder is in a block of this split

	file    store.File
	path    string
	layout  codec.Layout
	content []byte // of a tiny file

	first  int64 // the window's first row in the file
	window int
	// counted is how many blocks of the file have rowsBefore rows.
	counted    int
	rowsBefore int64
}

type readerColumn struct {
	position int // in the table
	decoded  int // among the decoder's columns; -1 if it is the same throughout a file
	constant vector.Vector
	whole    *vector.Vector // the window, if it was decoded in advance
	out      vector.Vector
	standIn  types.Value // the default, where a file lacks the column
	filled   vector.Vector
}

func (t *table) NewReader(columns []int, windowRows int) source.Reader {
	return t.newReader(t.schema, columns, windowRows)
}

func (t *table) newReader(schema types.Schema, columns []int, windowRows int) source.Reader {
	r := &reader{table: t, columns: make([]readerColumn, len(columns))}
	var decoded types.Schema
	for i, column := range columns {
		c := &r.columns[i]
		c.position, c.decoded, c.standIn = column, -1, t.defaults[column]
		if column < len(t.schema) && !slices.Contains(t.partitionColumns, column) {
			c.decoded, decoded = len(decoded), append(decoded, schema[column])
		}
	}
	r.decoder = t.format.NewDecoder(decoded, windowRows)
	return r
}

// ChargeTo lets a decoder that holds more than a window of rows count that against the memory limit.
func (r *reader) ChargeTo(open func(operator string) *memory.Account) {
	if holder, ok := r.decoder.(interface {
		ChargeTo(func(string) *memory.Account)
	}); ok {
		holder.ChargeTo(open)
	}
}

func (r *reader) Open(ctx context.Context, split source.Split) error {
	at := split.Location.(*location)
	r.ctx, r.filter, r.pieces, r.blocks, r.active = ctx, at.Filter, at.Pieces, r.blocks[:0], false
	return nil
}

func (r *reader) Next() (int, error) {
	for {
		var err error
		switch {
		case r.active:
			if err = r.nextWindow(); err == nil && r.window > 0 {
				return r.window, nil
			}
			r.active = false
		case len(r.blocks) > 0:
			err = r.openBlock(r.blocks[0])
			r.blocks, r.active = r.blocks[1:], err == nil
		case len(r.pieces) > 0:
			err = r.openPiece(&r.pieces[0])
			r.pieces = r.pieces[1:]
		default:
			return 0, nil
		}
		if r.table.ignoring.skips(err) {
			r.skipFile()
		} else if err != nil {
			return 0, err
		}
	}
}

func (r *reader) skipFile() {
	for r.blocks = nil; len(r.pieces) > 0 && r.pieces[0].File.Path == r.path; {
		r.pieces = r.pieces[1:]
	}
}

func (r *reader) nextWindow() (err error) {
	r.first += int64(r.window)
	if r.window, err = r.decoder.Next(); r.window == 0 || !r.table.ignoring.corrupt {
		return err
	}
	// Damage must show before any of the window's rows are passed on.
	for i := 0; i < len(r.columns) && err == nil; i++ {
		if c := &r.columns[i]; c.decoded >= 0 {
			c.whole, err = r.decode(c, nil)
		}
	}
	return err
}

func (r *reader) openPiece(p *piece) error {
	t := r.table
	if r.file == nil || !r.file.Entry().Same(p.File) {
		if err := r.openFile(p); err != nil {
			r.closeFile()
			return err
		}
	}
	for i := range r.columns {
		c := &r.columns[i]
		if c.decoded >= 0 {
			continue
		}
		if c.constant.Reset(t.columns[c.position].Type, 0); c.position < len(t.schema) {
			c.constant.AppendValue(p.Partition[slices.Index(t.partitionColumns, c.position)])
		} else {
			t.describeFile(&c.constant, source.FileColumn(c.position-len(t.schema)), p.File)
		}
	}
	if p.Block != allBlocks {
		r.blocks = append(r.blocks, p.Block)
		return nil
	}
	t.eachBlock(&dataFile{Entry: p.File, partition: p.Partition}, r.layout, r.filter, func(block int, _ int64) {
		r.blocks = append(r.blocks, block)
	})
	return nil
}

func (r *reader) openFile(p *piece) (err error) {
	t := r.table
	r.closeFile()
	r.path, r.counted, r.rowsBefore = p.File.Path, 0, 0
	if r.file, err = t.open(r.ctx, p.File); err != nil {
		return err
	}
	if p.File.Size <= tinyFileBytes {
		r.content = hot.Sized(r.content, int(p.File.Size))
		if n, err := r.file.ReadAt(r.content, 0); n < len(r.content) {
			return readError(r.ctx, err, r.file.URI())
		}
		r.file = loadedFile{r.file, bytes.NewReader(r.content)}
	}
	if r.layout = t.known(p.File); r.layout == nil {
		r.layout, err = t.format.Inspect(r.file)
	}
	return err
}

// loadedFile is a file whose bytes are in memory.
type loadedFile struct {
	store.File
	content io.ReaderAt
}

func (f loadedFile) ReadAt(p []byte, offset int64) (int, error) { return f.content.ReadAt(p, offset) }

func (r *reader) openBlock(block int) error {
	if block < r.counted {
		r.counted, r.rowsBefore = 0, 0
	}
	for _, before := range r.layout.Blocks()[r.counted:block] {
		r.rowsBefore += before.Rows
	}
	r.counted, r.first, r.window = block, r.rowsBefore, 0
	err := r.decoder.Open(r.file, r.layout, block)
	// A row's index is known only if none is skipped.
	if skipper, ok := r.decoder.(codec.Skipper); ok && err == nil && len(r.filter.Children) > 0 && r.column(len(r.table.schema)+int(source.Metadata)) == nil {
		skipper.Skip(r.filter, r.decodedAt)
	}
	return err
}

// column returns the reader's column at a position in the table, or nil.
func (r *reader) column(position int) *readerColumn {
	for i := range r.columns {
		if r.columns[i].position == position {
			return &r.columns[i]
		}
	}
	return nil
}

func (r *reader) decodedAt(position int) int {
	if c := r.column(position); c != nil && c.standIn == nil {
		return c.decoded
	}
	return -1
}

func (r *reader) Column(i int, rows []uint32) (*vector.Vector, error) {
	c := &r.columns[i]
	switch {
	case c.whole != nil && rows == nil:
		return c.whole, nil
	case c.whole != nil:
		c.out.Gather(c.whole, rows)
		return &c.out, nil
	case c.decoded >= 0:
		return r.decode(c, rows)
	case rows == nil:
		rows = vector.Identity(r.window)
	}
	if c.constant.Repeat(len(rows)); len(c.constant.Type.Fields) > rowIndexField {
		return numberRows(&c.out, &c.constant, r.first, rows), nil
	}
	return &c.constant, nil
}

func (r *reader) closeFile() {
	if r.file != nil {
		_ = r.file.Close() // it was only read
		r.file = nil
	}
}

func (r *reader) Close() error {
	r.decoder.Close()
	r.closeFile()
	return nil
}
