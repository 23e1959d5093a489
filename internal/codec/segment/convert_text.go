package segment

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/pinot"
)

// fromText returns the converter of text. If loose, the text may be any number or boolean.
func (c *collector) fromText(loose bool) textConverter {
	switch c.Type {
	case pinot.String:
		return c.setString
	case pinot.JSON:
		return c.setJSON
	case pinot.Bytes:
		return func(text []byte, x *value) *flaw {
			decoded, err := hex.AppendDecode(x.bytes[:0], text)
			return cmp.Or(flawIf(err != nil, malformed), c.setBytes(decoded, x))
		}
	}
	zone := datetime.ZoneOf(c.spec.Settings.TimeZone)
	return func(padded []byte, x *value) *flaw {
		text := javachar.Trim(hot.String(padded))
		if loose || c.Type == pinot.Boolean {
			if strings.EqualFold(text, "true") {
				text = "1"
			} else if strings.EqualFold(text, "false") {
				text = "0"
			}
		}
		switch {
		case c.Type == pinot.BigDecimal:
			return c.parseDecimal(text, x)
		case isFloating(c.Type):
			return c.parseReal(text, x)
		}
		return c.parseWhole(text, loose, zone, x)
	}
}

func (c *collector) parseWhole(text string, loose bool, zone *datetime.Zone, x *value) *flaw {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case c.Type == pinot.Boolean && text != "0" && text != "1" && (err != nil || !loose):
		x.whole = 0
		return notBoolean
	case err == nil:
		return setWhole(c.Type, n, x)
	case errors.Is(err, strconv.ErrRange):
		return outOfRange
	}
	if stored, ok := appendDecimal(nil, text, false); ok && loose {
		whole, fraction, _ := strings.Cut(string(appendPlain(nil, stored)), ".")
		return cmp.Or(c.parseWhole(whole, false, zone, x), flawIf(fraction != "", lostDigits))
	}
	if c.Type != pinot.Timestamp || strings.Count(text, "-") < 2 {
		return malformed
	}
	micros, ok := datetime.ParseTimestamp(text, zone)
	x.whole = datetime.FloorDiv(micros, 1000)
	return cmp.Or(flawIf(!ok, malformed), flawIf(micros%1000 != 0, lostTime))
}

func (c *collector) parseReal(text string, x *value) *flaw {
	size := 8 * sizeOf(c.Type)
	r, ok := cast.ParseFloat(text, size)
	if !ok {
		return malformed
	}
	if f := setReal(c.Type, r, x); f != nil || c.spec.Clean {
		return f
	}
	given, finite := appendDecimal(nil, text, false)
	kept, _ := appendDecimal(nil, strconv.FormatFloat(r, 'e', -1, size), false)
	return flawIf(finite && !bytes.Equal(given, kept), lostDigits)
}

func (c *collector) parseDecimal(text string, x *value) *flaw {
	var ok bool
	if x.bytes, ok = appendDecimal(x.bytes[:0], text, c.AllowTrailingZeros); !ok {
		return cmp.Or(flawIf(text == "NaN", notANumber), malformed)
	}
	x.real, _ = strconv.ParseFloat(text, 64) // past its range it is infinite, which still orders
	return nil
}

func (c *collector) setJSON(text []byte, x *value) *flaw {
	var compact bytes.Buffer
	if json.Compact(&compact, text) != nil {
		encoder := json.NewEncoder(&compact)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(string(text)) // a string always encodes
		return cmp.Or(c.setString(bytes.TrimSpace(compact.Bytes()), x), notJSON)
	}
	if c.spec.Clean {
		text = compact.Bytes()
	}
	return c.setString(text, x)
}

func (c *collector) setString(text []byte, x *value) (f *flaw) {
	if !utf8.Valid(text) {
		text, f = []byte(string(bytes.Runes(text))), notUTF8
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		text, f = text[:at], hasNUL
	}
	if c.OverLength != "NO_ACTION" && len(text) > c.MaxLength {
		if cut, ok := cutUnits(text, c.MaxLength); ok {
			text, f = cut, c.tooLong()
		}
	}
	x.bytes = append(x.bytes[:0], text...)
	if f == nil || f == notUTF8 {
		return f
	}
	return c.byStrategy(f, x)
}

func (c *collector) setBytes(data []byte, x *value) *flaw {
	if c.OverLength == "NO_ACTION" || len(data) <= c.MaxLength {
		x.bytes = append(x.bytes[:0], data...)
		return nil
	}
	x.bytes = append(x.bytes[:0], data[:c.MaxLength]...)
	return c.byStrategy(c.tooLong(), x)
}

func (c *collector) tooLong() *flaw {
	return &flaw{"its length is over " + strconv.Itoa(c.MaxLength),
		"Raise the column's maxLength in the table's schema or, without push, the option maxLength", changed}
}

// byStrategy applies the column's rule for a value that had to be cut.
func (c *collector) byStrategy(f *flaw, x *value) *flaw {
	switch c.OverLength {
	case "SUBSTITUTE_DEFAULT_VALUE":
		x.bytes = append(x.bytes[:0], c.fallback.bytes...)
	case "ERROR":
		return &flaw{f.reason, f.remedy, fatal}
	}
	return f
}

// cutUnits cuts text that has more than limit UTF-16 units. Half a pair becomes ?, as in Java.
func cutUnits(text []byte, limit int) ([]byte, bool) {
	for at, r := range string(text) {
		if limit == 0 {
			return text[:at], true
		} else if limit -= utf16.RuneLen(r); limit < 0 {
			return append(text[:at:at], '?'), true
		}
	}
	return text, false
}
