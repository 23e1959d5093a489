// Package numberformat reads and prints decimals in formats such as $9,999.00.
package numberformat

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(toNumber("to_number", "fails", function.Raise), toNumber("try_to_number", "gives NULL", function.Try), toChar, printNumber)
}

var (
	errMismatch = sqlerr.Define("INVALID_FORMAT.MISMATCH_INPUT", "42601", sqlerr.IllegalArgument,
		"The format is invalid: <format>. The input <inputType> <input> does not match the format.")
	errRange = sqlerr.Define("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003", sqlerr.Arithmetic,
		"<value> cannot be represented as Decimal(<precision>, <scale>).")
	errBinaryFormat = sqlerr.Define("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "22023", sqlerr.Analysis,
		"The value of <parameter> in <functionName> is invalid: expects 'base64', 'hex' or 'utf-8', but got <invalidFormat>.")
	errNullFormat = sqlerr.Define("INVALID_PARAMETER_VALUE.NULL", "22023", sqlerr.Analysis,
		"The value of <parameter> in <functionName> is invalid: it cannot be NULL.")
)

// formatOf compiles a call's second argument. It returns nil if that is NULL.
func formatOf(args []plan.Expr) (*format, error) {
	if text, ok := function.Literal[string](args, 1); ok {
		return compile(text)
	}
	return nil, nil
}

func toNumber(name, otherwise string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name: name,
		Doc: "Reads a decimal in a format made of 0 and 9 (digits), . or D, a comma or G, $, and the signs S, MI and PR. " +
			"Text that does not match " + otherwise + ".",
		Example: function.Example{SQL: name + "('$1,250.5', '$9,999.99')", Want: "1250.50"},
		Args:    function.Args(types.String, function.Foldable(types.String)),
		Failure: failure,
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			f, err := formatOf(b.Args)
			if f == nil {
				return types.Decimal(10, 0), err
			}
			return f.result()
		},
		Null:   func(b *function.Binding) bool { return failure == function.Try || function.NullIfArgument(b) },
		Kernel: function.Implementation{Traits: plan.Strict | plan.Fallible, New: readKernel},
	}
}

func readKernel(call *plan.Call) (function.Kernel, error) {
	f, err := formatOf(call.Args)
	if err != nil {
		return nil, err
	}
	r := &reader{format: f}
	return function.UnaryFallible(func(text string) (types.Int128, error) {
		switch x, ok := r.parse(text); {
		case ok && decimal.Fits(x, f.precision):
			return x, nil
		case ok: // even in try_to_number
			return x, errRange.New("value", string(decimal.Append(nil, x, f.scale)),
				"precision", strconv.Itoa(f.precision), "scale", strconv.Itoa(f.scale), "config", sqlerr.ANSIConfig)
		case call.Mode != plan.ANSI:
			return x, function.ErrNull
		}
		return types.Int128{}, errMismatch.New("inputType", `"STRING"`, "input", strings.Clone(text), "format", f.text)
	}).For(call.Result, plan.ANSI)
}

var toChar = function.Scalar{
	Name:    "to_char",
	Aliases: []string{"to_varchar"},
	Doc: "Prints a number in a format like those of to_number, a date or a timestamp with a datetime pattern, " +
		"or a binary value as 'base64', 'hex' or 'utf-8'.",
	Example: function.Example{SQL: "to_char(1250.5, '$9,999.00')", Want: "$1,250.50"},
	Args:    function.Args(function.Any, function.Any),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		t := b.Args[0].Type()
		switch {
		case t.InMicros().IsDated() || t.Kind == types.KindTime:
			b.Rename(b.Format("date_format"))
			return b.Call("date_format", b.Args...)
		case t.Kind == types.KindBinary:
			return printBinary(b)
		case t.IsNumeric():
			b.Args[0] = coerce.To(b.Settings, b.Args[0], coerce.AsDecimal(t))
		}
		b.Rename(b.Format("to_char"))
		return b.Call("print number", b.Args...)
	},
}

func printBinary(b *function.Binding) (plan.Expr, error) {
	value, constant, err := b.Constant(1)
	if err != nil {
		return nil, err
	}
	if t := b.Args[1].Type(); !constant || t.Kind != types.KindString {
		return nil, function.ErrNotConstant.New("funcName", types.Quote(b.Name), "paramName", "`format`", "paramType", types.QuoteType(t))
	}
	text, ok := value.(string)
	if !ok {
		return nil, errNullFormat.New("functionName", types.Quote(b.Name), "parameter", "`format`")
	}
	// Spark names the column after the function that does the work, unless an alias was called.
	shown := func(name string) string { return strings.Replace(b.Name, "to_char", name, 1) }
	switch name := strings.ToLower(strings.TrimSpace(text)); name {
	case "utf-8":
		b.Rename(b.Format(shown("decode")))
		return b.Call("decode", b.Args[0], &plan.Literal{Value: name, Result: types.String})
	case "hex", "base64":
		b.Rename(shown(name) + "(" + b.Labels[0] + ")")
		return b.Call(name, b.Args[0])
	}
	return nil, errBinaryFormat.New("functionName", types.Quote(b.Name), "parameter", "`format`", "invalidFormat", "'"+text+"'")
}

var printNumber = function.Scalar{
	Name:     "print number",
	Internal: true,
	Args:     function.Args(function.AnyDecimal, function.Foldable(types.String)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		_, err := formatOf(b.Args)
		return types.String, err
	},
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		f, err := formatOf(call.Args)
		p := &printer{format: f, inputScale: call.Args[0].Type().Scale}
		return function.UnaryAppend(p.print), err
	}),
}
