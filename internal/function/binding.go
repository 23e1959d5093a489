// Package function is the contract for built-in functions: how one is declared,
// bound to arguments, and run over vectors.
//
// A function is one value, a [Scalar], [Aggregate], [Window] or [Generator], that
// holds its signature, kernel, doc and example. Its family adds it to a [Registry].
// The resolver hands the registry a [Binding], and gets back an expression whose
// arguments are coerced and whose call names the function. Each worker later asks the
// registry for a [Kernel] or an [Accumulator] of that call, which it alone uses.
//
// Adapters such as [Unary] deal with nulls and constants, so most functions give
// only the logic for one value. The strict, try_ and legacy forms are one kernel,
// and the call's mode says whether its error is raised or becomes a null.
package function

import (
	"math/rand/v2"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Env is what a statement's calls are bound under.
type Env struct {
	Settings *conf.Settings
	Now      time.Time // the statement's start, for current_timestamp
	Database string    // the session's current one
	// Collation is that of literals, and of text made from none. It is "" but in a view with a default.
	Collation string
	// Owner names the nearest DataFrame or view around a call, if there is one.
	Owner string
	// Fold evaluates an expression that reads no column; ok is false for any other.
	Fold func(e plan.Expr) (value types.Value, ok bool, err error)
}

// Seed returns one for a call that was given none. A DataFrame or a view is still
// the same plan when it draws another.
func (e *Env) Seed() *plan.Literal {
	return &plan.Literal{Value: rand.Int64(), Result: types.Long, Drawn: e.Owner}
}

// Binding is a call whose arguments are resolved, and not yet coerced.
type Binding struct {
	*Env
	Name string // in lower case, as written: it may be an alias
	Args []plan.Expr
	// Labels holds each argument as Spark prints it in a column's name.
	Labels []string
	// Names holds the name that each argument would have as a struct's field:
	// that of a column or an alias, and otherwise "".
	Names []string
	Span  sqlerr.Span

	// These are for aggregates.
	Distinct    bool
	IgnoreNulls *bool
	Order       []OrderKey // of WITHIN GROUP

	// Mode is how the call fails. The registry sets it.
	Mode plan.FailureMode

	registry *Registry
	kept     *types.Type // the string whose collation the result has, if any
	label    func(*Binding) string
	outer    *Binding // the call whose rewrite this one is part of
}

// Caught names the call that gives its one argument, or NULL on the rows where that fails.
// It has no kernel: the evaluator knows it.
const Caught = "caught"

// CatchArguments makes an error in an argument a NULL, if the call is a try_ form.
// Spark does so for those that it builds by wrapping the plain form.
func (b *Binding) CatchArguments() {
	for i, arg := range b.Args {
		if b.Mode == plan.Try && plan.CanFail(arg) {
			b.Args[i] = &plan.Call{Name: Caught, Args: []plan.Expr{arg}, Result: arg.Type(), Null: true, Mode: plan.Try, Settings: b.Settings}
		}
	}
}

// OrderKey is one key of a call's WITHIN GROUP clause.
type OrderKey struct {
	plan.SortKey
	Label     string
	Direction string // as Spark prints it after the label: " ASC NULLS FIRST"
}

// refuseClauses fails for the clauses of a call that its function does not take.
func (f *Aggregate) refuseClauses(b *Binding) error {
	switch {
	case len(b.Order) > 0 && !f.WithinGroup:
		return b.UnsupportedSyntax("WITHIN GROUP (ORDER BY ...)")
	case b.SkipsNulls() && !f.SkipsNulls:
		return b.UnsupportedSyntax("IGNORE NULLS")
	}
	return nil
}
