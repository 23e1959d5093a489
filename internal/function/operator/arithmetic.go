package operator

import (
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/temporal"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// operation is an arithmetic operator.
type operation uint8

const (
	add operation = iota
	subtract
	multiply
	divide
	wholeDivide
	remainder
	positiveRemainder
)

func (op operation) String() string { return [...]string{"+", "-", "*", "/", "div", "%", "pmod"}[op] }

func (op operation) tryName() string {
	return [...]string{"try_add", "try_subtract", "try_multiply", "try_divide", "try_divide", "try_mod", "try_mod"}[op]
}

func arithmetic() []function.Scalar {
	operator := func(op operation, doc, sql, want string) function.Scalar {
		f := function.Scalar{Name: op.String(), Doc: doc, Example: example(sql, want), Args: anyArgs(2),
			Rewrite: op.bind, Kernel: function.Implementation{New: op.kernel}}
		if op != positiveRemainder {
			f.Label = function.Infix(f.Name)
		}
		return f
	}
	try := func(op operation, sql string) function.Scalar {
		return function.Scalar{Name: op.tryName(), Doc: "Returns a " + op.String() + " b, or NULL if that fails.",
			Example: example(sql, "NULL"), Args: anyArgs(2), Failure: function.Try, Rewrite: op.bind}
	}
	return []function.Scalar{
		operator(add, "Adds numbers or intervals, or an interval to a date or time.", "1 + 2", "3"),
		operator(subtract, "Subtracts numbers, intervals, dates or times.", "1 - 2", "-1"),
		operator(multiply, "Multiplies a number or an interval by a number.", "1.5 * 3", "4.5"),
		operator(divide, "Divides, giving a DOUBLE unless the operands are decimals or an interval.", "3 / 2", "1.5"),
		operator(wholeDivide, "Divides, and drops the fraction.", "7 div 2", "3"),
		operator(remainder, "Returns the remainder, with the dividend's sign.", "-7 % 3", "-1"),
		operator(positiveRemainder, "Returns the remainder, plus the divisor if it is negative.", "pmod(-7, 3)", "2"),
		{Name: "mod", Doc: "Returns a % b.", Example: example("mod(7, 3)", "1"), Args: anyArgs(2), Rewrite: remainder.bind},
		try(add, "try_add(2147483647, 1)"),
		try(subtract, "try_subtract(-2147483648, 1)"),
		try(multiply, "try_multiply(2147483647, 2)"),
		try(divide, "try_divide(1, 0)"),
		try(remainder, "try_mod(1, 0)"),
	}
}

const numberOrInterval = `("NUMERIC" or "INTERVAL DAY TO SECOND" or "INTERVAL YEAR TO MONTH" or "INTERVAL")`

func (op operation) domain() domain {
	switch op {
	case add, subtract:
		return domain{numberOrInterval, (*types.Type).IsNumeric, types.Double}
	case divide:
		return domain{`("DOUBLE" or "DECIMAL")`, (*types.Type).IsNumeric, types.Double}
	case wholeDivide:
		return domain{`("BIGINT" or "DECIMAL" or "INTERVAL YEAR TO MONTH" or "INTERVAL DAY TO SECOND")`,
			func(t *types.Type) bool { return t.IsNumeric() && !t.IsFloating() }, types.Long}
	}
	return domain{`"NUMERIC"`, (*types.Type).IsNumeric, types.Double}
}

func (op operation) bind(b *function.Binding) (plan.Expr, error) {
	if slices.ContainsFunc(b.Args, func(arg plan.Expr) bool { return !arg.Type().IsNumeric() }) {
		b.CatchArguments()
	}
	if op < remainder {
		if e, handled, err := temporal.BindOperator(b); handled || err != nil {
			return e, err
		}
	}
	written := slices.Clone(b.Args)
	if err := op.coerceOperands(b); err != nil {
		return nil, err
	}
	for i, arg := range written {
		if b.Mode == plan.Try && arg.Type().Kind == types.KindString {
			b.Args[i] = &plan.Cast{Input: arg, To: b.Args[i].Type(), Null: true, Mode: plan.Try, Settings: b.Settings}
		}
	}
	call := &plan.Call{Name: op.String(), Args: b.Args, Result: b.Args[0].Type(), Traits: plan.Strict,
		Null: function.NullIfArgument(b) || b.Mode == plan.Try || op >= divide, Mode: b.Mode, Settings: b.Settings, Span: b.Span}
	overflows := call.Result.IsIntegral() && op < remainder
	if call.Result.Kind == types.KindDecimal {
		precision, scale := op.exactDecimal(b.Args[0].Type(), b.Args[1].Type())
		call.Result, call.Null = decimal.Adjusted(precision, scale), call.Null || b.Mode != plan.ANSI
		if b.Settings.KeepDecimalScale {
			call.Result = op.keepingScale(precision, scale)
		}
		overflows = precision > types.MaxPrecision || op == positiveRemainder
	}
	if op == wholeDivide {
		call.Result = types.Long
	}
	if op >= divide {
		call.Traits |= plan.DivisorFirst
	}
	if b.Mode == plan.ANSI && (overflows || op >= divide && !isNonZero(written[1])) {
		call.Traits |= plan.Fallible
	}
	return call, nil
}

func (op operation) coerceOperands(b *function.Binding) error {
	left, right := b.Args[0].Type(), b.Args[1].Type()
	switch {
	case op == divide && left.Kind == types.KindNull && right.IsNumeric():
		b.Args = coerce.AllTo(b.Settings, b.Args, types.Double)
	case op == wholeDivide && left.Kind != types.KindDecimal && right.Kind != types.KindDecimal:
		for i, arg := range b.Args {
			if arg.Type().IsIntegral() {
				b.Args[i] = coerce.To(b.Settings, arg, types.Long)
			}
		}
	case op == divide && left.IsNumeric() && right.IsNumeric() && left.Kind != types.KindDecimal && right.Kind != types.KindDecimal:
		// Straight to DOUBLE: a common type on the way could round.
		b.Args = coerce.AllTo(b.Settings, b.Args, types.Double)
	}
	if err := op.domain().operands(b); err != nil {
		return err
	}
	if op == divide && b.Args[0].Type().Kind != types.KindDecimal {
		b.Args = coerce.AllTo(b.Settings, b.Args, types.Double)
	}
	return nil
}

func isNonZero(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Value != nil && literal.Result.IsNumeric() && !reflect.ValueOf(literal.Value).IsZero()
}

// exactDecimal returns the digits of a decimal result, before they are cut to 38.
func (op operation) exactDecimal(a, b *types.Type) (precision, scale int) {
	aWhole, bWhole, scale := a.Precision-a.Scale, b.Precision-b.Scale, max(a.Scale, b.Scale)
	switch op {
	case add, subtract:
		return max(aWhole, bWhole) + scale + 1, scale
	case multiply:
		return a.Precision + b.Precision + 1, a.Scale + b.Scale
	case divide:
		scale = max(6, a.Scale+b.Precision+1)
		return aWhole + b.Scale + scale, scale
	case wholeDivide:
		return max(1, aWhole+b.Scale), 0
	}
	return min(aWhole, bWhole) + scale, scale
}

// keepingScale cuts a decimal result to 38 digits at the cost of its whole part,
// or for a quotient, of both parts.
func (op operation) keepingScale(precision, scale int) *types.Type {
	if op != divide {
		return decimal.Bounded(precision, scale)
	}
	whole, scale := min(precision-scale, types.MaxPrecision), min(scale, types.MaxPrecision)
	if excess := whole + scale - types.MaxPrecision; excess > 0 {
		return types.Decimal(types.MaxPrecision, scale-excess/2-1)
	}
	return types.Decimal(whole+scale, scale)
}

func (op operation) kernel(call *plan.Call) (function.Kernel, error) {
	switch call.Args[0].Type().Kind {
	case types.KindByte:
		return integerKernel[int8](op, call)
	case types.KindShort:
		return integerKernel[int16](op, call)
	case types.KindInt:
		return integerKernel[int32](op, call)
	case types.KindLong:
		return integerKernel[int64](op, call)
	case types.KindFloat:
		return floatKernel[float32](op, call)
	case types.KindDouble:
		return floatKernel[float64](op, call)
	}
	return decimalKernel(op, call)
}

// withFastPath runs fast on every row, null or not. Only if it doubts a result
// does careful redo the batch, a row at a time.
func withFastPath(call *plan.Call, careful function.Implementation, fast func(out, a, b *vector.Vector) bool) (function.Kernel, error) {
	return function.WithFastPath(careful, func(out *vector.Vector, in *vector.Batch) bool {
		return fast(out, in.Columns[0], in.Columns[1])
	}).New(call)
}

// stored returns the values of a flat vector, or the one of a constant.
func stored[T any](v *vector.Vector) []T {
	if v.Shape == vector.Const {
		return vector.Values[T](v)[:1]
	}
	return vector.Values[T](v)[:v.Len]
}

func column[T any](v *vector.Vector) function.Column[T] {
	var r function.Reader[T]
	return r.Read(v)
}
