package coerce

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Wider returns the type that the branches of a union, a CASE or a list share.
func Wider(settings *conf.Settings, all ...*types.Type) (*types.Type, bool) {
	if !settings.ANSI {
		// Promotion to string is not associative, so strings go first.
		all = slices.Clone(all)
		slices.SortStableFunc(all, func(a, b *types.Type) int { return stringsFirst(a) - stringsFirst(b) })
	}
	return widener{settings, acrossStrings}.all(all)
}

// WiderWithoutStrings is [Wider] for functions, such as greatest, that do not
// mix strings with other types.
func WiderWithoutStrings(settings *conf.Settings, all ...*types.Type) (*types.Type, bool) {
	return widener{settings, acrossNumbers}.all(all)
}

// Tightest is [Wider] for functions that take only a type that loses nothing.
func Tightest(settings *conf.Settings, all ...*types.Type) (*types.Type, bool) {
	return widener{settings, losslessly}.all(all)
}

// Unify casts exprs to their [Wider] type.
func Unify(settings *conf.Settings, exprs []plan.Expr) ([]plan.Expr, bool) {
	t, ok := Wider(settings, Types(exprs)...)
	if !ok {
		return nil, false
	}
	return AllTo(settings, exprs, t), true
}

// AllTo applies [To] to each of exprs.
func AllTo(settings *conf.Settings, exprs []plan.Expr, t *types.Type) []plan.Expr {
	converted := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		converted[i] = To(settings, e, t)
	}
	return converted
}

// Types returns the type of each of exprs.
func Types(exprs []plan.Expr) []*types.Type {
	all := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		all[i] = e.Type()
	}
	return all
}

func stringsFirst(t *types.Type) int {
	for t.Kind == types.KindArray {
		t = t.Elem
	}
	if t.Kind == types.KindString {
		return 0
	}
	return 1
}

type widener struct {
	settings *conf.Settings
	reach    reach
}

// reach is how far apart two types may be, and still have a common one.
type reach uint8

const (
	losslessly reach = iota
	acrossNumbers
	acrossStrings
)

func (w widener) all(all []*types.Type) (*types.Type, bool) {
	common := types.Null
	for _, t := range all {
		if common = w.pair(common, t); common == nil {
			return nil, false
		}
	}
	return common, true
}

// pair returns nil if a and b have no common type.
func (w widener) pair(a, b *types.Type) *types.Type {
	if a.IsNested() && a.Kind == b.Kind {
		return w.nested(a, b)
	}
	if t := tightest(w.settings, a, b); t != nil || w.reach == losslessly {
		return t
	}
	if b.Kind == types.KindString || b.Kind == types.KindDecimal && a.Kind != types.KindString {
		a, b = b, a
	}
	switch {
	case a.Kind == types.KindDecimal && b.IsFloating():
		return types.Double
	case a.Kind == types.KindDecimal && b.IsNumeric():
		return widerDecimal(a, AsDecimal(b))
	case a.Kind != types.KindString || w.reach != acrossStrings:
		return nil
	case w.settings.ANSI:
		return stringAs(b)
	case isAtomic(b) && b.Kind != types.KindBinary && b.Kind != types.KindBoolean:
		return a
	}
	return nil
}

// stringAs returns the type that ANSI mode gives a string and a value of type t.
func stringAs(t *types.Type) *types.Type {
	switch {
	case t.IsIntegral():
		return types.Long
	case t.IsNumeric():
		return types.Double
	case isAtomic(t) && !t.IsInterval() && t.Kind != types.KindString:
		return t
	}
	return nil
}

// tightest returns the common type that loses nothing, or nil.
func tightest(settings *conf.Settings, a, b *types.Type) *types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.KindNull, types.Equal(a, b):
		return b
	case a.IsSpatial() && a.Kind == b.Kind:
		return &types.Type{Kind: a.Kind, SRID: types.AnySRID}
	case a.Kind == types.KindString && b.Kind == types.KindString:
		if a.Collation != b.Collation {
			return nil
		}
		return &types.Type{Kind: types.KindString, Collation: a.Collation}
	case a.IsIntegral() && b.Kind == types.KindDecimal && holds(a, b):
		return b
	case a.Kind == types.KindDecimal || b.Kind == types.KindDecimal:
		return nil
	case a.IsNumeric() && b.IsNumeric():
		if settings.ANSI && b.Kind == types.KindFloat {
			return types.Double
		}
		return b
	case (a.IsNanos() || b.IsNanos()) && a.InMicros().IsDated() && b.InMicros().IsDated():
		return tightest(settings, a.InMicros(), b.InMicros()).WithDigits(max(a.Precision, b.Precision))
	case a.IsDated() && b.IsDated():
		if a.Kind == types.KindDate {
			return b
		}
		return types.Timestamp
	case a.Kind == b.Kind && a.IsInterval():
		return types.Interval(min(a.Start, b.Start), max(a.End, b.End))
	case a.Kind == b.Kind && a.Kind == types.KindTime:
		return types.Time(max(a.Precision, b.Precision))
	}
	return nil
}

func (w widener) nested(a, b *types.Type) *types.Type {
	if types.Equal(a, b) {
		return a
	}
	left, right := a.Parts(), b.Parts()
	if len(left) != len(right) {
		return nil
	}
	parts := make([]types.Field, len(left))
	for i, l := range left {
		r := right[i]
		t := w.pair(l.Type, r.Type)
		if t == nil || !w.settings.SameName(l.Name, r.Name) {
			return nil
		}
		parts[i] = types.Field{Name: l.Name, Type: t,
			Nullable: l.Nullable || r.Nullable || forcesNullable(l.Type, t) || forcesNullable(r.Type, t)}
	}
	switch {
	case a.Kind == types.KindArray:
		return types.Array(parts[0].Type, parts[0].Nullable)
	case a.Kind == types.KindStruct:
		return types.Struct(parts...)
	case parts[0].Nullable:
		return nil
	}
	return types.Map(parts[0].Type, parts[1].Type, parts[1].Nullable)
}

var asDecimal = [...]*types.Type{
	types.KindByte: types.Decimal(3, 0), types.KindShort: types.Decimal(5, 0),
	types.KindInt: types.Decimal(10, 0), types.KindLong: types.Decimal(20, 0),
	types.KindFloat: types.Decimal(14, 7), types.KindDouble: types.Decimal(30, 15),
}

// AsDecimal returns the decimal type that Spark pairs with a numeric type.
func AsDecimal(t *types.Type) *types.Type {
	if t.Kind == types.KindDecimal {
		return t
	}
	return asDecimal[t.Kind]
}

// widerDecimal gives up fractional digits when both kinds do not fit.
func widerDecimal(a, b *types.Type) *types.Type {
	scale := max(a.Scale, b.Scale)
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	if whole+scale > types.MaxPrecision {
		return types.Decimal(types.MaxPrecision, max(0, types.MaxPrecision-whole))
	}
	return types.Decimal(whole+scale, scale)
}
