package textfile

import (
	"bytes"
	"cmp"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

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

// Decode returns the text of a small file, such as a script: UTF-8, or what its
// byte-order mark says. Any other encoding would have to be guessed.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return nil, fmt.Errorf("line %d is not UTF-8. Save the file as that", 1+bytes.Count(text, []byte("\n")))
	}
	return text, nil
}
