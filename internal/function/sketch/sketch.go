// Package sketch holds the aggregates whose result is a small binary summary of
// a column, and the scalar functions that read and combine such summaries.
//
// HLL, Theta, Tuple, KLL and frequent-item sketches are those of Apache
// DataSketches, in the bytes that Spark stores, so either engine reads the other's.
package sketch

import (
	"errors"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	registerBitmaps(r)
	registerHLL(r)
	registerTheta(r)
	registerTuples(r)
	registerKLL(r)
	registerTopK(r)
	r.AddAggregates(countMinSketch())
}

var errMalformed = errors.New("malformed sketch")

func checkFailed(b *function.Binding, message string) error {
	return b.Mismatch(function.ErrCheckFailed, "msg", message, "hint", "")
}

func invalidBuffer(family, state, maker string) sqlerr.Condition {
	return sqlerr.Define(family+"_INVALID_INPUT_SKETCH_BUFFER", state, sqlerr.Runtime,
		"The input of <function> is not a valid "+family+" sketch, such as "+maker+" returns.")
}

// decoded reads a user's bytes for the function name. The library panics on some malformed ones.
func decoded[S any](invalid sqlerr.Condition, name string, data []byte, decode func([]byte) (S, error)) (sketch S, err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = invalid.New("function", types.Quote(name))
		}
	}()
	return decode(slices.Clip(data))
}

// exactly takes just the given types, and NULL.
func exactly(choices ...any) function.Param { return function.Uncast(function.OneOf(choices...)) }

var serialized = exactly(types.Binary)

// exactDefault is [function.Default] for a parameter that takes no other type.
func exactDefault(t *types.Type, value types.Value) function.Param {
	return function.Uncast(function.Default(t, value))
}

// binaryAfter is the ResultOf an aggregate whose options follow so many inputs. It makes
// those that are constant literals; Spark refuses any other only when the query runs.
func binaryAfter(inputs int) func(*function.Binding) (*types.Type, error) {
	return func(b *function.Binding) (*types.Type, error) { return types.Binary, foldOptions(b, inputs) }
}

func foldOptions(b *function.Binding, inputs int) error {
	for i := inputs; i < len(b.Args); i++ {
		value, ok, err := b.Constant(i)
		if err != nil {
			return err
		}
		if ok {
			b.Args[i] = &plan.Literal{Value: value, Result: b.Args[i].Type()}
		}
	}
	return nil
}

// sizeOption is an argument that gives the logarithm of a sketch's size.
type sizeOption struct {
	most               int32
	varies, outOfRange sqlerr.Condition
}

const (
	leastLgSize   = 4
	defaultLgSize = int32(12)
)

func newSizeOption(most int32, varies, outOfRange, state string) sizeOption {
	return sizeOption{
		most,
		sqlerr.Define(varies, "42K0E", sqlerr.Runtime, "The size that <function> is given must be a constant."),
		sqlerr.Define(outOfRange, state, sqlerr.Runtime, "The size that <function> is given must be from <min> to <max>, but it is <value>."),
	}
}

func (o sizeOption) check(name string, size int32) error {
	if size >= leastLgSize && size <= o.most {
		return nil
	}
	return o.outOfRange.New("function", types.Quote(name), "min", strconv.Itoa(leastLgSize),
		"max", strconv.Itoa(int(o.most)), "value", strconv.Itoa(int(size)))
}

func (o sizeOption) of(call *plan.AggregateCall, i int) (int32, error) {
	if _, ok := call.Args[i].(*plan.Literal); !ok {
		return 0, o.varies.New("function", types.Quote(call.Name))
	}
	size, _ := function.Literal[int32](call.Args, i)
	return size, o.check(call.Name, size)
}

// combination is a union or an intersection of serialized sketches.
type combination struct {
	add    func(sketch []byte) error
	result func() ([]byte, error)
}

// of combines some sketches, for a scalar function.
func (c combination) of(sketches ...string) (string, error) {
	for _, sketch := range sketches {
		if err := c.add(hot.Bytes(sketch)); err != nil {
			return "", err
		}
	}
	result, err := c.result()
	return string(result), err
}

// builder makes a sketch of rows.
type builder struct {
	add    func(in *aggregate.Input, row int) error
	result func() ([]byte, error)
}

// recipe describes an aggregate that returns a sketch. Its partial state is that sketch.
type recipe struct {
	combine func() combination
	build   func() builder // nil if the rows are sketches
	// rowBytes is the memory that a row may add, and mostBytes bounds a sketch of rows.
	rowBytes, mostBytes int64
}

func (r *recipe) accumulator(call *plan.AggregateCall, inputs int) function.Accumulator {
	return aggregate.PerGroup(call, inputs, func() aggregate.Summary { return &summary{recipe: r} })
}

type summary struct {
	*recipe
	combined       combination
	built          builder
	rows           int64
	added, largest int64 // the bytes of all the sketches that were combined, and of one
}

// Size counts on a combination's being a few times its largest input, or no more than mostBytes.
func (s *summary) Size() int64 {
	const fixed, slack = 512, 4
	return fixed + min(s.rows*s.rowBytes, s.mostBytes) + min(slack*s.added, max(slack*s.largest, s.mostBytes))
}

func (s *summary) Add(in *aggregate.Input, from, to int) (err error) {
	if s.build == nil {
		for i := from; i < to && err == nil; i++ {
			err = s.combine(in.Args[0].Bytes(i))
		}
		return err
	}
	if s.built.add == nil {
		s.built = s.build()
	}
	s.rows += int64(to - from)
	for i := from; i < to && err == nil; i++ {
		err = s.built.add(in, i)
	}
	return err
}

func (s *summary) combine(sketch []byte) (err error) {
	defer catchDamage(&err)
	if s.combined.add == nil {
		s.combined = s.recipe.combine()
	}
	s.added, s.largest = s.added+int64(len(sketch)), max(s.largest, int64(len(sketch)))
	return s.combined.add(sketch)
}

// finish passes the sketch of rows through the combination, as Spark's last stage does.
func (s *summary) finish() (_ []byte, err error) {
	defer catchDamage(&err)
	if s.build != nil && s.built.add == nil && s.combined.add == nil {
		s.built = s.build()
	}
	if s.built.add != nil {
		sketch, err := s.built.result()
		if s.built, s.rows = (builder{}), 0; err == nil {
			err = s.combine(sketch)
		}
		if err != nil {
			return nil, err
		}
	}
	if s.combined.add == nil {
		s.combined = s.recipe.combine()
	}
	return s.combined.result()
}

// AppendState writes nothing if the sketch cannot be written, which Merge then refuses.
func (s *summary) AppendState(dst []byte) []byte {
	sketch, _ := s.finish()
	return append(dst, sketch...)
}

func (s *summary) Merge(state []byte) error { return s.combine(state) }

func (s *summary) Result() (types.Value, error) {
	sketch, err := s.finish()
	return string(sketch), err
}

// byRow adapts a strict function that can fail, and that decodes a whole sketch for each value.
func byRow(compute func(call *plan.Call, args []*vector.Vector, row int) (types.Value, error)) function.Implementation {
	return function.Implementation{Traits: plan.Strict | plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		flat, args := make([]vector.Vector, len(call.Args)), make([]*vector.Vector, len(call.Args))
		return func(out *vector.Vector, in *vector.Batch) error {
			for i, arg := range in.Columns {
				args[i] = flat[i].Flatten(arg)
			}
			out.Reset(call.Result, 0)
			for row := range in.Len {
				if slices.ContainsFunc(in.Columns, func(v *vector.Vector) bool { return v.IsNull(row) }) {
					out.AppendNulls(1)
					continue
				}
				value, err := compute(call, args, row)
				if err != nil {
					return err
				}
				out.AppendValue(value)
			}
			return nil
		}, nil
	}}
}
