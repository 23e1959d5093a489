package coerce

import (
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Cast returns a cast that is known to be allowed.
func Cast(input plan.Expr, to *types.Type, mode plan.FailureMode, settings *conf.Settings, span sqlerr.Span) *plan.Cast {
	from := input.Type()
	c := &plan.Cast{Input: input, To: to, Mode: mode, Settings: settings, Span: span}
	if mode == plan.Try {
		c.Null = input.Nullable() || !IsUpcast(from, to) && (from.Kind != types.KindString || to.Kind != types.KindBinary)
	} else {
		c.Null = input.Nullable() || forcesNullable(from, to)
	}
	c.Null = c.Null || from.Kind == types.KindVariant && to.Kind != types.KindVariant
	c.CanFail = canFail(from, to, RunMode(c))
	return c
}

// RunMode is the cast's mode, but for a TRY_CAST that has promised no nulls.
func RunMode(c *plan.Cast) plan.FailureMode {
	if c.Mode == plan.Try && !c.Null {
		return plan.ANSI
	}
	return c.Mode
}

func isExact(t *types.Type) bool { return t.IsIntegral() || t.Kind == types.KindDecimal }

// everyPart reports whether two nested types of one kind have parts that pair
// up, and match holds for each pair.
func everyPart(from, to *types.Type, match func(from, to types.Field) bool) bool {
	sources, targets := from.Parts(), to.Parts()
	if len(sources) != len(targets) {
		return false
	}
	for i, source := range sources {
		if !match(source, targets[i]) {
			return false
		}
	}
	return true
}

// CanCast reports whether a cast may be written in a mode.
func CanCast(from, to *types.Type, mode plan.FailureMode) bool {
	legacy := mode == plan.Legacy
	switch {
	case from.IsSpatial():
		return castsSpatial(from, to)
	case from.Kind == types.KindNull || to.Kind == types.KindString:
		return true
	case to.IsSpatial():
		return false
	case from.Kind == to.Kind && from.IsNested():
		if mode == plan.Try {
			mode = plan.Legacy
		}
		return everyPart(from, to, func(from, to types.Field) bool {
			nullable := from.Nullable || mode == plan.Legacy && forcesNullable(from.Type, to.Type)
			return CanCast(from.Type, to.Type, mode) && (to.Nullable || !nullable)
		})
	case from.Kind == to.Kind:
		return true
	case from.Kind == types.KindVariant:
		return FitsVariant(to, true)
	case to.Kind == types.KindVariant:
		return FitsVariant(from, false)
	case from.Kind == types.KindString:
		return to.Kind != types.KindNull && !to.IsNested()
	case from.IsNanos() || to.IsNanos():
		return from.InMicros().IsDated() && to.InMicros().IsDated()
	case from.IsNumeric():
		return to.IsNumeric() || to.Kind == types.KindBoolean || to.Kind == types.KindTimestamp ||
			isExact(from) && to.IsANSIInterval() || legacy && from.IsIntegral() && to.Kind == types.KindBinary
	case from.Kind == types.KindBoolean:
		return to.IsNumeric() || legacy && to.Kind == types.KindTimestamp
	case from.Kind == types.KindTime || from.IsANSIInterval():
		return isExact(to)
	case from.Kind == types.KindDate:
		return to.IsDated() || legacy && (to.IsNumeric() || to.Kind == types.KindBoolean)
	case from.Kind == types.KindTimestamp:
		return to.IsDated() || to.IsNumeric() || legacy && to.Kind == types.KindBoolean
	}
	return from.IsDated() && to.IsDated()
}

// castsSpatial allows a value to forget its type's reference system, or a
// GEOGRAPHY to become a GEOMETRY in the same one.
func castsSpatial(from, to *types.Type) bool {
	if from.Kind == to.Kind {
		return from.SRID == to.SRID || to.SRID == types.AnySRID
	}
	return to.Kind == types.KindGeometry && from.SRID == to.SRID
}

// forcesNullable reports whether Spark calls the result nullable, whatever the input.
func forcesNullable(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindVariant:
		return to.Kind != types.KindVariant
	case from.Kind == types.KindNull || to.Kind == types.KindString || types.Equal(from, to):
		return false
	case from.Kind == types.KindString:
		return to.Kind != types.KindBinary
	case from.IsNanos() || to.IsNanos():
		return false
	case to.Kind == types.KindDate:
		return from.Kind != types.KindTimestamp
	case from.Kind == types.KindDate:
		return to.Kind != types.KindTimestamp
	case to.Kind == types.KindDecimal:
		return !fitsDecimal(from, to)
	case to.IsIntegral():
		return from.IsNumeric() && !from.IsIntegral() ||
			from.Kind == types.KindTimestamp && to.Kind < types.KindLong ||
			from.Kind == types.KindTime && to.Kind < types.KindInt
	}
	return from.IsFloating() && to.Kind == types.KindTimestamp
}

// wholeDigits returns the digits that Spark allows before the point of a boolean,
// integer or decimal, and more than any decimal has for another type.
func wholeDigits(t *types.Type) int {
	switch {
	case t.Kind == types.KindDecimal:
		return t.Precision - t.Scale
	case t.Kind == types.KindBoolean || t.IsIntegral():
		return [...]int{types.KindBoolean: 1, types.KindByte: 3, types.KindShort: 5, types.KindInt: 10, types.KindLong: 20}[t.Kind]
	}
	return types.MaxPrecision + 1
}

// holds reports whether the exact type to has all the digits of from.
func holds(from, to *types.Type) bool {
	return wholeDigits(to) >= wholeDigits(from) && to.Scale >= from.Scale
}

// fitsDecimal reports whether every value of from fits, even after rounding up.
func fitsDecimal(from, to *types.Type) bool {
	return holds(from, to) || wholeDigits(to) > wholeDigits(from)
}

// IsUpcast reports whether Spark considers that a cast loses nothing.
func IsUpcast(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull || types.Equal(from, to):
		return true
	case from.IsNested():
		return from.Kind == to.Kind && everyPart(from, to, func(from, to types.Field) bool {
			return IsUpcast(from.Type, to.Type) && (to.Nullable || !from.Nullable)
		})
	case to.Kind == types.KindString:
		return true
	case to.Kind == types.KindDecimal:
		return isExact(from) && holds(from, to)
	case from.Kind == types.KindDecimal:
		return to.IsIntegral() && from.Scale == 0 && wholeDigits(from) < min(wholeDigits(to), 19)
	case from.IsNumeric() && to.IsNumeric():
		return from.Kind < to.Kind
	case from.InMicros().IsDated() && to.InMicros().IsDated():
		return to.Kind != types.KindDate && from.Precision <= to.Precision
	case from.IsANSIInterval():
		return from.Kind == to.Kind
	}
	return from.Kind == types.KindTimestamp && to.Kind == types.KindLong ||
		from.Kind == types.KindLong && to.Kind == types.KindTimestamp
}

// RaisesInLegacy reports whether a failed cast is an error even with ANSI off.
func RaisesInLegacy(from, to *types.Type) bool {
	return from.Kind == types.KindVariant || to.IsANSIInterval() || from.IsANSIInterval() || from.InMicros().IsDated() && to.InMicros().IsDated()
}

// canFail reports whether some value makes an allowed cast raise an error.
func canFail(from, to *types.Type, mode plan.FailureMode) bool {
	switch from, to = from.InMicros(), to.InMicros(); {
	case mode == plan.Try || from.Kind == types.KindNull || to.Kind == types.KindString:
		return false
	case from.Kind == types.KindVariant || to.Kind == types.KindVariant:
		return from.Kind == types.KindVariant && to.Kind != from.Kind
	case from.IsNested():
		return !everyPart(from, to, func(from, to types.Field) bool { return !canFail(from.Type, to.Type, mode) })
	case mode == plan.Legacy && !RaisesInLegacy(from, to):
		return false
	case to.Kind == types.KindDecimal:
		return !fitsDecimal(from, to)
	case from.Kind == to.Kind:
		return false
	case from.Kind == types.KindString:
		return to.Kind != types.KindBinary && to.Kind != types.KindCalendarInterval
	case to.IsIntegral():
		return from.Kind != types.KindBoolean && !IsUpcast(from, to)
	case to.Kind == types.KindTimestamp || to.Kind == types.KindTimestampNTZ:
		return from.IsFloating() || from.IsDated()
	}
	return to.IsANSIInterval()
}

// FitsVariant reports whether a variant has values of type t. Structs and maps
// count only if objects is set.
func FitsVariant(t *types.Type, objects bool) bool {
	return !t.Contains(func(t *types.Type) bool {
		switch t.Kind {
		case types.KindBoolean, types.KindString, types.KindBinary, types.KindVariant, types.KindArray:
			return false
		case types.KindStruct:
			return !objects
		case types.KindMap:
			return !objects || t.Key.Kind != types.KindString
		}
		return !t.IsNumeric() && !t.IsDated()
	})
}
