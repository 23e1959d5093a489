// Package coerce holds Spark's rules for which casts are allowed and which it adds
// unasked, in ANSI mode and in legacy mode.
//
// It decides on types alone, and touches no column: its results are types, or
// expressions with each cast written out. Package cast runs those.
package coerce

import (
	"slices"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Expected is a type, or a family of them, that a function's parameter takes.
type Expected struct {
	Name    string                 // as errors print it
	Accepts func(*types.Type) bool // with no cast
	Default *types.Type            // what another type is cast to; nil if none is
}

// Exactly expects one type. STRING stands for a string of any collation.
func Exactly(t *types.Type) Expected {
	return Expected{Name: t.SQL(), Default: t, Accepts: func(from *types.Type) bool {
		if t.Kind == types.KindString || t.Kind == types.KindYearMonthInterval || t.Kind == types.KindDayTimeInterval {
			return from.Kind == t.Kind
		}
		return types.EqualIgnoringNulls(from, t)
	}}
}

// Family expects any type of the given kinds.
func Family(name string, fallback *types.Type, kinds ...types.Kind) Expected {
	return Expected{Name: name, Default: fallback, Accepts: func(t *types.Type) bool { return slices.Contains(kinds, t.Kind) }}
}

// The families that have coercions of their own.
var (
	Numeric  = Expected{Name: "NUMERIC", Accepts: (*types.Type).IsNumeric, Default: types.Double}
	Integral = Expected{Name: "INTEGRAL", Accepts: (*types.Type).IsIntegral, Default: types.Int}
	Decimal  = Family("DECIMAL", types.Decimal(38, 18), types.KindDecimal)
)

// Implicit returns the type that a value of type from is given to meet the
// first of expected that it can.
func Implicit(settings *conf.Settings, from *types.Type, expected ...Expected) (*types.Type, bool) {
	if slices.ContainsFunc(expected, func(e Expected) bool { return e.Accepts(from) }) {
		return from, true
	}
	for _, e := range expected {
		switch {
		case e.Default == nil:
		case from.Kind == types.KindNull:
			return e.Default, true
		case e.Name == Integral.Name:
		case e.Name == Decimal.Name && from.IsNumeric() && !settings.ANSI:
			return AsDecimal(from), true
		case converts(settings, from, e.Default) && !e.Default.Contains(isNull):
			return e.Default, true
		}
	}
	return nil, false
}

func converts(settings *conf.Settings, from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull, types.EqualIgnoringNulls(from, to):
		return true
	case from.IsNumeric() && to.IsNumeric(), from.IsDated() && to.IsDated(), from.IsNanos() && to.Kind == types.KindDate:
		return true
	case to.Kind == types.KindString:
		return isAtomic(from)
	case from.Kind == types.KindString && settings.ANSI:
		return isAtomic(to)
	case from.Kind == types.KindString:
		return to.IsNumeric() || to.IsDated() || to.Kind == types.KindTime || to.Kind == types.KindBinary
	case from.Kind != to.Kind:
		return false
	case from.Kind == types.KindArray:
		return converts(settings, from.Elem, to.Elem)
	case from.Kind == types.KindMap:
		return converts(settings, from.Key, to.Key) && converts(settings, from.Elem, to.Elem)
	}
	return false
}

func isNull(t *types.Type) bool { return t.Kind == types.KindNull }

func isAtomic(t *types.Type) bool {
	return !t.IsNested() && t.Kind != types.KindNull && t.Kind != types.KindCalendarInterval
}

// Mode returns the failure mode that settings ask for.
func Mode(settings *conf.Settings) plan.FailureMode {
	if settings.ANSI {
		return plan.ANSI
	}
	return plan.Legacy
}

// To returns e implicitly cast to t, or e itself if it has that type.
func To(settings *conf.Settings, e plan.Expr, t *types.Type) plan.Expr {
	from := e.Type()
	if types.Equal(from, t) {
		return e
	}
	if literal, ok := e.(*plan.Literal); ok && literal.Value == nil {
		return plan.Null(t)
	}
	if literal, ok := e.(*plan.Literal); ok && from.Kind == types.KindString && t.IsDated() {
		if value, ok := datetime.Special(literal.Value.(string), t, datetime.ZoneOf(settings.TimeZone), time.Now()); ok {
			return &plan.Cast{Input: &plan.Literal{Value: value, Result: t}, To: t, Null: true, Settings: settings}
		}
	}
	return Cast(e, t, Mode(settings), settings, sqlerr.Span{})
}
