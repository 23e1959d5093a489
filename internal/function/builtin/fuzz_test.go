package builtin_test

import (
	"context"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// calls evaluates expressions of the parameters :a and :b, the fuzzer's two texts.
type calls struct{ *session.Session }

func newCalls(f *testing.F) calls {
	return calls{fuzztest.Must(session.NewEngine(session.Options{Threads: 1, MemoryLimit: 64 << 20, Warehouse: f.TempDir()})).NewSession()}
}

func (c calls) run(ctx context.Context, sql, a, b string, consume func(*vector.Batch) error) error {
	statement, err := c.ParseWith(sql, map[string]ast.Expr{"a": &ast.Literal{Type: types.String, Value: a}, "b": &ast.Literal{Type: types.String, Value: b}}, nil)
	if err != nil {
		panic(err)
	}
	prepared, err := c.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	return prepared.Run(ctx, consume)
}

// made returns the string that an expression gives.
func (c calls) made(expression string) (text string) {
	fuzztest.Must(0, c.run(context.Background(), "SELECT "+expression, "", "", func(b *vector.Batch) error {
		text = strings.Clone(b.Columns[0].String(0))
		return nil
	}))
	return text
}

// example is an expression, and texts that it accepts.
type example struct{ sql, a, b string }

func (c calls) fuzz(f *testing.F, examples ...example) {
	touch := func(b *vector.Batch) error {
		fuzztest.Touch(b.Columns[0])
		return nil
	}
	for i, e := range examples {
		if err := c.run(f.Context(), "SELECT "+e.sql, e.a, e.b, touch); err != nil {
			f.Errorf("%s: %v", e.sql, err)
		}
		f.Add(uint8(i), e.a, e.b)
	}
	f.Fuzz(func(t *testing.T, which uint8, a, b string) {
		sql := "SELECT " + examples[int(which)%len(examples)].sql
		t.Log(sql)
		fuzztest.Check(t, func() error { return c.run(t.Context(), sql, a, b, touch) })
	})
}

func FuzzCasts(f *testing.F) {
	var examples []example
	for _, pair := range [][2]string{
		{"boolean", " yes"}, {"tinyint", "-128"}, {"bigint", "+9223372036854775807"}, {"float", "0x1.8p1f"}, {"double", "-1.5e-300d"}, {"decimal(38, 10)", "1.25E+20"},
		{"decimal(5, 5)", ".000015"}, {"date", "+12024-2-9T"}, {"timestamp", "2024-03-10T02:30:00.1234567 America/Los_Angeles"}, {"timestamp_ntz", "2024-01-01 1:2"},
		{"interval year to month", "INTERVAL -'1-2' YEAR TO MONTH"}, {"interval day to second", "1 02:03:04.5"}, {"interval", "1 year -2.5 seconds"},
	} {
		examples = append(examples, example{sql: "string(cast(:a AS " + pair[0] + ")), try_cast(:a AS " + pair[0] + ")", a: pair[1]})
	}
	newCalls(f).fuzz(f, examples...)
}

func FuzzNumberFormats(f *testing.F) {
	newCalls(f).fuzz(f,
		example{"to_number(:a, :b)", "$1,250.5-", "$9,999.99MI"},
		example{"try_to_number(:a, :b)", "<012.3>", "000D9PR"},
		example{"to_char(decimal(:a) / 7, :b)", "-1250", "S$9G990.00"},
		example{"format_number(double(:a), :b)", "-12345.678", "'#'#,##0.0#%;(#)"},
		example{"format_number(double(:a), :b)", "12345.678", "##0.00E00"},
		example{"format_string(:b, :a, 7, -1.5D, 2.5D)", "é", "%-5.2s %(,08d %+.3e %<g %4$10.1f %%%n"})
}

func FuzzTextPatterns(f *testing.F) {
	newCalls(f).fuzz(f,
		example{":a LIKE :b", "a_bé%", `%\__é\%`},
		example{":a ILIKE :b ESCAPE '/'", "AbC", "a%/%c"},
		example{"to_binary(:a, 'base64'), unbase64(:a)", "SGk=", ""},
		example{"unhex(:a), conv(:a, 16, -10)", "fF0", ""},
		example{"decode(binary(:a), :b)", "\xfe\xff\x00a", "UTF-16"},
		example{"encode(:a, :b)", "é", "ISO-8859-1"},
		example{"sentences(:a)", "Hi there! It's 3.5 o'clock.", ""},
		example{"str_to_map(:a, :b)", "a:1,b:2", ","},
		example{"try_aes_decrypt(binary(:a), '1234567890123456', :b)", "0123456789abcdef0123456789abcdef", "CBC"})
}

func FuzzURL(f *testing.F) {
	const url = "https://me:pw@[::ffff:1.2.3.4]:80/a%20b;c?n=1&m#top"
	newCalls(f).fuzz(f,
		example{"parse_url(:a, :b)", url, "HOST"},
		example{"parse_url(:a, :b)", "file://a-b.example.com./x", "FILE"},
		example{"parse_url(:a, 'QUERY', :b)", url, "n"},
		example{"url_decode(:a), url_encode(:a)", "a+b%2F%C3%A9", ""})
}

func FuzzJSONPath(f *testing.F) {
	const document = `{"a":[{"b":1.50},{"b":[null,"\u00e9"]}],"c d":1e400}`
	newCalls(f).fuzz(f,
		example{"get_json_object(:a, :b)", document, "$.a[*].b[*]"},
		example{"get_json_object(:a, :b)", document, "$['c d']"},
		example{"json_tuple(:a, :b, 'a')", document, "c d"},
		example{"json_object_keys(:a), json_array_length(:b)", document, "[1,[2]]"},
		example{"to_json(variant_get(parse_json(:a), :b)), schema_of_variant(parse_json(:a))", document, "$.a[1]"},
		example{"from_json(:a, schema_of_json(:b))", document, document})
}

func FuzzXPath(f *testing.F) {
	const document = `<?p x?><a k="1" xml:lang="en"><b>1</b><!-- c --><b>2<c/>&amp;</b></a>`
	newCalls(f).fuzz(f,
		example{"xpath(:a, :b)", document, "//b[position() < last() or c]/text() | /a/@*"},
		example{"xpath_string(:a, :b)", document, "concat(substring(a/b[2], 0.5, 1 div 0), translate(name(*), 'a', \"b\"), normalize-space())"},
		example{"xpath_double(:a, :b)", document, "-sum(a/b[1]) * count(//c/ancestor-or-self::node()/preceding::comment()) mod round(2.5)"},
		example{"xpath_boolean(:a, :b)", document, "(a/b)[1]/following-sibling::*/.. != a[lang('en')]/processing-instruction('p')"})
}

func FuzzWKB(f *testing.F) {
	c := newCalls(f)
	var examples []example
	for _, shape := range []string{
		"0101000000000000000000F03F0000000000000040", "000000000700000001010200000000000000", "01EC0300000100000001E9030000" + strings.Repeat("000000000000F87F", 3),
		"01030000000100000004000000" + strings.Repeat("00", 64),
	} {
		for _, reader := range []string{"st_geomfromwkb", "st_geogfromwkb"} {
			examples = append(examples, example{"st_asbinary(" + reader + "(binary(:a)), :b)", c.made("X'" + shape + "'"), "XDR"})
		}
	}
	c.fuzz(f, examples...)
}

func FuzzSketches(f *testing.F) {
	c := newCalls(f)
	var examples []example
	for _, pair := range [][2]string{
		{"hll_sketch_agg(id, 4)", "hll_sketch_estimate(hll_union(binary(:a), binary(:b), true)), hll_sketch_estimate(binary(:a))"},
		{"hll_sketch_agg(id, 9)", "hll_sketch_estimate(hll_union_agg(binary(x), true)) FROM VALUES (:a), (:b) t(x)"},
		{"theta_sketch_agg(id, 4)", "theta_sketch_estimate(theta_union(binary(:a), binary(:b)))"},
		{"theta_sketch_agg(id, 4)", "theta_intersection(binary(:a), binary(:b)), theta_difference(binary(:a), binary(:b))"},
		{"tuple_sketch_agg_double(id, 1, 4)", "tuple_sketch_summary_double(tuple_union_double(binary(:a), binary(:b)))"},
		{"tuple_sketch_agg_integer(id, 1, 4)", "tuple_intersection_integer(binary(:a), binary(:b)), tuple_difference_integer(binary(:a), binary(:b))"},
		{"kll_sketch_agg_bigint(id, 8)", "kll_sketch_get_quantile_bigint(kll_sketch_merge_bigint(binary(:a), binary(:b)), 0.5)"},
		{"kll_sketch_agg_float(float(id), 8)", "kll_sketch_to_string_float(binary(:a)), kll_sketch_get_rank_float(binary(:b), 1F)"},
		{"approx_top_k_accumulate(string(id), 8).sketch", "approx_top_k_estimate(named_struct('sketch', binary(:a), 'maxItemsTracked', 8, 'itemDataType', '', 'itemDataTypeDDL', 'item STRING'), 2)"},
	} {
		for _, rows := range []string{"1", "20", "70"} {
			sketch := c.made(pair[0] + " FROM range(" + rows + ")")
			examples = append(examples, example{pair[1], sketch, sketch})
		}
	}
	c.fuzz(f, examples...)
}

func FuzzAvroValue(f *testing.F) {
	newCalls(f).fuzz(f,
		example{"from_avro(binary(:a), :b)", "\x02\x02\x02x\x00\x02\x07", `{"type":"record","name":"n.r","fields":[{"name":"a","type":["null",{"type":"array","items":"string"}],"default":null},
			{"name":"b","type":{"type":"bytes","logicalType":"decimal","precision":4,"scale":2}}]}`},
		example{"from_avro(binary(:a), :b)", "\x02\x02k\x00\x00\x00", `{"type":"map","values":[{"type":"enum","name":"e","symbols":["A"]},{"type":"fixed","name":"f","size":2},"long"]}`})
}
