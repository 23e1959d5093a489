package spill

import (
	"errors"
	"hash/crc32"
	"io"
)

// Bytes is a stream that lies in a file as it was written. It has one writer, and then any readers.
type Bytes struct {
	file   *File
	pieces []piece
	size   int64
}

type piece struct {
	offset, size int64
	checksum     uint32
}

// NewBytes returns an empty stream, which lasts until the file is closed.
func (f *File) NewBytes() *Bytes { return &Bytes{file: f} }

func (b *Bytes) Write(data []byte) (int, error) {
	f, size := b.file, int64(len(data))
	if err := f.open(); err != nil || size == 0 {
		return 0, err
	}
	offset := f.size.Add(size) - size
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, f.failed(err)
	}
	b.pieces, b.size = append(b.pieces, piece{offset, size, checksum(data)}), b.size+size
	return len(data), nil
}

// Size returns how much has been written.
func (b *Bytes) Size() int64 { return b.size }

// Reader reads from the start. It fails at the end of a write whose bytes have changed.
func (b *Bytes) Reader() io.Reader { return &bytesReader{file: b.file, pieces: b.pieces} }

type bytesReader struct {
	file     *File
	pieces   []piece // from the current one on
	done     int64   // of that one
	checksum uint32
}

func (r *bytesReader) Read(data []byte) (int, error) {
	if len(r.pieces) == 0 {
		return 0, io.EOF
	}
	p := r.pieces[0]
	data = data[:min(int64(len(data)), p.size-r.done)]
	if _, err := r.file.file.ReadAt(data, p.offset+r.done); err != nil {
		return 0, r.file.failed(errors.New(err.Error())) // not wrapped, lest it pass for the stream's end
	}
	r.checksum = crc32.Update(r.checksum, crc32.MakeTable(crc32.Castagnoli), data)
	if r.done += int64(len(data)); r.done == p.size {
		if r.checksum != p.checksum {
			return 0, r.file.failed(errChanged)
		}
		r.pieces, r.done, r.checksum = r.pieces[1:], 0, 0
	}
	return len(data), nil
}
