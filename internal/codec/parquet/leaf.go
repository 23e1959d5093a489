package parquet

import (
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// A dictionary is passed on when work on its entries is less than on its rows.
	minRowsPerEntry  = 4
	maxNumberEntries = 4096 // past this, looking up a result costs more than computing it
)

// leafReader makes vectors of a leaf column.
type leafReader struct {
	chunkReader
	t       *types.Type
	convert conversion
	slotDef uint32 // the definition level from which the enclosing list has an element
	flat    bool   // inside a nested column, whose children are never coded

	chunkValues  int64
	entries      vector.Vector // the dictionary, converted
	withNull     vector.Vector // and with one more entry, once a null needs it
	entriesState entriesState

	selected        values
	dense, out      vector.Vector
	present, spread []uint32
}

type entriesState uint8

const (
	unconverted entriesState = iota
	converted
	nullAdded
)

var leafReaders = sync.Pool{New: func() any { return new(leafReader) }}

func (l *leafReader) close() {
	l.chunkReader.close()
	l.selected.release()
	leafReaders.Put(l)
}

// vector returns the given rows, or all if nil, of the values last read.
func (l *leafReader) vector(rows []uint32) *vector.Vector {
	present := l.presence()
	if len(l.codes) > 0 && len(l.raw.data) == 0 {
		return l.fromCodes(present, rows)
	}
	l.expandCodes()
	src := &l.raw
	switch {
	case present != nil:
		l.convert(&l.dense, src)
		return l.flatWithNulls(&l.dense, vector.Identity(l.dense.Len), present, rows)
	case rows != nil:
		l.selected.reset(src.width)
		l.selected.gather(src, rows)
		src = &l.selected
	}
	l.convert(&l.out, src)
	return &l.out
}

// presence returns 1 for each slot with a value and 0 for each null, or nil if none is null.
func (l *leafReader) presence() []uint32 {
	if len(l.defLevels) == 0 {
		return nil
	}
	present, slots := l.defLevels, l.levels
	if full, slotDef := l.leaf.def, l.slotDef; full > 1 || slotDef > 0 {
		l.present = resized(l.present, l.levels)
		present, slots = l.present, 0
		for _, def := range l.defLevels {
			present[slots] = (full - 1 - def) >> 31
			slots += int((slotDef - 1 - def) >> 31)
		}
	}
	if slots == len(l.codes)+l.raw.len() {
		return nil
	}
	return present[:slots]
}

func (l *leafReader) fromCodes(present, rows []uint32) *vector.Vector {
	if l.entriesState == unconverted {
		l.convert(&l.entries, &l.dictionary)
		l.entries.ID, l.entriesState = vector.NewID(), converted
	}
	entries, codes := &l.entries, l.codes
	coded := !l.flat && int64(entries.Len)*minRowsPerEntry <= l.chunkValues &&
		(entries.Len <= maxNumberEntries || l.leaf.physical == format.ByteArray)
	if present != nil && !coded {
		return l.flatWithNulls(entries, codes, present, rows)
	}
	if present != nil {
		codes = l.spreadCodes(codes, present, uint32(entries.Len))
		l.addNullEntry()
	}
	if rows != nil {
		gather(codes, codes, rows)
		codes = codes[:len(rows)]
	}
	switch {
	case !coded:
		l.out.Gather(entries, codes)
	case l.entriesState == nullAdded:
		l.out.SetDict(&l.withNull, codes)
	default:
		l.out.SetDict(entries, codes)
	}
	return &l.out
}

func (l *leafReader) addNullEntry() {
	if l.entriesState != nullAdded {
		l.withNull.Concat(l.t, []*vector.Vector{&l.entries})
		l.withNull.AppendNulls(1)
		l.withNull.ID, l.entriesState = vector.NewID(), nullAdded
	}
}

// spreadCodes returns a code for each slot: the next of codes, or null.
func (l *leafReader) spreadCodes(codes, present []uint32, null uint32) []uint32 {
	l.spread = resized(l.spread, len(present))
	spread, i := l.spread, 0
	for next := 0; next < len(codes); i++ {
		keep := -present[i]
		spread[i] = codes[next]&keep | null&^keep
		next += int(present[i])
	}
	fill(spread[i:], null)
	return spread
}

func (l *leafReader) flatWithNulls(entries *vector.Vector, codes, present, rows []uint32) *vector.Vector {
	codes = l.spreadCodes(codes, present, 0)
	if rows != nil {
		gather(codes, codes, rows)
		gather(present, present, rows)
		codes, present = codes[:len(rows)], present[:len(rows)]
	}
	if entries.Len == 0 {
		l.out.Reset(l.t, len(codes))
	} else {
		l.out.Gather(entries, codes)
	}
	valid := l.out.MutableValid()
	for w := 0; len(present) > 0; w++ {
		n, word := min(64, len(present)), uint64(0)
		for i, bit := range present[:n] {
			word |= uint64(bit) << (i & 63)
		}
		valid[w], present = word, present[n:]
	}
	return &l.out
}
