package segment

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/block"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Metadata is what a segment's tar says of itself.
type Metadata struct {
	Name, Table, Version string
	Rows                 int
	Columns              []*ColumnMetadata // by name
	Properties           map[string]string // all of metadata.properties
	Tag                  int64             // which Pinot calls the CRC
	// HasData is false for a tar of only the metadata.
	HasData bool

	text, creation []byte
}

// ColumnMetadata describes a column of a segment.
type ColumnMetadata struct {
	Name                    string
	Type                    pinot.DataType
	Role                    pinot.Role
	MultiValue, Raw, Sorted bool
	Cardinality             int
	Min, Max                *string
	Indexes                 []IndexPlace // by kind

	bits, longest, entries int
}

// IndexPlace is where an index lies in a segment's tar.
type IndexPlace struct {
	Kind   string
	Size   int64
	file   string
	offset int64
}

// indexFiles is the endings of version 1's files, and the indexes that they hold.
var indexFiles = [][2]string{
	{".dict", dictionaryIndex}, {".bitmap.inv", invertedIndex}, {".bitmap.nullvalue", nullIndex},
	{".sv.unsorted.fwd", forwardIndex}, {".sv.sorted.fwd", forwardIndex}, {".sv.raw.fwd", forwardIndex},
	{".mv.fwd", forwardIndex}, {".mv.raw.fwd", forwardIndex}, {".bitmap.range", "range_index"}, {".bloom", "bloom_filter"},
}

// walkTar visits the files of a tar by their base names, until visit returns io.EOF.
// A walk that reaches the end checks the checksum.
func walkTar(file store.File, visit func(name string, size int64, content io.Reader) error) error {
	zipped, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Entry().Size), int(min(file.Entry().Size, 1<<20))))
	if err != nil {
		return fmt.Errorf("it is not a segment's .tar.gz: %w", err)
	}
	for archive := tar.NewReader(zipped); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == io.EOF {
			_, err = io.Copy(io.Discard, zipped)
			return err
		} else if err == nil && header.Typeflag == tar.TypeReg {
			if err = visit(path.Base(header.Name), header.Size, archive); err == io.EOF {
				return nil
			}
		}
	}
	return err
}

// ReadMetadata reads no more of a tar than it must.
func ReadMetadata(file store.File) (*Metadata, error) {
	const mostBytes = 64 << 20
	small, sizes := map[string][]byte{}, map[string]int64{}
	err := walkTar(file, func(name string, size int64, content io.Reader) (err error) {
		if sizes[name] = size; name == metadataFile || name == creationFile || name == mapFile {
			if _, again := small[name]; again || size > mostBytes {
				return fmt.Errorf("its %s is over %d MiB, or there are two", name, mostBytes>>20)
			}
			small[name], err = io.ReadAll(content)
		}
		if err == nil && len(small) == 3 {
			return io.EOF
		}
		return err
	})
	m := &Metadata{text: small[metadataFile], creation: small[creationFile]}
	if err == nil {
		err = codec.Attempt(func() { m.parse(small[mapFile], sizes) })
	}
	return m, codec.Labelled(err, codec.ErrRead, file.URI())
}

func number(p map[string]string, key string) int64 {
	n, err := strconv.ParseInt(p[key], 10, 64)
	if err != nil {
		codec.Fail("its metadata has no number %s", key)
	}
	return n
}

func (m *Metadata) parse(indexMap []byte, sizes map[string]int64) {
	if m.text == nil || len(m.creation) < 8 {
		codec.Fail("it is not a Pinot segment: it lacks %s or %s", metadataFile, creationFile)
	}
	p := parseProperties(m.text)
	m.Properties, m.Name, m.Table, m.Version = p, p["segment.name"], p["segment.table.name"], cmp.Or(p["segment.index.version"], "v1")
	if m.Rows, m.Tag = int(number(p, "segment.total.docs")), int64(be.Uint64(m.creation)); m.Rows < 0 || m.Rows > math.MaxInt32 {
		codec.Fail("it claims %d rows", m.Rows)
	}
	places := placeIndexes(parseProperties(indexMap), sizes)
	m.HasData = len(places) > 0 || indexMap != nil
	for key := range p {
		if name, ok := strings.CutSuffix(key, ".dataType"); ok && strings.HasPrefix(name, "column.") {
			c := parseColumn(p, strings.TrimPrefix(name, "column."))
			c.Indexes = places[c.Name]
			slices.SortFunc(c.Indexes, func(a, b IndexPlace) int { return strings.Compare(a.Kind, b.Kind) })
			m.Columns = append(m.Columns, c)
		}
	}
	slices.SortFunc(m.Columns, func(a, b *ColumnMetadata) int { return strings.Compare(a.Name, b.Name) })
}

// placeIndexes returns each column's indexes.
func placeIndexes(indexMap map[string]string, sizes map[string]int64) map[string][]IndexPlace {
	places := map[string][]IndexPlace{}
	for key := range indexMap {
		name, ok := strings.CutSuffix(key, ".startOffset")
		if dot := strings.LastIndexByte(name, '.'); ok && dot > 0 {
			marker := int64(len(indexMarker))
			places[name[:dot]] = append(places[name[:dot]], IndexPlace{name[dot+1:], number(indexMap, name+".size") - marker, dataFile, number(indexMap, key) + marker})
		}
	}
	for file, size := range sizes {
		for _, ending := range indexFiles {
			if column, ok := strings.CutSuffix(file, ending[0]); ok && len(indexMap) == 0 {
				places[column] = append(places[column], IndexPlace{ending[1], size, file, 0})
			}
		}
	}
	return places
}

func parseColumn(p map[string]string, name string) *ColumnMetadata {
	prefix := "column." + name + "."
	bound := func(key string) *string {
		if text, ok := p[prefix+key]; ok {
			return new(unguard(text))
		}
		return nil
	}
	return &ColumnMetadata{
		Name: name, Type: pinot.DataType(strings.ToUpper(p[prefix+"dataType"])), Role: pinot.Role(strings.ToUpper(p[prefix+"columnType"])),
		MultiValue: p[prefix+"isSingleValues"] == "false", Raw: p[prefix+"hasDictionary"] == "false", Sorted: p[prefix+"isSorted"] == "true",
		Cardinality: int(number(p, prefix+"cardinality")), Min: bound("minValue"), Max: bound("maxValue"),
		bits: int(number(p, prefix+"bitsPerElement")), longest: int(number(p, prefix+"lengthOfEachEntry")),
		entries: int(number(p, prefix+"totalNumberOfEntries")),
	}
}

func (m *Metadata) column(name string, caseSensitive bool) *ColumnMetadata {
	at := slices.IndexFunc(m.Columns, func(c *ColumnMetadata) bool { return c.Name == name })
	if at < 0 && !caseSensitive {
		at = slices.IndexFunc(m.Columns, func(c *ColumnMetadata) bool { return strings.EqualFold(c.Name, name) })
	}
	if at < 0 {
		return nil
	}
	return m.Columns[at]
}

// loadIndexes reads the given indexes in one pass, and keeps nothing else.
func loadIndexes(file store.File, places []IndexPlace) (map[IndexPlace][]byte, error) {
	loaded := map[IndexPlace][]byte{}
	if len(places) == 0 {
		return loaded, nil
	}
	slices.SortFunc(places, func(a, b IndexPlace) int { return cmp.Compare(a.offset, b.offset) })
	places = slices.Compact(places)
	return loaded, walkTar(file, func(name string, size int64, content io.Reader) error {
		at := int64(0)
		for _, place := range places {
			if place.file != name {
				continue
			} else if place.offset < at || place.Size < 0 || place.Size > size-place.offset || size/int64(block.Gzip.MaxRatio) > file.Entry().Size {
				return errors.New("its index_map does not fit its data")
			}
			data := make([]byte, place.Size)
			_, err := io.CopyN(io.Discard, content, place.offset-at)
			if err == nil {
				_, err = io.ReadFull(content, data)
			}
			if err != nil {
				return fmt.Errorf("it is cut short or damaged: %w", err)
			}
			loaded[place], at = data, place.offset+place.Size
		}
		return nil
	})
}
