package function

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// DataFrameOnly starts the name of a function that DataFrame calls have and SQL does not.
const DataFrameOnly = "internal."

// Registry finds functions by name. Once filled, it is safe for concurrent use.
type Registry struct {
	scalars    map[string]*Scalar
	aggregates map[string]*Aggregate
	windows    map[string]*Window
	generators map[string]*Generator
}

// NewRegistry returns an empty registry.
func NewRegistry() *Registry {
	return &Registry{
		scalars: map[string]*Scalar{}, aggregates: map[string]*Aggregate{},
		windows: map[string]*Window{}, generators: map[string]*Generator{},
	}
}

// AddScalars registers functions. It panics if a name is taken.
func (r *Registry) AddScalars(functions ...Scalar) {
	for i := range functions {
		f := &functions[i]
		register(r, r.scalars, f, f.Name, f.Aliases)
	}
}

// AddAggregates registers aggregate functions. It panics if a name is taken.
func (r *Registry) AddAggregates(functions ...Aggregate) {
	for i := range functions {
		f := &functions[i]
		register(r, r.aggregates, f, f.Name, f.Aliases)
	}
}

func register[F any](r *Registry, table map[string]*F, f *F, name string, aliases []string) {
	for _, name := range append([]string{name}, aliases...) {
		if r.scalars[name] != nil || r.aggregates[name] != nil || r.Has(name) {
			panic("function: two declarations of " + name)
		}
		table[name] = f
	}
}

// Has reports whether users can call name.
func (r *Registry) Has(name string) bool {
	scalar := r.scalars[name]
	return scalar != nil && !scalar.Internal || r.IsAggregate(name) || r.windows[name] != nil || r.IsGenerator(name)
}

// IsAggregate reports whether name is an aggregate function that users can call.
func (r *Registry) IsAggregate(name string) bool {
	f := r.aggregates[name]
	return f != nil && !f.Internal
}

// Names returns the names that users can call, sorted.
func (r *Registry) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.scalars)), maps.Keys(r.aggregates))
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(r.windows)), maps.Keys(r.generators))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !r.Has(name) || strings.HasPrefix(name, DataFrameOnly) })
}

// Describe returns a function's documentation, which is empty for an unknown name.
func (r *Registry) Describe(name string) (doc string, example Example) {
	if f := r.scalars[name]; f != nil {
		return f.Doc, f.Example
	}
	if f := r.aggregates[name]; f != nil {
		return f.Doc, f.Example
	}
	if f := r.windows[name]; f != nil {
		return f.Doc, f.Example
	}
	if f := r.generators[name]; f != nil {
		return f.Doc, f.Example
	}
	return "", Example{}
}

// Bind coerces a call's arguments, and returns the expression that it means and
// the name that Spark gives its column. It leaves b unchanged.
func (r *Registry) Bind(b *Binding) (e plan.Expr, label string, err error) {
	if !r.Has(b.Name) {
		if IsSparkFunction(b.Name) {
			return nil, "", sqlerr.NotImplemented("the function %s", b.Name).At(b.Span)
		}
		return nil, "", ErrUnknown.New("routineName", types.Quote(b.Name),
			"searchPath", "[`system`.`builtin`, `system`.`session`, `spark_catalog`.`default`]").At(b.Span)
	}
	own := *b
	own.outer = nil
	if e, err = r.bind(&own); err != nil {
		return nil, "", sqlerr.At(err, b.Span)
	}
	return e, own.Label(), nil
}

// Call binds a call that the engine makes itself, perhaps of an internal function.
func (r *Registry) Call(env *Env, name string, args ...plan.Expr) (plan.Expr, error) {
	return r.bind(&Binding{Env: env, Name: name, Args: args})
}

// Call binds another function, perhaps an internal one, as part of a rewrite.
// Its errors name the call that the user wrote.
func (b *Binding) Call(name string, args ...plan.Expr) (plan.Expr, error) {
	inner := &Binding{Env: b.Env, Name: name, Args: args, Span: b.Span, Labels: make([]string, len(args)), outer: b}
	for i, arg := range args {
		if at := slices.Index(b.Args, arg); at >= 0 && at < len(b.Labels) {
			inner.Labels[i] = b.Labels[at]
		}
	}
	inner.Distinct = b.Distinct && b.registry.aggregates[name] != nil
	return b.registry.bind(inner)
}

// Label returns the name that Spark gives the call's column.
func (b *Binding) Label() string {
	switch {
	case b.outer != nil:
		return b.outer.Label()
	case b.label != nil:
		return b.label(b)
	}
	return b.Format(b.Name)
}

// Rename overrides the declaration's Label for this call.
func (b *Binding) Rename(label string) { b.label = func(*Binding) string { return label } }

// Format returns name(arguments).
func (b *Binding) Format(name string) string {
	if b.Distinct {
		return name + "(DISTINCT " + strings.Join(b.Labels, ", ") + ")"
	}
	return name + "(" + strings.Join(b.Labels, ", ") + ")"
}

func (r *Registry) bind(b *Binding) (plan.Expr, error) {
	given := b.Args
	e, err := r.bindDeclared(b)
	if err != nil {
		return nil, err
	}
	return b.collateResult(e, given), nil
}

func (r *Registry) bindDeclared(b *Binding) (plan.Expr, error) {
	labels := make([]string, len(b.Args))
	copy(labels, b.Labels)
	b.registry, b.Args, b.Labels = r, slices.Clone(b.Args), labels
	if f := r.scalars[b.Name]; f != nil {
		return f.bind(b)
	}
	if f := r.aggregates[b.Name]; f != nil {
		return f.bind(b)
	}
	if f := r.windows[b.Name]; f != nil {
		return f.bind(b)
	}
	return nil, sqlerr.NotImplemented("the function %s", b.Name)
}

func (f *Scalar) overloads() []Overload {
	if f.Overloads != nil {
		return f.Overloads
	}
	return []Overload{{f.Args, f.Result, f.ResultOf, f.Kernel}}
}

func (f *Scalar) bind(b *Binding) (plan.Expr, error) {
	if b.Distinct {
		return nil, b.UnsupportedSyntax("DISTINCT")
	}
	b.Mode = f.Failure.mode(b.Settings)
	if f.Nanos != nil && slices.ContainsFunc(b.Args, func(arg plan.Expr) bool { return arg.Type().IsNanos() }) {
		if e, err := f.Nanos(b); e != nil || err != nil {
			return e, err
		}
	}
	o, rewritten, result, err := resolve(b, f.overloads(), f.Label, f.Rewrite)
	if rewritten != nil || err != nil {
		return rewritten, err
	}
	call := &plan.Call{Name: f.Name, Args: b.Args, Result: result, Traits: f.Traits | o.Kernel.Traits,
		Mode: b.Mode, Settings: b.Settings, Span: b.Span}
	if o.Kernel.followsMode && b.Mode == plan.ANSI {
		call.Traits |= plan.Fallible
	}
	if f.Null != nil {
		call.Null = f.Null(b)
	} else {
		call.Null = NullIfArgument(b) || o.Kernel.makesNulls || o.Kernel.followsMode && b.Mode != plan.ANSI
	}
	return call, nil
}

func (f *Aggregate) bind(b *Binding) (plan.Expr, error) {
	if err := f.refuseClauses(b); err != nil {
		return nil, err
	}
	b.Mode = f.Failure.mode(b.Settings)
	_, rewritten, result, err := resolve(b, []Overload{{Args: f.Args, Result: f.Result, ResultOf: f.ResultOf}}, f.Label, f.Rewrite)
	if rewritten != nil || err != nil {
		return rewritten, err
	}
	return &plan.AggregateCall{Name: f.Name, Args: b.Args, Distinct: b.Distinct, Result: result,
		Null: f.Null == nil || f.Null(b), Traits: f.Traits, Mode: b.Mode, Settings: b.Settings, Span: b.Span}, nil
}

// resolve coerces a call, and then either rewrites or types it.
func resolve(b *Binding, overloads []Overload, label func(*Binding) string, rewrite func(*Binding) (plan.Expr, error)) (
	o *Overload, rewritten plan.Expr, result *types.Type, err error,
) {
	if o = choose(b.Settings, overloads, b.Args); o == nil {
		return nil, nil, nil, b.WrongCount(expectedCount(overloads))
	}
	b.label = label
	if err = b.collateArguments(); err != nil {
		return nil, nil, nil, err
	}
	if err = signature(o.Args).apply(b); err == nil && rewrite != nil {
		rewritten, err = rewrite(b)
	}
	if result = o.Result; err == nil && rewritten == nil && o.ResultOf != nil {
		result, err = o.ResultOf(b)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	return o, rewritten, result, nil
}

// choose prefers an overload that needs no cast, then one that can be cast to,
// then one with the right number of parameters, to word the error.
func choose(settings *conf.Settings, overloads []Overload, args []plan.Expr) *Overload {
	castable := func(p Param, t *types.Type) bool {
		_, ok := p.target(settings, t)
		return ok
	}
	for _, test := range []func(Param, *types.Type) bool{Param.accepts, castable, func(Param, *types.Type) bool { return true }} {
		for i := range overloads {
			if signature(overloads[i].Args).matches(args, test) {
				return &overloads[i]
			}
		}
	}
	return nil
}

// NewKernel returns a kernel for a call, for one goroutine.
func (r *Registry) NewKernel(ctx context.Context, call *plan.Call) (Kernel, error) {
	var kernel Implementation
	if f := r.scalars[call.Name]; f != nil {
		kernel = f.Kernel
		if o := choose(call.Settings, f.Overloads, call.Args); o != nil {
			kernel = o.Kernel
		}
	}
	if kernel.NewCancellable != nil {
		return kernel.NewCancellable(ctx, call)
	}
	if kernel.New == nil {
		return nil, sqlerr.Internal("the function %s has no kernel", call.Name)
	}
	return kernel.New(call)
}

// NewAccumulator returns an accumulator for a call, whose Filter and Distinct
// are the caller's business.
func (r *Registry) NewAccumulator(call *plan.AggregateCall) (Accumulator, error) {
	f := r.aggregates[call.Name]
	if f == nil || f.Accumulator == nil {
		return nil, sqlerr.Internal("the function %s has no accumulator", call.Name)
	}
	return f.Accumulator(call)
}

// Signatures returns the parameters of each overload of a scalar or an aggregate.
func (r *Registry) Signatures(name string) (signatures [][]Param) {
	if f := r.scalars[name]; f != nil {
		for _, o := range f.overloads() {
			signatures = append(signatures, o.Args)
		}
	} else if f := r.aggregates[name]; f != nil {
		signatures = append(signatures, f.Args)
	}
	return signatures
}

// NeedsWholePartition reports whether a call refuses a window with an order or a frame.
func (r *Registry) NeedsWholePartition(b *Binding) bool {
	f := r.aggregates[b.Name]
	return f != nil && f.WholePartition != nil && f.WholePartition(b)
}
