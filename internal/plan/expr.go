package plan

import (
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

// Expr is a typed expression, with every coercion written out as a [Cast].
type Expr interface {
	Type() *types.Type
	// Nullable is Spark's verdict; false promises that no row is null.
	Nullable() bool
}

// ColumnID identifies a column within a plan. Just one node defines each.
type ColumnID int32

// Column describes a column and, as an expression, reads it. Inside a subquery,
// a column that the subquery does not define belongs to an enclosing query.
type Column struct {
	ID ColumnID
	types.Field
}

type (
	// Literal is a constant.
	Literal struct {
		Value  types.Value
		Result *types.Type
		// Drawn is set if each resolution gives Value anew, from the clock or by chance.
		// It then stands for Value in a [Fingerprint].
		Drawn string
	}

	// Call applies the scalar function registered under Name. Every argument is
	// evaluated, unless an earlier one is null and the function is Strict.
	Call struct {
		Name     string
		Args     []Expr
		Result   *types.Type
		Null     bool
		Traits   Traits
		Mode     FailureMode
		Settings *conf.Settings
		Span     sqlerr.Span
		UDF      *udf.Definition // set for a user's function, which Name only labels
	}

	// Cast converts Input to another type.
	Cast struct {
		Input    Expr
		To       *types.Type
		Null     bool
		CanFail  bool // some value makes it raise an error
		Mode     FailureMode
		Settings *conf.Settings
		Span     sqlerr.Span
	}

	// Compare orders two values of one type.
	Compare struct {
		Op          CompareOp
		Left, Right Expr
	}

	// And evaluates each argument just for the rows that no earlier one made false.
	And struct{ Args []Expr }

	// Or evaluates each argument just for the rows that no earlier one made true.
	Or struct{ Args []Expr }

	// Not is logical negation.
	Not struct{ Input Expr }

	// IsNull is IS NULL or, when Negated, IS NOT NULL.
	IsNull struct {
		Input   Expr
		Negated bool
	}

	// In is Input IN (List), all of one type.
	In struct {
		Input Expr
		List  []Expr
	}

	// Case yields Results[i] for the first true Conditions[i], and otherwise
	// Else, which is never nil. All of them have one type.
	Case struct {
		Conditions, Results []Expr
		Else                Expr
	}

	// Coalesce yields its first argument that is not null, and evaluates no later one.
	Coalesce struct{ Args []Expr }

	// Field reads a field of a struct, or of each struct in an array.
	Field struct {
		Input  Expr
		Index  int
		Result *types.Type
		Null   bool
	}

	// Subquery is a query used as a value. The optimizer turns each into a join,
	// but for scalar ones with no outer column: exec runs those first, once.
	Subquery struct {
		Kind   SubqueryKind
		Query  Node
		Values []Expr // for InSubquery, of the types of Query's columns
		Span   sqlerr.Span
	}

	// AggregateCall applies the aggregate function registered under Name. In a
	// resolved plan it stands only in an [Aggregate]'s list. The optimizer
	// rewrites Distinct away.
	AggregateCall struct {
		Name     string
		Args     []Expr
		Distinct bool
		Filter   Expr // nil for none
		Result   *types.Type
		Null     bool
		Traits   Traits
		Mode     FailureMode
		Settings *conf.Settings
		Span     sqlerr.Span
		UDF      *udf.Definition // set for a user's function, which Name only labels
	}
)

// Traits is what may be assumed of a call.
type Traits uint8

// The traits.
const (
	// Strict: a null argument makes a scalar's result null, and makes an
	// aggregate skip the row.
	Strict Traits = 1 << iota
	// Fallible: some arguments raise an error, so it must see no row that Spark would not give it.
	Fallible
	// Volatile: the result depends on the partition and the rows before, as rand's does.
	Volatile
	// OrderSensitive: an aggregate whose result depends on its input's order.
	OrderSensitive
	// Idempotent: an aggregate that duplicates do not affect.
	Idempotent
	// Bulky: small arguments may give a huge result, so it is not folded into the plan.
	Bulky
	// Salted: equal arguments give different results of the same meaning, so rows must not share one.
	Salted
	// DivisorFirst: a Strict call that evaluates its second argument before its first, as Spark's divisions do.
	DivisorFirst
)

// Has reports whether t includes trait.
func (t Traits) Has(trait Traits) bool { return t&trait != 0 }

// FailureMode says what an operation does with overflow or invalid input.
type FailureMode uint8

// The failure modes.
const (
	ANSI   FailureMode = iota // raise an error
	Legacy                    // wrap around or yield null, as Spark 3 does
	Try                       // yield null
)

// CompareOp is a comparison.
type CompareOp uint8

// The comparisons. NotDistinct is <=>.
const (
	Equal CompareOp = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	NotDistinct
)

func (op CompareOp) String() string { return [...]string{"=", "<>", "<", "<=", ">", ">=", "<=>"}[op] }

// Flip returns the comparison that holds with the operands exchanged.
func (op CompareOp) Flip() CompareOp {
	return [...]CompareOp{Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual, NotDistinct}[op]
}

// SubqueryKind is the way an expression uses a subquery.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	InSubquery
)

// Bool returns a boolean literal.
func Bool(value bool) *Literal { return &Literal{Value: value, Result: types.Boolean} }

// Null returns a null literal.
func Null(t *types.Type) *Literal { return &Literal{Result: t} }

// Conjuncts returns the arguments of nested Ands, in order; none for nil.
func Conjuncts(e Expr) []Expr {
	if e == nil {
		return nil
	}
	and, ok := e.(*And)
	if !ok {
		return []Expr{e}
	}
	var all []Expr
	for _, arg := range and.Args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// Conjoin is the inverse of [Conjuncts].
func Conjoin(conjuncts []Expr) Expr {
	switch len(conjuncts) {
	case 0:
		return nil
	case 1:
		return conjuncts[0]
	}
	return &And{Args: conjuncts}
}

// Disjoin returns the OR of at least one term.
func Disjoin(terms []Expr) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return &Or{Args: terms}
}
