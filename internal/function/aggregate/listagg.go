package aggregate

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// listAgg's bound arguments are the text and the delimiter, and then for each
// key of WITHIN GROUP: the key, whether it descends, and whether nulls come first.
var listAgg = function.Aggregate{
	Name:           "listagg",
	Aliases:        []string{"string_agg"},
	Doc:            "Joins the strings or binaries that are not NULL, with an optional delimiter, in the order of WITHIN GROUP.",
	Example:        function.Example{SQL: "listagg(x, '-') WITHIN GROUP (ORDER BY x) FROM VALUES ('b'), (NULL), ('a') t(x)", Want: "a-b"},
	Args:           function.Args(function.OneOf(types.String, types.Binary), function.Optional(function.Any)),
	ResultOf:       bindListAgg,
	Traits:         plan.OrderSensitive,
	WithinGroup:    true,
	WholePartition: func(b *function.Binding) bool { return len(b.Order) > 0 },
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		args := []int{0}
		for i := 2; i < len(call.Args); i += 3 {
			args = append(args, i)
		}
		j := &joiner{orderedRows: newOrderedRows(call, args...), result: call.Result}
		for i, at := range args[1:] {
			j.keys[i].descending, _ = function.Literal[bool](call.Args, at+1)
			j.keys[i].nullsFirst, _ = function.Literal[bool](call.Args, at+2)
		}
		j.delimiter, _ = function.Literal[string](call.Args, 1)
		return j, nil
	},
}

func bindListAgg(b *function.Binding) (*types.Type, error) {
	withDefault(b, 2, types.Null, nil, "NULL")
	var order, keys []string
	for _, key := range b.Order {
		order, keys = append(order, key.Label+key.Direction), append(keys, `"`+key.Label+`"`)
	}
	if len(order) > 0 {
		b.Rename(b.Format("listagg") + withinGroupLabel(strings.Join(order, ", "), false))
	}
	t := b.Args[0].Type()
	if b.Args[1].Type().Kind != types.KindNull {
		if err := b.Coerce(1, function.OneOf(types.String, types.Binary)); err != nil {
			return nil, err
		}
	}
	if _, err := Constant(b, 1, "delimiter"); err != nil {
		return nil, err
	}
	if kind := b.Args[1].Type().Kind; kind != types.KindNull && kind != t.Kind {
		return nil, b.DifferentTypes(b.Args)
	}
	for _, key := range b.Order {
		if b.Distinct && (len(b.Order) > 1 || !plan.SameExpr(key.Expr, b.Args[0])) {
			return nil, errOrderMismatch.New("funcName", types.Quote(b.Name), "funcArg", `"`+b.Labels[0]+`"`, "orderingExpr", strings.Join(keys, ", "))
		}
		b.Args = append(b.Args, key.Expr, plan.Bool(key.Descending), plan.Bool(key.NullsFirst))
	}
	return t, nil
}

type joiner struct {
	*orderedRows
	result    *types.Type
	delimiter string
	text      []byte
}

func (j *joiner) Result(from, n int, out *vector.Vector) error {
	out.Reset(j.result, n)
	texts := j.columns[0].sorted()
	stored := vector.Values[vector.View](texts)
	var views [64]vector.View
	for i := range n {
		rows := j.arrange(j.columns[0].entries(from + i))
		if len(rows) == 0 {
			out.SetNull(i)
			continue
		}
		j.text = j.text[:0]
		// The views are fetched ahead, so that their cache misses overlap.
		for some := range slices.Chunk(rows, len(views)) {
			for k, row := range some {
				views[k] = stored[row]
			}
			for k := range some {
				j.text = append(append(j.text, j.delimiter...), views[k].Bytes(texts.Buffers)...)
			}
		}
		out.SetBytes(i, j.text[len(j.delimiter):])
	}
	return nil
}
