package conversion

import (
	"errors"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The resolver makes the calls of these functions itself, with their types.

var errOverflow = sqlerr.Define("CAST_OVERFLOW_IN_TABLE_INSERT", "22003", sqlerr.Arithmetic,
	"A value of the type <sourceType> is too large for the <targetType> column <columnName>. Use `try_cast` to store NULL instead.")

func castKernel(call *plan.Call, to *types.Type) (function.Kernel, error) {
	// Not a literal, of which a cast reads words such as 'today'.
	input := &plan.Column{Field: types.Field{Type: call.Args[0].Type(), Nullable: true}}
	return cast.Kernel(coerce.Cast(input, to, call.Mode, call.Settings, call.Span))
}

var storeCast = function.Scalar{
	Name: "store_cast", Internal: true,
	Doc: "Casts a value for the column that the second argument names, where an overflow is an error of its own.",
	Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
		column, _ := function.Literal[string](call.Args, 1)
		convert, err := castKernel(call, call.Result)
		return func(out *vector.Vector, in *vector.Batch) error {
			err := convert(out, in)
			if e, ok := errors.AsType[*sqlerr.Error](err); ok && (e.Name == "CAST_OVERFLOW" || strings.HasPrefix(e.Name, "NUMERIC_VALUE_OUT_OF_RANGE")) {
				return errOverflow.New("sourceType", types.QuoteType(call.Args[0].Type()), "targetType", types.QuoteType(call.Result), "columnName", column)
			}
			return err
		}, err
	}},
}

var fitLengths = function.Scalar{
	Name: "fit_lengths", Internal: true,
	Doc: "Pads the strings in a value to the CHAR lengths of a type, given as JSON. In ANSI mode it refuses those that are too long.",
	Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
		text, _ := function.Literal[string](call.Args, 1)
		declared, err := types.ParseJSON(text)
		if err != nil {
			return nil, err
		}
		convert, err := castKernel(call, declared)
		return func(out *vector.Vector, in *vector.Batch) error {
			err := convert(out, in)
			retype(out, call.Result)
			return err
		}, err
	}},
}

// retype labels a cast's result, and the children that the cast made for it.
func retype(v *vector.Vector, t *types.Type) {
	if v.Type = t; t.IsNested() {
		for i, part := range t.Parts()[:min(len(t.Parts()), len(v.Children))] {
			retype(v.Children[i], part.Type)
		}
	}
}

var reorderFields = function.Scalar{
	Name: "reorder_fields", Internal: true,
	Doc: "Puts the fields of the structs in a value in the order that the result's type has them.",
	Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
		reorder := reordering(call.Args[0].Type(), call.Result)
		return func(out *vector.Vector, in *vector.Batch) error {
			reorder(out, in.Columns[0])
			return nil
		}, nil
	}},
}

func reordering(from, to *types.Type) func(out, in *vector.Vector) {
	if !from.IsNested() {
		return (*vector.Vector).Alias
	}
	sources, targets := from.Parts(), to.Parts()
	order, steps := make([]int, len(targets)), make([]func(out, in *vector.Vector), len(targets))
	children := make([]*vector.Vector, len(targets))
	for i, target := range targets {
		if order[i] = i; from.Kind == types.KindStruct {
			order[i] = slices.IndexFunc(sources, func(f types.Field) bool { return f.Name == target.Name })
		}
		steps[i], children[i] = reordering(sources[order[i]].Type, target.Type), new(vector.Vector)
	}
	return func(out, in *vector.Vector) {
		for i, step := range steps {
			step(children[i], in.Children[order[i]])
		}
		out.Alias(in)
		out.Type, out.Children, out.ID = to, children, 0
	}
}
