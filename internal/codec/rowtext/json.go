package rowtext

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// newJSONLines prints an object for each row.
func newJSONLines(out io.Writer, schema types.Schema, settings *conf.Settings) Writer {
	l := &lines{out: out, end: "}\n"}
	for i, field := range schema {
		prefix := ","
		if i == 0 {
			prefix = "{"
		}
		l.add(prefix+memberName(field), JSON(field.Type, settings))
	}
	return l
}

func memberName(field types.Field) string { return string(appendString(nil, []byte(field.Name))) + ":" }

// JSON returns a printer of values as JSON, for one goroutine. Binary is base64.
// What JSON has no form for, such as a date or NaN, is a string.
func JSON(t *types.Type, settings *conf.Settings) Printer {
	value := jsonValue(t, settings)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		v, row = v.Locate(row)
		return value(dst, v, row)
	}
}

func jsonValue(t *types.Type, settings *conf.Settings) Printer {
	switch t.Kind {
	case types.KindArray:
		return jsonList('[', ']', JSON(t.Elem, settings), nil)
	case types.KindMap:
		return jsonList('{', '}', jsonText(t.Key, settings), JSON(t.Elem, settings))
	case types.KindStruct:
		return jsonStruct(t.Fields, settings)
	case types.KindBoolean:
		return cast.Printer(t, cast.StyleCast, settings)
	}
	text := jsonText(t, settings)
	if !t.IsNumeric() {
		return text
	}
	number := cast.Printer(t, cast.StyleCast, settings)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if printed := number(dst, v, row); printed[len(printed)-1] <= '9' { // not NaN or Infinity
			return printed
		}
		return text(dst, v, row)
	}
}

// jsonText prints any value as a JSON string.
func jsonText(t *types.Type, settings *conf.Settings) Printer {
	show := cast.Printer(t, cast.StyleCast, settings)
	var text []byte
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if text = show(text[:0], v, row); t.Kind == types.KindBinary {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), text), '"')
		}
		return appendString(dst, text)
	}
}

// jsonList prints an array's items, or a map's if there is a value printer.
func jsonList(open, end byte, item, value Printer) Printer {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, open)
		first := int(v.Offsets[row])
		for i := first; i < int(v.Offsets[row+1]); i++ {
			if dst = item(append(dst, separator(i-first, ",")...), v.Children[0], i); value != nil {
				dst = value(append(dst, ':'), v.Children[1], i)
			}
		}
		return append(dst, end)
	}
}

func jsonStruct(fields []types.Field, settings *conf.Settings) Printer {
	prefixes, members := make([]string, len(fields)), make([]Printer, len(fields))
	for i, field := range fields {
		prefixes[i], members[i] = separator(i, ",")+memberName(field), JSON(field.Type, settings)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, '{')
		for i, member := range members {
			dst = member(append(dst, prefixes[i]...), v.Children[i], row)
		}
		return append(dst, '}')
	}
}

func appendString(dst, text []byte) []byte {
	if slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }) {
		quoted, _ := json.Marshal(string(text)) // strings always encode
		return append(dst, quoted...)
	}
	return append(append(append(dst, '"'), text...), '"')
}
