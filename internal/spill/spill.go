// Package spill holds batches that do not fit in memory, in scratch files.
//
// A file is private to the user, and has no name once it is open: the system
// frees it when it is closed, or when the process ends in any way. Its blocks
// are compressed and checksummed, and lose nothing of a batch but its partition.
package spill

import (
	"cmp"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errSpill = sqlerr.Define("SPILL_FAILED", "58030", sqlerr.Runtime,
	"Cannot keep what does not fit in memory in <folder>: <reason>. Set spark.local.dir to a folder with room, or raise --memory-limit.")

var errChanged = errors.New("a block has changed on the disk")

// File is blocks of rows. It is safe for concurrent use, and touches the disk
// only at its first write.
type File struct {
	folder string
	once   sync.Once
	file   store.Handle
	err    error
	size   atomic.Int64
}

// New returns an empty file in a folder, or if that is "", in the system's temporary one.
func New(folder string) *File { return &File{folder: cmp.Or(folder, os.TempDir())} }

// Block is where a batch lies in its file.
type Block struct {
	offset     int64
	numbers    uint32 // the bytes of that stream
	text       uint32 // the bytes of that stream, as it is stored
	checksum   uint32
	compressed bool
	Rows       int
	Bytes      int64 // in memory
}

// Buffer is one goroutine's memory for writing and reading. Its zero value is ready.
type Buffer struct {
	encoder encoder
	decoder decoder
	stored  []byte
	batch   vector.Batch
	resting int // blocks until compressing text is tried again
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (f *File) failed(err error) error {
	return errSpill.New("folder", f.folder, "reason", err.Error()).Because(err)
}

func (f *File) open() error {
	f.once.Do(func() {
		f.err = store.Do("open", f.folder, func(folder string) (err error) {
			f.file.File, err = createUnnamed(folder)
			return err
		})
	})
	if f.err != nil {
		return f.failed(f.err)
	}
	return nil
}

// Write adds a batch.
func (f *File) Write(b *vector.Batch, buffer *Buffer) (Block, error) {
	var block [1]Block
	err := f.WriteAll(block[:], func(int) *vector.Batch { return b }, buffer)
	return block[0], err
}

// WriteAll adds a borrowed batch for each of blocks, with few calls of the system, and fills those in.
func (f *File) WriteAll(blocks []Block, batch func(i int) *vector.Batch, buffer *Buffer) (err error) {
	const enough = 256 << 10
	if err := f.open(); err != nil {
		return err
	}
	buffer.stored = buffer.stored[:0]
	written := 0
	for i := range blocks {
		if blocks[i], err = buffer.add(batch(i)); err != nil {
			return f.failed(err)
		}
		size := int64(len(buffer.stored))
		if size < enough && i+1 < len(blocks) {
			continue
		}
		offset := f.size.Add(size) - size
		if _, err := f.file.WriteAt(buffer.stored, offset); err != nil {
			return f.failed(err)
		}
		for buffer.stored = buffer.stored[:0]; written <= i; written++ {
			blocks[written].offset += offset
		}
	}
	return nil
}

// add appends a batch to the stored bytes, and returns its place among them.
func (b *Buffer) add(batch *vector.Batch) (Block, error) {
	const most, rest = 3 << 30, 32
	e, start := &b.encoder, len(b.stored)
	if e.batch(batch); int64(max(len(e.numbers), len(e.text))) > most {
		return Block{}, errors.New("a batch is over 3 GiB")
	}
	block := Block{offset: int64(start), numbers: uint32(len(e.numbers)), Rows: batch.Len, Bytes: e.bytes}
	b.stored = append(slices.Grow(b.stored, len(e.numbers)+s2.MaxEncodedLen(len(e.text))), e.numbers...)
	text := e.text
	if b.resting--; b.resting < 0 && len(text) > 0 {
		// Text that does not halve takes longer to compress than to write.
		text, block.compressed = s2.Encode(b.stored[len(b.stored):cap(b.stored)], text), true
		if 2*len(text) > len(e.text) {
			b.resting = rest
		}
	}
	b.stored = append(b.stored, text...)
	block.text, block.checksum = uint32(len(text)), checksum(b.stored[start:])
	return block, nil
}

// Read returns a block's batch, flat, which borrows the buffer until that is next used.
func (f *File) Read(block Block, columns []*types.Type, buffer *Buffer) (*vector.Batch, error) {
	size := int(block.numbers) + int(block.text)
	buffer.stored = slices.Grow(buffer.stored[:0], size+slack)[:size]
	if _, err := f.file.ReadAt(buffer.stored, block.offset); err != nil {
		return nil, f.failed(err)
	}
	if checksum(buffer.stored) != block.checksum {
		return nil, f.failed(errChanged)
	}
	d, b := &buffer.decoder, &buffer.batch
	if d.numbers, d.text = buffer.stored[:block.numbers], buffer.stored[block.numbers:]; block.compressed {
		size, err := s2.DecodedLen(d.text)
		if err == nil {
			buffer.encoder.text = slices.Grow(buffer.encoder.text[:0], size+slack)
			d.text, err = s2.Decode(buffer.encoder.text, d.text)
		}
		if err != nil {
			return nil, f.failed(err)
		}
	}
	for len(b.Columns) < len(columns) {
		b.Columns = append(b.Columns, new(vector.Vector))
	}
	for i, t := range columns {
		d.vector(b.Columns[i], t, block.Rows)
	}
	return &vector.Batch{Columns: b.Columns[:len(columns):len(columns)], Len: block.Rows}, nil
}

// Size returns the bytes on disk.
func (f *File) Size() int64 { return f.size.Load() }

// Close frees the disk. No other call may be running.
func (f *File) Close() {
	if f.file.File != nil {
		_ = f.file.Close() // nothing in it is needed any more
	}
}
