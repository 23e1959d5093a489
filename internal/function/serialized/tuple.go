package serialized

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/json"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errNotStrings = function.Mismatch("NON_STRING_TYPE", "All arguments of the function <funcName> must be strings.")

var tuple = function.Generator{
	Name: "json_tuple", Doc: "Returns one row, with a column for each of the named members of a JSON object.",
	Example: function.Example{SQL: `json_tuple('{"a": 1}', 'a')`, Want: "1"},
	Args:    function.Args(function.Any, function.Any, function.Repeated(function.Any)),
	Rewrite: func(b *function.Binding) (plan.Unnest, error) {
		for _, arg := range b.Args {
			if arg.Type().Kind != types.KindString {
				return plan.Unnest{}, b.Mismatch(errNotStrings, "funcName", types.Quote(b.Name))
			}
		}
		list, err := b.Call(tupleRow.Name, b.Args...)
		return plan.Unnest{List: list, Inline: true}, err
	},
}

// tupleRow makes the row of json_tuple, as an array of one struct.
var tupleRow = function.Scalar{
	Name: "json_tuple_row", Internal: true, Args: function.Args(function.Repeated(function.Any)), Null: function.NotNull,
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		fields := make([]types.Field, len(b.Args)-1)
		for i := range fields {
			fields[i] = assemble.Field("c"+strconv.Itoa(i), types.String)
		}
		return types.Array(types.Struct(fields...), false), nil
	},
	Kernel: function.Implementation{New: newTupleKernel},
}

func newTupleKernel(call *plan.Call) (function.Kernel, error) {
	extractor, lists := json.NewExtractor(), assemble.New(call.Result)
	rows := lists.Children[0]
	var named []*assemble.Column
	readers, names := make([]function.Reader[string], len(call.Args)-1), make([]function.Column[string], len(call.Args)-1)
	return func(out *vector.Vector, in *vector.Batch) error {
		lists.Reset()
		lists.Reserve(in.Len)
		for f := range names {
			names[f] = readers[f].Read(in.Columns[1+f])
		}
		for row := range in.Len {
			wanted := func(name []byte) bool {
				named = named[:0]
				for f := range names {
					if names[f].At(row) == string(name) && !in.Columns[1+f].IsNull(row) {
						named = append(named, rows.Children[f])
					}
				}
				return len(named) > 0
			}
			set := func(value []byte) {
				for _, column := range named {
					column.SetText(row, value)
				}
			}
			lists.Open(row)
			rows.Open(lists.Push())
			if v, i := in.Columns[0].Locate(row); !v.IsNull(i) && !extractor.Members(v.String(i), wanted, set) {
				rows.Open(row)
			}
		}
		out.Alias(lists.Finish(in.Len, nil))
		return nil
	}, nil
}
