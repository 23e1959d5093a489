package parquet

import (
	"io"
	"math"
	"math/bits"
	"sort"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// step is how many levels are decoded at once, where a window does not say.
	step = 2048
	// maxWindowLevels bounds the elements of a window's lists, which a few bytes can claim.
	maxWindowLevels = 1 << 28
)

// chunkReader turns the pages of a chunk into levels and physical values.
type chunkReader struct {
	leaf      *node
	nested    bool
	pager     pager
	chunk     *chunk
	locations []pageLocation // read when a long skip first needs them
	unread    int64          // levels in the pages not yet reached
	row       int64          // the next

	dictionaryHeader pageHeader
	dictionaryPage   []byte
	dictionary       values

	page        []byte
	passed      [][]byte // earlier pages, into which the result may point
	left        int      // levels left in the page
	defs, reps  runDecoder
	repsAhead   []uint32 // decoded, and not yet taken
	repsScratch []uint32
	codeRuns    runDecoder
	decoder     valueDecoder // nil in a dictionary-coded page

	// The result of read. The values that are not null are those of raw, then
	// those of codes.
	levels    int
	defLevels []uint32 // empty if every value is present
	repLevels []uint32
	valid     vector.Bitmap // in place of defLevels, for a leaf that is not nested
	raw       values
	codes     []uint32
}

func (c *chunkReader) open(file io.ReaderAt, fileSize int64, leaf *node, k *chunk) {
	c.leaf, c.unread, c.row, c.left, c.repsAhead = leaf, k.values, 0, 0, nil
	c.chunk, c.locations = k, nil
	c.dropPages()
	c.pager.open(file, fileSize, k)
}

func (c *chunkReader) dropPages() {
	c.dropResult()
	release(c.page)
	release(c.dictionaryPage)
	c.page, c.dictionaryPage, c.dictionaryHeader, c.decoder = nil, nil, pageHeader{}, nil
}

func (c *chunkReader) dropResult() {
	for _, page := range c.passed {
		release(page)
	}
	clear(c.passed)
	c.passed, c.levels, c.defLevels, c.repLevels, c.codes = c.passed[:0], 0, c.defLevels[:0], c.repLevels[:0], c.codes[:0]
	c.valid = c.valid[:0]
	c.raw.reset(c.leaf.width())
}

func (c *chunkReader) close() {
	c.dropPages()
	c.raw.release()
	c.dictionary.release()
	release(c.pager.buffer)
	c.pager = pager{}
}

// read decodes the n rows that start at from, which is past any read before.
func (c *chunkReader) read(from int64, n int) {
	c.skipTo(from)
	c.dropResult()
	c.row = from + int64(n)
	if c.leaf.rep > 0 {
		c.takeLists(n)
		return
	}
	for n > 0 {
		if c.left == 0 {
			c.load(c.nextHeader())
		}
		count := min(n, c.left)
		c.takeValues(c.takeDefs(count))
		n -= count
	}
}

func (c *chunkReader) skipTo(row int64) {
	for rows := row - c.row; rows > 0; {
		c.dropResult()
		count := int(min(rows, step))
		switch {
		case c.leaf.rep > 0: // a header does not tell its page's rows
			c.takeLists(count)
		case int64(c.left) > rows:
			if present := c.takeDefs(count); c.decoder == nil {
				c.codeRuns.skip(present)
			} else {
				c.takeValues(present)
			}
		case c.left > 0:
			count, c.left = c.left, 0
		default:
			header := c.nextHeader()
			if count = header.values; int64(count) > rows {
				count = 0
				c.load(header)
			} else {
				count += c.leap(row-rows+int64(count), row)
			}
		}
		rows -= int64(count)
	}
}

// leap moves from the page that starts at the row from to the one that holds the row
// to, if the offset index says where it is, and returns how many rows it passed.
func (c *chunkReader) leap(from, to int64) int {
	const minRows = 32 << 10 // fewer pages are as quickly stepped through
	if to-from < minRows || c.chunk.offsetIndex.size == 0 {
		return 0
	}
	if c.locations == nil {
		c.locations = []pageLocation{}
		_ = attempt(func() { c.locations = readPageLocations(c.pager.file, c.pager.fileSize, c.chunk, c.chunk.values) }) // it is only a short cut
	}
	after := func(row int64) int {
		return sort.Search(len(c.locations), func(i int) bool { return c.locations[i].firstRow > row })
	}
	if here := after(from) - 1; here < 0 || c.locations[here] != (pageLocation{c.pager.next, from}) {
		return 0
	}
	target := c.locations[after(to)-1]
	c.pager.next = target.offset
	return int(target.firstRow - from)
}

// nextHeader returns the header of the next page of values.
func (c *chunkReader) nextHeader() (h pageHeader) {
	for {
		c.pager.header(&h)
		switch {
		case h.kind == format.DictionaryPage && c.dictionaryHeader.offset > 0:
			fail("a column has two dictionaries")
		case h.kind == format.DictionaryPage:
			c.dictionaryHeader = h
			c.loadDictionary()
		case (h.kind == format.DataPage || h.kind == format.DataPageV2) && h.values > 0:
			c.unread -= int64(h.values)
			return h
		}
	}
}

func (c *chunkReader) load(h pageHeader) {
	c.passed, c.page = append(c.passed, c.page), nil
	coded := h.encoding == format.RLEDictionary || h.encoding == firstDictionaryEncoding
	data, verbatim := c.pager.verbatim(&h)
	if !verbatim || !coded { // only codes are sure to be copied out before the next page is read
		c.page = c.pager.page(&h)
		data = c.page
	}
	page := cursor{data: data}
	c.left = h.values
	if h.kind == format.DataPageV2 {
		c.reps.reset(page.take(h.repSize), bits.Len32(c.leaf.rep))
		c.defs.reset(page.take(h.defSize), bits.Len32(c.leaf.def))
	} else {
		startLevels(&c.reps, &page, h.repEncoding, c.leaf.rep, h.values)
		startLevels(&c.defs, &page, h.defEncoding, c.leaf.def, h.values)
	}
	c.decoder = nil
	switch {
	case len(page.rest()) == 0: // all null, so whatever is asked for is an error
		c.codeRuns.reset(nil, 0)
	case coded:
		width := int(page.byte())
		c.codeRuns.reset(page.rest(), width)
	default:
		c.decoder = newValueDecoder(c.leaf, h.encoding, page.rest())
	}
}

func startLevels(d *runDecoder, page *cursor, encoding format.Encoding, greatest uint32, count int) {
	width := bits.Len32(greatest)
	switch {
	case greatest == 0:
	case encoding == format.RLE:
		d.reset(page.sized(), width)
	case encoding == format.BitPacked: // an early encoding, which starts at each byte's highest bit
		stored := page.take((count*width + 7) / 8)
		packed := make([]byte, len(stored))
		for bit := range count * width {
			to := bit/width*width + width - 1 - bit%width
			packed[to>>3] |= stored[bit>>3] >> (7 - bit&7) & 1 << (to & 7)
		}
		*d = runDecoder{width: width, left: count, packed: packed}
	default:
		fail("levels in the encoding %v", encoding)
	}
}

func (c *chunkReader) loadDictionary() {
	h := &c.dictionaryHeader
	c.dictionaryPage = c.pager.page(h)
	if h.encoding != format.Plain && h.encoding != firstDictionaryEncoding || h.values > 8*h.size {
		fail("a dictionary of %d values in the encoding %v", h.values, h.encoding)
	}
	c.dictionary.reset(c.leaf.width())
	newValueDecoder(c.leaf, format.Plain, c.dictionaryPage).read(&c.dictionary, h.values)
}

// takeDefs takes n definition levels from the page, and returns how many have a value.
func (c *chunkReader) takeDefs(n int) (present int) {
	before, full := c.levels, c.leaf.def
	c.levels, c.left = c.levels+n, c.left-n
	switch {
	case len(c.defLevels)+len(c.valid) == 0 && (full == 0 || c.defs.skipRepeats(n, full)):
		return n
	case !c.nested:
		return c.takeValidity(before, n)
	case len(c.defLevels) == 0:
		c.defLevels = resized(c.defLevels, before)
		fill(c.defLevels, full)
	}
	var added []uint32
	c.defLevels, added = extended(c.defLevels, n)
	if c.defs.read(added) > full {
		fail("a definition level is out of range")
	}
	for _, def := range added {
		present += int((full - 1 - def) >> 31)
	}
	return present
}

// takeValidity is takeDefs for levels of one bit, which are a bitmap as they stand.
func (c *chunkReader) takeValidity(before, n int) (present int) {
	var added []uint64
	allPresent := len(c.valid) == 0
	if c.valid, added = extended(c.valid, vector.Words(c.levels)+1-len(c.valid)); allPresent {
		fill(added, math.MaxUint64)
	}
	c.defs.readBits(vector.AsBytes(c.valid), before, n)
	rest, skipped := c.valid[before>>6:], before&63
	return rest.Count(skipped+n) - rest.Count(skipped)
}

func (c *chunkReader) takeValues(n int) {
	switch {
	case n == 0:
	case c.decoder != nil:
		c.expandCodes()
		c.decoder.read(&c.raw, n)
	default:
		var added []uint32
		c.codes, added = extended(c.codes, n)
		if greatest := c.codeRuns.read(added); int(greatest) >= c.dictionaryHeader.values {
			fail("the code %d is not in a dictionary of %d values", greatest, c.dictionaryHeader.values)
		}
	}
}

// expandCodes moves the result's coded values to its raw ones.
func (c *chunkReader) expandCodes() {
	if len(c.codes) > 0 {
		c.raw.gather(&c.dictionary, c.codes)
		c.codes = c.codes[:0]
	}
}

// takeLists takes the levels and values of n rows of a repeated leaf. A row
// starts at each repetition level of zero, and may go on into the next page.
func (c *chunkReader) takeLists(rows int) {
	for len(c.repsAhead) > 0 || c.moreReps() {
		n := 0
		for ; n < len(c.repsAhead) && (rows > 0 || c.repsAhead[n] != 0); n++ {
			if c.repsAhead[n] == 0 {
				rows--
			}
		}
		if n == 0 {
			break
		}
		c.repLevels, c.repsAhead = append(c.repLevels, c.repsAhead[:n]...), c.repsAhead[n:]
		if c.takeValues(c.takeDefs(n)); c.levels > maxWindowLevels {
			fail("a few thousand rows hold more than %d list elements", maxWindowLevels)
		}
	}
	if rows > 0 || c.repLevels[0] != 0 {
		fail("a column's rows are not those of its row group")
	}
}

func (c *chunkReader) moreReps() bool {
	if c.left == 0 {
		if c.unread <= 0 {
			return false
		}
		c.load(c.nextHeader())
	}
	c.repsScratch = resized(c.repsScratch, min(c.left, step))
	c.repsAhead = c.repsScratch
	if c.reps.read(c.repsAhead) > c.leaf.rep {
		fail("a repetition level is out of range")
	}
	return true
}
