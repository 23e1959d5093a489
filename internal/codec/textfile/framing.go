// Package textfile is what the formats of text files share: compression by file
// name, encodings, byte-order marks, line ends, and blocks that start at a line.
//
// A format keeps a [Framing]. Its Inspect is [Framing.Inspect], its decoder takes
// UTF-8 text from a [Reader], and its writer is a [NewWriter].
package textfile

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Framing says how a file's bytes become lines of text.
type Framing struct {
	Encoding encoding.Encoding // nil for UTF-8
	LineSep  []byte            // in UTF-8; nil for any of \n, \r\n and \r

	// Whole makes each file one block, whose chunks may end within a line.
	Whole bool
	// Repair replaces bytes that are not UTF-8 with U+FFFD, as Java's decoder does.
	Repair bool
	// KeepMark keeps a UTF-8 byte-order mark.
	KeepMark bool

	blockBytes int64
}

const defaultBlockBytes = 8 << 20

// NewFraming reads the options lineSep and splitBytes.
func NewFraming(options codec.Options) (Framing, error) {
	var f Framing
	if separator, given := options["linesep"]; given {
		if f.LineSep = []byte(separator); separator == "" {
			return f, errEmptyLineSep.New()
		}
	}
	size := options.Get("splitBytes", strconv.Itoa(defaultBlockBytes))
	if f.blockBytes, _ = strconv.ParseInt(size, 10, 64); f.blockBytes <= 0 {
		return f, codec.ErrOption.New("option", "splitBytes", "value", size, "expected", "a positive number")
	}
	return f, nil
}

var (
	errEmptyLineSep = sqlerr.Define("INVALID_LINE_SEPARATOR.EMPTY", "22023", sqlerr.IllegalArgument,
		"'lineSep' cannot be an empty string.")
	errCharset = sqlerr.Define("INVALID_PARAMETER_VALUE.CHARSET", "22023", sqlerr.IllegalArgument,
		"The <parameter> of <functionName> must be one of <charsets>, but is <charset>. Set spark.sql.legacy.javaCharsets to true for others.")
)

var standardCharsets = []string{"iso-8859-1", "us-ascii", "utf-16", "utf-16be", "utf-16le", "utf-32", "utf-8"}

// Encoding returns the encoding that the option encoding or charset names, or nil
// for UTF-8. caller is the name that Spark's error gives, such as CSVOptions.
func Encoding(options codec.Options, caller string) (encoding.Encoding, error) {
	given := options.Get("encoding", options.Get("charset", "utf-8"))
	anyCharset, err := options.Bool("javaCharsets", false)
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(given)
	if page, ok := strings.CutPrefix(name, "cp125"); ok {
		name = "windows-125" + page
	}
	if anyCharset || slices.Contains(standardCharsets, name) {
		switch name {
		case "utf-8", "utf8":
			return nil, nil
		case "utf-16":
			return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
		case "utf-32":
			return utf32.UTF32(utf32.BigEndian, utf32.UseBOM), nil
		case "utf-32be":
			return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
		case "utf-32le":
			return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
		}
		if found, _ := ianaindex.IANA.Encoding(name); found != nil {
			return found, nil
		}
	}
	return nil, errCharset.New("functionName", "`"+caller+"`", "parameter", "`charset`", "charset", given,
		"charsets", strings.Join(standardCharsets, ", "))
}

// splittable reports whether a line's end can be recognised from anywhere in a file.
func (f *Framing) splittable() bool {
	for n := 1; n < len(f.LineSep); n++ {
		if bytes.HasSuffix(f.LineSep, f.LineSep[:n]) {
			return false
		}
	}
	return !f.Whole && (f.Encoding == nil || f.LineSep == nil && (f.Encoding == charmap.ISO8859_1 || f.Encoding == charmap.Windows1252))
}

// CutLine returns the first line of text without its end, and what follows that.
func (f *Framing) CutLine(text []byte) (line, rest []byte) {
	if f.LineSep != nil {
		line, rest, _ = bytes.Cut(text, f.LineSep)
		return line, rest
	}
	const stride = 512 // so that a file without \n is not searched to its end for each line
	for from := 0; from < len(text); from += stride {
		part := text[from:min(len(text), from+stride)]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if at := bytes.IndexByte(part, '\r'); at >= 0 {
			return text[:from+at], bytes.TrimPrefix(text[from+at+1:], []byte{'\n'})
		} else if end >= 0 {
			return text[:from+end], text[from+end+1:]
		}
	}
	return text, nil
}

// wholeLines returns the length of the lines in text that are known to have ended.
func (f *Framing) wholeLines(text []byte) int {
	switch {
	case f.LineSep == nil:
		return bytes.LastIndexAny(bytes.TrimSuffix(text, []byte{'\r'}), "\r\n") + 1
	case len(f.LineSep) == 1:
		return bytes.LastIndexByte(text, f.LineSep[0]) + 1
	}
	for end := 0; ; {
		at := bytes.Index(text[end:], f.LineSep)
		if at < 0 {
			return end
		}
		end += at + len(f.LineSep)
	}
}

func (f *Framing) countLines(text []byte) int64 {
	if f.LineSep != nil {
		return int64(bytes.Count(text, f.LineSep))
	}
	return int64(bytes.Count(text, []byte{'\n'}) + bytes.Count(text, []byte{'\r'}) - bytes.Count(text, []byte("\r\n")))
}
