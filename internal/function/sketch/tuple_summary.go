package sketch

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/apache/datasketches-go/theta"
	"github.com/apache/datasketches-go/tuple"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errInvalidTuple = invalidBuffer("TUPLE", "22000", "tuple_sketch_agg_double or tuple_sketch_agg_integer")
	errTupleMode    = sqlerr.Define("TUPLE_INVALID_SKETCH_MODE", "22023", sqlerr.Runtime,
		"<function> has no mode '<mode>'. Its modes are <validModes>.")
	tupleSize = newSizeOption(26, "THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT", "SKETCH_INVALID_LG_NOM_ENTRIES", "22003")
)

// summaryMode says how the values of one key are combined. It is stored as this number.
type summaryMode uint8

const (
	modeSum summaryMode = iota
	modeMin
	modeMax
	modeAlwaysOne
)

func parseMode(name, text string) (summaryMode, error) {
	modes := []string{"sum", "min", "max", "alwaysone"}
	if at := slices.Index(modes, strings.ToLower(text)); at >= 0 {
		return summaryMode(at), nil
	}
	return 0, errTupleMode.New("function", types.Quote(name), "mode", text, "validModes", strings.Join(modes, ", "))
}

type measure interface{ int32 | float64 }

// keySummary is the value that a Tuple sketch keeps for a key.
type keySummary[T measure] struct {
	value T
	mode  summaryMode
}

// neutral returns the summary of no values.
func neutral[T measure](mode summaryMode) *keySummary[T] {
	s := &keySummary[T]{mode: mode}
	switch value := any(&s.value).(type) {
	case *int32:
		*value = [...]int32{0, math.MaxInt32, math.MinInt32, 1}[mode]
	case *float64:
		*value = [...]float64{0, math.Inf(1), math.Inf(-1), 1}[mode]
	}
	return s
}

func (s *keySummary[T]) Reset() { *s = *neutral[T](s.mode) }

func (s *keySummary[T]) Clone() tuple.Summary { return &keySummary[T]{s.value, s.mode} }

func (s *keySummary[T]) Update(x T) {
	switch {
	case s.mode == modeSum:
		s.value += x
	case s.mode == modeAlwaysOne:
		s.value = 1
	case s.mode == modeMin && x < s.value, s.mode == modeMax && x > s.value:
		s.value = x
	}
}

// byMode combines the summaries of a key that two sketches have.
type byMode[T measure] struct{ mode summaryMode }

func (p byMode[T]) Apply(kept, incoming *keySummary[T]) {
	kept.mode = p.mode
	kept.Update(incoming.value)
}

// tuples reads, writes and combines one function's sketches.
type tuples[T measure] struct {
	name string
	mode summaryMode
}

func (t tuples[T]) read(data []byte) (*tuple.CompactSketch[*keySummary[T]], error) {
	return decoded(errInvalidTuple, t.name, data, func(data []byte) (*tuple.CompactSketch[*keySummary[T]], error) {
		width, header := binary.Size(T(0))+1, 8*int(data[0])
		if header == 0 || header > 8 && header+int(binary.LittleEndian.Uint32(data[8:]))*(8+width) != len(data) ||
			header == 8 && len(data) != header && len(data) != header+8+width {
			return nil, errMalformed // perhaps its summaries have the other type
		}
		stored := make([]byte, width)
		return tuple.Decode(data, theta.DefaultSeed, func(r io.Reader) (*keySummary[T], error) {
			if _, err := io.ReadFull(r, stored); err != nil || stored[width-1] > byte(modeAlwaysOne) {
				return nil, errMalformed
			}
			s := &keySummary[T]{mode: summaryMode(stored[width-1])}
			_, err := binary.Decode(stored, binary.LittleEndian, &s.value)
			return s, err
		})
	})
}

// readOther reads the second sketch of an operation. A Theta sketch's keys get neutral summaries.
func (t tuples[T]) readOther(data []byte, isTheta bool) (*tuple.CompactSketch[*keySummary[T]], error) {
	if !isTheta {
		return t.read(data)
	}
	keys, err := readTheta(t.name, data)
	if err != nil {
		return nil, err
	}
	return tuple.NewCompactSketchFromThetaSketch(keys, neutral[T](t.mode), true)
}

func (t tuples[T]) write(sketch *tuple.CompactSketch[*keySummary[T]], err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := tuple.NewEncoder(&out, func(_ io.Writer, s *keySummary[T]) error {
		stored, err := binary.Append(out.AvailableBuffer(), binary.LittleEndian, s.value)
		out.Write(append(stored, byte(s.mode)))
		return err
	})
	err = encoder.Encode(sketch)
	return out.Bytes(), err
}

// setOperation is a union or an intersection.
type setOperation[T measure] interface {
	Update(tuple.Sketch[*keySummary[T]]) error
	OrderedResult() (*tuple.CompactSketch[*keySummary[T]], error)
}

func (t tuples[T]) union(lgK int32) setOperation[T] {
	union, _ := tuple.NewUnion[*keySummary[T]](byMode[T]{t.mode}, tuple.WithUnionLgK(libraryLgSize(lgK))) // its size is checked
	return cutUnion[T]{union, t, 1 << lgK}
}

// cutUnion is a union whose result has at most so many entries.
type cutUnion[T measure] struct {
	setOperation[T]
	tuples[T]
	most int
}

func (u cutUnion[T]) OrderedResult() (*tuple.CompactSketch[*keySummary[T]], error) {
	sketch, err := u.setOperation.OrderedResult()
	if err != nil || int(sketch.NumRetained()) <= u.most {
		return sketch, err
	}
	data, err := u.write(sketch, nil)
	if err != nil {
		return nil, err
	}
	return u.read(keepLeast(data, u.most, 8+binary.Size(T(0))+1))
}

func (t tuples[T]) intersection() setOperation[T] {
	return tuple.NewIntersection[*keySummary[T]](byMode[T]{t.mode})
}

// combine returns the empty sketch if it is given none. With thenTheta, all but its first are Theta sketches.
func (t tuples[T]) combine(operation setOperation[T], thenTheta bool) combination {
	started := false
	return combination{func(data []byte) error {
		sketch, err := t.readOther(data, started && thenTheta)
		if started = true; err != nil {
			return err
		}
		return operation.Update(sketch)
	}, func() ([]byte, error) {
		if !started {
			return t.write(t.union(defaultLgSize).OrderedResult())
		}
		return t.write(operation.OrderedResult())
	}}
}
