package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Param is a parameter of a function.
type Param struct {
	expected []coerce.Expected // none for any type
	optional bool
	repeated bool
	foldable bool
	uncast   bool
	fallback *plan.Literal
	keyword  string
}

// The families of types that a parameter may take.
var (
	Any          = Param{}
	Numeric      = Expect(coerce.Numeric)
	Integral     = Expect(coerce.Integral)
	AnyDecimal   = Expect(coerce.Decimal)
	AnyTimestamp = Expect(coerce.Family("(TIMESTAMP OR TIMESTAMP WITHOUT TIME ZONE)", types.Timestamp, types.KindTimestamp, types.KindTimestampNTZ))
	AnyTime      = Expect(coerce.Family("TIME", types.Time(6), types.KindTime))
	AnyArray     = Expect(coerce.Family("ARRAY", types.Array(types.Null, true), types.KindArray))
	AnyMap       = Expect(coerce.Family("MAP", types.Map(types.Null, types.Null, true), types.KindMap))
	AnyStruct    = Expect(coerce.Family("STRUCT", nil, types.KindStruct))
)

// Expect returns a parameter that takes a family of types.
func Expect(family coerce.Expected) Param { return Param{expected: []coerce.Expected{family}} }

// Args lists parameters. Here and below, each is a [Param] or a *types.Type.
func Args(params ...any) []Param {
	list := make([]Param, len(params))
	for i, p := range params {
		list[i] = asParam(p)
	}
	return list
}

func asParam(p any) Param {
	if t, ok := p.(*types.Type); ok {
		return Expect(coerce.Exactly(t))
	}
	return p.(Param)
}

// OneOf takes any of choices as it is, and casts another type to the first that it can.
func OneOf(choices ...any) Param {
	var p Param
	for _, choice := range choices {
		p.expected = append(p.expected, asParam(choice).expected...)
	}
	return p
}

// Optional may be left out, with all that follow it.
func Optional(param any) Param {
	p := asParam(param)
	p.optional = true
	return p
}

// Default is [Optional] with a value, which the kernel and the label then see.
func Default(t *types.Type, value types.Value) Param {
	p := Optional(t)
	p.fallback = &plan.Literal{Value: value, Result: t}
	return p
}

// Repeated, as the last parameter, takes any number of arguments, or none.
func Repeated(param any) Param {
	p := Optional(param)
	p.repeated = true
	return p
}

// Foldable takes a constant expression, and turns it into a *plan.Literal.
func Foldable(param any) Param {
	p := asParam(param)
	p.foldable = true
	return p
}

// Uncast takes just its own types, and NULL.
func Uncast(param any) Param {
	p := asParam(param)
	p.uncast = true
	return p
}

// String returns the types that p takes, as errors print them.
func (p Param) String() string {
	names := make([]string, len(p.expected))
	for i, e := range p.expected {
		names[i] = `"` + e.Name + `"`
	}
	if len(names) == 1 {
		return names[0]
	}
	return "(" + strings.Join(names, " or ") + ")"
}

func (p Param) accepts(t *types.Type) bool {
	return p.expected == nil || slices.ContainsFunc(p.expected, func(e coerce.Expected) bool { return e.Accepts(t) })
}

// target returns the type that an argument of type t is given.
func (p Param) target(settings *conf.Settings, t *types.Type) (*types.Type, bool) {
	if p.accepts(t) {
		return t, true
	}
	if p.uncast && t.Kind != types.KindNull {
		return nil, false
	}
	return coerce.Implicit(settings, t, p.expected...)
}

// signature is a function's parameters.
type signature []Param

func (s signature) at(i int) Param { return s[min(i, len(s)-1)] }

// arity returns the fewest and most arguments; most is -1 for no limit.
func (s signature) arity() (least, most int) {
	for _, p := range s {
		if p.repeated {
			return least, -1
		}
		if !p.optional {
			least++
		}
	}
	return least, len(s)
}

func (s signature) takes(n int) bool {
	least, most := s.arity()
	return n >= least && (most < 0 || n <= most)
}

// matches reports whether args are as many as s takes, and each passes test.
func (s signature) matches(args []plan.Expr, test func(Param, *types.Type) bool) bool {
	if !s.takes(len(args)) {
		return false
	}
	for i, arg := range args {
		if !test(s.at(i), arg.Type()) {
			return false
		}
	}
	return true
}

// apply coerces b's arguments, and adds the defaults.
func (s signature) apply(b *Binding) error {
	for i := range b.Args {
		if err := b.Coerce(i, s.at(i)); err != nil {
			return err
		}
	}
	for i := len(b.Args); i < len(s) && s[i].fallback != nil; i++ {
		label := "NULL"
		if value := s[i].fallback.Value; value != nil {
			label = fmt.Sprint(value)
		}
		b.Args, b.Labels = append(b.Args, s[i].fallback), append(b.Labels, label)
	}
	return nil
}

// Coerce makes argument i fit param, a [Param] or a *types.Type.
func (b *Binding) Coerce(i int, param any) error {
	p := asParam(param)
	t, ok := p.target(b.Settings, b.Args[i].Type())
	if !ok {
		return b.UnexpectedType(i, p.String())
	}
	b.Args[i] = coerce.To(b.Settings, b.Args[i], t)
	if !p.foldable {
		return nil
	}
	value, ok, err := b.Constant(i)
	if err != nil {
		return err
	}
	if !ok {
		return b.NotFoldable(i, Ordinal(i), types.QuoteType(t))
	}
	b.Args[i] = &plan.Literal{Value: value, Result: t}
	return nil
}

// Constant returns the value of argument i, if it reads no column.
func (b *Binding) Constant(i int) (value types.Value, ok bool, err error) {
	if literal, ok := b.Args[i].(*plan.Literal); ok {
		return literal.Value, true, nil
	}
	return b.Fold(b.Args[i])
}

// Literal returns argument i if there is one, and it is a literal that is not null.
func Literal[T any](args []plan.Expr, i int) (value T, ok bool) {
	if i < len(args) {
		if literal, isLiteral := args[i].(*plan.Literal); isLiteral {
			value, ok = literal.Value.(T)
		}
	}
	return value, ok
}

// Takes reports whether p takes a type with no cast.
func (p Param) Takes(t *types.Type) bool { return p.accepts(t) }

// Traits reports whether p may be left out, may be repeated, and must be constant.
func (p Param) Traits() (optional, repeated, foldable bool) {
	return p.optional, p.repeated, p.foldable
}
