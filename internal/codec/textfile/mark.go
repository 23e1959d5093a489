package textfile

import (
	"bytes"
	"cmp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

// AnyEncoding is [Encoding] for a format that takes every name, and "" for UTF-8.
func AnyEncoding(name, caller string) (encoding.Encoding, error) {
	return Encoding(codec.Options{"encoding": cmp.Or(name, "utf-8"), "javacharsets": "true"}, caller)
}

// Marked returns the UTF-16 or UTF-32 whose byte-order mark starts head, or nil.
func Marked(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}
