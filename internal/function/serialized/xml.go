package serialized

import (
	"github.com/firesteel-sql/firesteel/internal/codec/xml"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errXMLSchema = function.Mismatch("INVALID_XML_SCHEMA", "Input schema <schema> must be a struct or a variant.")
	errXMLKey    = function.Mismatch("INVALID_XML_MAP_KEY_TYPE", "Input schema <schema> can only contain STRING as a key type for a MAP.")
)

func xmlFunctions() []function.Scalar {
	return []function.Scalar{
		parsing(function.Scalar{
			Name: "from_xml", Doc: "Parses an XML document as a struct of the given schema, with the options of XML files.",
			Example: function.Example{SQL: "from_xml('<p><a>1</a></p>', 'a INT').a", Want: "1"},
		}, xml.NewParser, checkXMLSchema),
		printing(function.Scalar{
			Name: "to_xml", Doc: "Prints a struct as XML, with the options of XML files.",
			Example: function.Example{SQL: "to_xml(named_struct('_a', 1))", Want: `<ROW a="1"/>`},
		}, xml.NewPrinter, func(b *function.Binding, _ *types.Type) error {
			return b.Coerce(0, function.Uncast(function.OneOf(function.AnyStruct, types.Variant)))
		}),
		inferring(function.Scalar{
			Name: "schema_of_xml", Doc: "Returns the type that inference gives a constant XML document.",
			Example: function.Example{SQL: "schema_of_xml('<p><a>1</a></p>')", Want: "STRUCT<a: BIGINT>"},
		}, "xml", xml.TypeOf),
	}
}

func checkXMLSchema(b *function.Binding, t *types.Type) error {
	if t.Kind != types.KindStruct && t.Kind != types.KindVariant {
		return b.Mismatch(errXMLSchema, "schema", types.QuoteType(t))
	} else if hasOtherKeys(t) {
		return b.Mismatch(errXMLKey, "schema", types.QuoteType(t))
	}
	return nil
}
