package cast

import (
	"bytes"
	"math"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errVariant = sqlerr.Define("INVALID_VARIANT_CAST", "22023", sqlerr.Runtime,
	"The variant value `<value>` cannot be cast into `<dataType>`. Please use `try_variant_get` instead.")

// FromVariants makes out a flat vector of the given values. It panics as they do.
type FromVariants func(out *vector.Vector, values []variant.Value) error

// FromVariant returns the conversion to a type, for one goroutine. A value that
// does not fit is an error, but for the mode Try.
func FromVariant(to *types.Type, mode plan.FailureMode, settings *conf.Settings) FromVariants {
	c := conversion{types.Variant, to, mode, settings}
	switch to.Kind {
	case types.KindVariant:
		return copyVariants()
	case types.KindStruct:
		return c.variantStructs()
	case types.KindArray, types.KindMap:
		return c.variantLists()
	}
	return (&variantScalars{conversion: c}).convert
}

func (c conversion) fromVariant() step {
	convert := FromVariant(c.to, c.mode, c.settings)
	var values []variant.Value
	return func(out, in *vector.Vector) (err error) {
		defer variant.Catch(&err)
		values = values[:0]
		for i := range in.Len {
			values = append(values, Variant(in, i))
		}
		return convert(out, values)
	}
}

// misfit is the error of a value that became null, if it should not have.
func (c conversion) misfit(v variant.Value) error {
	if c.mode == plan.Try || v.Kind() == variant.Null {
		return nil
	}
	return errVariant.New("value", string(AppendVariant(nil, v, Zone(types.Timestamp, c.settings))), "dataType", types.QuoteType(c.to))
}

func copyVariants() FromVariants {
	var b variant.Builder
	return func(out *vector.Vector, values []variant.Value) error {
		b.Reset()
		out.Reset(types.Variant, len(values))
		for i, v := range values {
			if !v.Exists() {
				out.SetNull(i)
				continue
			}
			b.Copy(v)
			if err := SetVariant(out, i, &b); err != nil {
				return err
			}
		}
		return nil
	}
}

// startContainers resets out, with a null for each value that is not of the given kind.
func (c conversion) startContainers(out *vector.Vector, values []variant.Value, kind variant.Kind) error {
	out.Reset(c.to, len(values))
	for i, v := range values {
		if v.Kind() != kind {
			if err := c.misfit(v); err != nil {
				return err
			}
			out.SetNull(i)
		}
	}
	return nil
}

func (c conversion) variantStructs() FromVariants {
	fields := make([]FromVariants, len(c.to.Fields))
	for f, field := range c.to.Fields {
		fields[f] = FromVariant(field.Type, c.mode, c.settings)
	}
	var members []variant.Value
	return func(out *vector.Vector, values []variant.Value) error {
		err := c.startContainers(out, values, variant.Object)
		for f := 0; f < len(fields) && err == nil; f++ {
			members = members[:0]
			for _, v := range values {
				members = append(members, v.Field(c.to.Fields[f].Name))
			}
			err = fields[f](out.Children[f], members)
		}
		return err
	}
}

func (c conversion) variantLists() FromVariants {
	convert, kind := FromVariant(c.to.Elem, c.mode, c.settings), variant.Array
	if c.to.Kind == types.KindMap {
		kind = variant.Object
	}
	var members []variant.Value
	var names [][]byte
	return func(out *vector.Vector, values []variant.Value) error {
		if err := c.startContainers(out, values, kind); err != nil {
			return err
		}
		members, names = members[:0], names[:0]
		for i, v := range values {
			if v.Kind() == kind {
				for name, member := range v.Members() {
					members, names = append(members, member), append(names, name)
				}
			}
			out.Offsets[i+1] = int32(len(members))
		}
		if keys := out.Children[0]; kind == variant.Object {
			keys.Reset(c.to.Key, len(names))
			for i, name := range names {
				keys.SetBytes(i, name)
			}
		}
		return convert(out.Children[len(out.Children)-1], members)
	}
}

// variantScalars sorts values by their own type, and casts each lot as TRY_CAST does.
type variantScalars struct {
	conversion
	lots  [variant.Array + 1 + types.MaxPrecision + 1]*lot // by kind, and then decimals by scale
	used  []*lot
	parts []vector.Part
	text  []byte
}

type lot struct {
	from            *types.Type
	convert         step // nil if no cast is allowed
	rows            []uint32
	values, results vector.Vector
}

// VariantType returns the type of a kind of scalar but Decimal, or nil if it has none.
func VariantType(kind variant.Kind) *types.Type {
	return [variant.Array + 1]*types.Type{
		variant.Boolean: types.Boolean, variant.Long: types.Long, variant.Double: types.Double, variant.Float: types.Float,
		variant.Date: types.Date, variant.Timestamp: types.Timestamp, variant.TimestampNTZ: types.TimestampNTZ,
		variant.Binary: types.Binary, variant.String: types.String,
	}[kind]
}

func (s *variantScalars) lotOf(v variant.Value) *lot {
	kind := v.Kind()
	index, scale := int(kind), 0
	if s.to.Kind == types.KindString && (kind == variant.Decimal || kind >= variant.UUID) {
		index = int(variant.String)
	} else if kind == variant.Decimal {
		_, scale = v.Decimal()
		index = int(variant.Array) + 1 + scale
	}
	if s.lots[index] == nil {
		l := &lot{from: types.Decimal(types.MaxPrecision, scale)}
		if index <= int(variant.Array) {
			l.from = VariantType(variant.Kind(index))
		}
		if l.from != nil && coerce.CanCast(l.from, s.to, plan.ANSI) {
			l.convert = conversion{l.from, s.to, plan.Try, s.settings}.step()
		}
		s.lots[index] = l
	}
	return s.lots[index]
}

func (s *variantScalars) convert(out *vector.Vector, values []variant.Value) error {
	for _, l := range s.used {
		l.rows = l.rows[:0]
	}
	s.used, s.parts = s.used[:0], s.parts[:0]
	for i, v := range values {
		if l := s.lotOf(v); l.convert != nil {
			if len(l.rows) == 0 {
				s.used = append(s.used, l)
			}
			l.rows = append(l.rows, uint32(i))
		}
	}
	for _, l := range s.used {
		l.values.Reset(l.from, len(l.rows))
		for i, row := range l.rows {
			s.store(&l.values, i, values[row])
		}
		if err := l.convert(&l.results, &l.values); err != nil {
			return err
		}
		s.parts = append(s.parts, vector.Part{Values: &l.results, Rows: l.rows})
	}
	out.Merge(s.to, len(values), s.parts)
	for i := 0; i < len(values) && out.Valid != nil; i++ {
		if !out.Valid.Get(i) {
			if err := s.misfit(values[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// mostSeconds is the furthest from 1970 that a number may put a timestamp.
const mostSeconds = math.MaxInt64 / 1e6

func (s *variantScalars) store(to *vector.Vector, i int, v variant.Value) {
	seconds := 0.0
	switch kind := v.Kind(); {
	case kind == variant.String || kind == variant.Binary:
		to.SetBytes(i, v.Bytes())
	case to.Type.Kind == types.KindString:
		s.text = AppendVariant(s.text[:0], v, Zone(types.Timestamp, s.settings))
		to.SetBytes(i, bytes.Trim(s.text, `"`)) // a UUID has quotes
	case kind == variant.Boolean:
		vector.Values[bool](to)[i] = v.Bool()
	case kind == variant.Double:
		vector.Values[float64](to)[i] = v.Float()
	case kind == variant.Float:
		vector.Values[float32](to)[i] = float32(v.Float())
	case kind == variant.Decimal:
		x, scale := v.Decimal()
		if to.SetDecimal(i, x); s.to.Kind == types.KindTimestamp {
			seconds = decimal.Float64(x, scale)
		}
	default:
		if setInteger(to, i, v.Int()); kind == variant.Long && s.to.Kind == types.KindTimestamp {
			seconds = float64(v.Int())
		}
	}
	if math.Abs(seconds) > mostSeconds {
		to.SetNull(i)
	}
}
