package avro

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	readBytes   = 1 << 20
	windowBytes = 4 << 20 // a window takes no further block once it has this much
)

type decoder struct {
	format     *Format
	windowRows int
	places     []int // of the columns, in the table's data schema
	row        *column
	selected   []vector.Vector

	layout     *layout
	compiled   string // the writer's schema that readRecord is for
	readRecord step
	calendar   rebase.Calendar

	stream stream
	limit  int64 // the end of the range
	more   bool  // whether a block of the range is still to come
	packed []byte
	blocks [][]byte // those that the window's strings point into; spares follow in its capacity
	cursor cursor   // in the last of them
	left   int64    // records after the cursor
}

// NewDecoder implements [codec.Format].
func (f *Format) NewDecoder(columns types.Schema, windowRows int) codec.Decoder {
	d := &decoder{format: f, windowRows: windowRows, row: newColumn(types.Struct(columns...)), selected: make([]vector.Vector, len(columns))}
	for _, c := range columns {
		d.places = append(d.places, slices.IndexFunc(f.table, func(t types.Field) bool { return t.Name == c.Name }))
	}
	return d
}

func (d *decoder) Open(file store.File, of codec.Layout, block int) error {
	l := of.(*layout)
	d.layout, d.calendar, d.left = l, l.calendar, 0
	return d.attempt(func() {
		if d.compiled != l.schemaText {
			d.readRecord, d.compiled = d.compile(l.schema, cmp.Or(d.format.given, l.schema)), l.schemaText
		}
		from := l.start + int64(block)*d.format.splitBytes
		d.limit = from + l.ranges[block].Bytes
		d.stream.open(file, from, readBytes)
		d.more = d.stream.pass(l.marker, d.limit) && d.stream.at < d.stream.end
	})
}

func (d *decoder) compile(written, read *node) step {
	if written.kind != kindRecord || read.kind != kindRecord {
		codec.Stop(errSchema.New("reason", "the rows of "+d.layout.uri+" are not records"))
	}
	k := compiler{d.format.walk(), &d.calendar}
	defer k.enter(read)()
	return k.record(written, read, d.row, d.places, "")
}

func (d *decoder) attempt(work func()) error {
	return codec.Labelled(codec.Attempt(work), codec.ErrRead, d.layout.uri)
}

func (d *decoder) Next() (int, error) {
	d.row.truncate(0)
	if last := len(d.blocks) - 1; d.left > 0 {
		d.blocks[0], d.blocks[last] = d.blocks[last], d.blocks[0]
		d.blocks = d.blocks[:1]
	} else {
		d.blocks = d.blocks[:0]
	}
	d.cursor.buffer, d.cursor.emptyItems = 1, 0
	if err := d.attempt(d.fill); err != nil {
		return 0, err
	}
	return d.row.finish(d.blocks).Len, nil
}

func (d *decoder) fill() {
	for held := 0; d.row.structs < d.windowRows; {
		if d.left == 0 {
			if !d.more || held >= windowBytes && d.row.structs > 0 {
				return
			}
			d.nextBlock()
			held += len(d.cursor.data)
		}
		n := min(d.left, int64(d.windowRows-d.row.structs))
		if d.onlyCounts() {
			d.left, d.row.structs = d.left-n, d.row.structs+int(n)
			continue
		}
		for range n {
			d.readRecord(&d.cursor)
		}
		if d.left -= n; d.left == 0 && d.cursor.at != len(d.cursor.data) {
			codec.Fail("a block holds more than its records")
		}
	}
}

// onlyCounts reports whether the blocks' headers say all that is wanted.
func (d *decoder) onlyCounts() bool { return len(d.places) == 0 }

func (d *decoder) nextBlock() {
	s := &d.stream
	if d.left = s.long(); d.left < 0 || d.left > math.MaxInt32 {
		codec.Fail("a block claims %d records", d.left)
	}
	d.packed = s.read(d.packed, s.long())
	if !bytes.Equal(s.peek(syncBytes), d.layout.marker) {
		codec.Fail("a block does not end with the file's sync marker")
	}
	d.more = s.at < d.limit && s.at+syncBytes < s.end
	s.discard(syncBytes)
	last := len(d.blocks)
	d.blocks = slices.Grow(d.blocks, 1)[:last+1]
	if !d.onlyCounts() {
		d.blocks[last] = d.layout.compression.unpack(d.blocks[last], d.packed)
	}
	d.cursor.data, d.cursor.at, d.cursor.buffer = d.blocks[last], 0, last+1
}

func (d *decoder) Column(i int, rows []uint32) (*vector.Vector, error) {
	v := &d.row.children[i].out
	if rows == nil || len(rows) == v.Len {
		return v, nil
	}
	d.selected[i].Gather(v, rows)
	return &d.selected[i], nil
}

func (d *decoder) Close() {}
