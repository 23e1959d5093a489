package operator

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errSmallOverflow = sqlerr.Define("BINARY_ARITHMETIC_OVERFLOW", "22003", sqlerr.Arithmetic,
		"<value1> <symbol> <value2> caused overflow. Use <functionName> to get NULL instead.")
	errRemainderByZero = sqlerr.Define("REMAINDER_BY_ZERO", "22012", sqlerr.Arithmetic,
		"Remainder by zero. Use `try_mod`, or set <config> to \"false\", to get NULL instead.")
)

// byZero is the failure of a division. Like the others here, it builds no
// error that its mode would turn into a null.
func (op operation) byZero(mode plan.FailureMode) error {
	switch {
	case mode != plan.ANSI:
		return function.ErrNull
	case op >= remainder:
		return errRemainderByZero.New("config", sqlerr.ANSIConfig)
	}
	return function.DivideByZero()
}

// overflow is the failure of integer arithmetic, which in legacy mode wraps around.
func (op operation) overflow(call *plan.Call, x, y int64) error {
	message := overflowMessage(call.Result)
	switch {
	case call.Mode == plan.Legacy:
		return nil
	case call.Mode == plan.Try:
		return function.ErrNull
	case call.Result.Kind < types.KindInt:
		return errSmallOverflow.New("value1", fmt.Sprint(x, "S"), "symbol", op.String(), "value2", fmt.Sprint(y, "S"),
			"functionName", types.Quote(op.tryName()))
	case op == wholeDivide:
		message = "Overflow in integral divide"
	}
	return function.Overflow(message, op.tryName())
}

func overflowMessage(t *types.Type) string {
	return [...]string{"byte", "short", "integer", "long"}[t.Kind-types.KindByte] + " overflow"
}

// decimalOverflow is the failure of x op y to fit its type.
func (op operation) decimalOverflow(call *plan.Call, x, y types.Int128) error {
	if call.Mode != plan.ANSI {
		return function.ErrNull
	}
	aScale, bScale := call.Args[0].Type().Scale, call.Args[1].Type().Scale
	a, _ := new(big.Rat).SetString(string(decimal.Append(nil, x, aScale)))
	b, _ := new(big.Rat).SetString(string(decimal.Append(nil, y, bScale)))
	scale := max(aScale, bScale)
	switch op {
	case add:
		a.Add(a, b)
	case subtract:
		a.Sub(a, b)
	case multiply:
		a, scale = a.Mul(a, b), aScale+bScale
	case divide, wholeDivide:
		a, scale = a.Quo(a, b), call.Result.Scale
	default:
		a.SetString(string(decimal.Append(nil, decimal.Remainder(x, aScale, y, bScale), scale)))
		a.Add(a, b)
	}
	return function.OutOfRange(a.FloatString(scale), types.Decimal(cmp.Or(call.Result.Precision, types.MaxPrecision), call.Result.Scale))
}
