package sketch

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/datasketches-go/frequencies"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func topKError(name, state, template string) sqlerr.Condition {
	return sqlerr.Define("APPROX_TOP_K_"+name, state, sqlerr.Runtime, template)
}

var (
	errNullCount      = topKError("NULL_ARG", "22004", "<argName> of approx_top_k must not be NULL.")
	errNotPositive    = topKError("NON_POSITIVE_ARG", "22023", "<argName> of approx_top_k must be positive, but it is <argValue>.")
	errTooManyTracked = topKError("MAX_ITEMS_TRACKED_EXCEEDS_LIMIT", "22023", "approx_top_k can track <limit> items, not <maxItemsTracked>.")
	errTooFewTracked  = topKError("MAX_ITEMS_TRACKED_LESS_THAN_K", "22023", "approx_top_k cannot return <k> items if it tracks <maxItemsTracked>.")
	errTrackedDiffers = topKError("SKETCH_SIZE_NOT_MATCH", "42846", "Sketches of the sizes <size1> and <size2> can be combined only into a given size.")
	errInvalidTopK    = invalidBuffer("APPROX_TOP_K", "22000", "approx_top_k_accumulate")
)

const (
	defaultTop     = int32(5)
	defaultTracked = int32(10000)
	mostTracked    = 1000000
	sameTracked    = int32(-1) // a combination has the size of its sketches
)

func registerTopK(r *function.Registry) {
	const top, sketch = `[{"item":1,"count":2}]`, "approx_top_k_accumulate(x)"
	estimated := function.Example{SQL: "approx_top_k_estimate(" + sketch + ", 1)" + threeValues, Want: top}
	r.AddAggregates(function.Aggregate{
		Name:        "approx_top_k",
		Doc:         "Returns the k most frequent values and their counts, which are exact while the distinct values are no more than it tracks.",
		Example:     function.Example{SQL: "approx_top_k(x, 1)" + threeValues, Want: top},
		Args:        function.Args(function.Any, function.Default(types.Int, defaultTop), function.Default(types.Int, defaultTracked)),
		ResultOf:    bindTopK(false, topType, "K", "Number of items tracked"),
		Null:        function.NotNull,
		Accumulator: newTopK,
	}, function.Aggregate{
		Name:        "approx_top_k_accumulate",
		Doc:         "Returns a sketch of the most frequent values, for approx_top_k_combine and approx_top_k_estimate.",
		Example:     estimated,
		Args:        function.Args(function.Any, function.Default(types.Int, defaultTracked)),
		ResultOf:    bindTopK(false, stateType, "Number of items tracked"),
		Null:        function.NotNull,
		Accumulator: newTopK,
	}, function.Aggregate{
		Name:        "approx_top_k_combine",
		Doc:         "Merges sketches of the most frequent values into one that tracks so many.",
		Example:     function.Example{SQL: "approx_top_k_estimate(approx_top_k_combine(s), 1) FROM (SELECT " + sketch + " s" + threeValues + " GROUP BY x)", Want: top},
		Args:        function.Args(function.AnyStruct, function.Default(types.Int, sameTracked)),
		ResultOf:    bindTopK(true, stateType, "Number of items tracked"),
		Null:        function.NotNull,
		Accumulator: newTopK,
	})
	addReaders(r, function.Scalar{
		Name:     "approx_top_k_estimate",
		Doc:      "Returns the k most frequent values of a sketch, and their counts.",
		Example:  estimated,
		Args:     function.Args(function.AnyStruct, function.Default(types.Int, defaultTop)),
		ResultOf: bindTopK(true, topType, "K"),
		Kernel:   byRow(estimateTopK),
	})
}

func topType(item *types.Type) *types.Type {
	return types.Array(types.Struct(types.Field{Name: "item", Type: item, Nullable: true}, types.Field{Name: "count", Type: types.Long}), false)
}

// The fields of a sketch's struct.
const (
	sketchField = iota
	trackedField
	itemField
)

func stateType(item *types.Type) *types.Type {
	return types.Struct(types.Field{Name: "sketch", Type: types.Binary}, types.Field{Name: "maxItemsTracked", Type: types.Int},
		types.Field{Name: "itemDataType", Type: item, Nullable: true}, types.Field{Name: "itemDataTypeDDL", Type: types.String})
}

// bindTopK checks a call of values or of sketches, whose constant options errors call by the given names.
func bindTopK(ofSketches bool, result func(item *types.Type) *types.Type, options ...string) func(*function.Binding) (*types.Type, error) {
	return func(b *function.Binding) (*types.Type, error) {
		t := b.Args[0].Type()
		if ofSketches {
			if len(t.Fields) != 4 || !slices.EqualFunc(t.Fields, stateType(t.Fields[itemField].Type).Fields,
				func(a, b types.Field) bool { return a.Type.Kind == b.Type.Kind }) {
				return nil, checkFailed(b, "the state must be a struct such as approx_top_k_accumulate returns")
			}
			t = t.Fields[itemField].Type
		}
		if t.IsCollated() {
			return nil, sqlerr.NotImplemented("%s of a collated string", b.Name)
		}
		if _, ok := formatOf(t); !ok {
			name, _, _ := strings.Cut(t.String(), "<")
			return nil, checkFailed(b, name+" columns are not supported")
		}
		if err := foldOptions(b, 1); err != nil {
			return nil, err
		}
		for i, name := range options {
			if _, ok := b.Args[i+1].(*plan.Literal); !ok {
				return nil, checkFailed(b, name+" must be a constant literal")
			}
		}
		return result(t), nil
	}
}

func positive(args []plan.Expr, i int, name string) (int32, error) {
	n, ok := function.Literal[int32](args, i)
	switch {
	case !ok:
		return 0, errNullCount.New("argName", types.Quote(name))
	case n <= 0:
		return 0, errNotPositive.New("argName", types.Quote(name), "argValue", strconv.Itoa(int(n)))
	}
	return n, nil
}

func checkTracked(tracked, k int32) error {
	switch text := strconv.Itoa(int(tracked)); {
	case tracked > mostTracked:
		return errTooManyTracked.New("maxItemsTracked", text, "limit", strconv.Itoa(mostTracked))
	case tracked < k:
		return errTooFewTracked.New("maxItemsTracked", text, "k", strconv.Itoa(int(k)))
	}
	return nil
}

func newTopK(call *plan.AggregateCall) (function.Accumulator, error) {
	spec, t, last := topK{name: call.Name}, call.Args[0].Type(), len(call.Args)-1
	var errK, errTracked error
	if spec.combines = t.Kind == types.KindStruct; spec.combines {
		t = t.Fields[itemField].Type
	}
	if call.Result.Kind == types.KindArray {
		spec.k, errK = positive(call.Args, 1, "k")
	}
	if size, _ := function.Literal[int32](call.Args, last); !spec.combines || size != sameTracked {
		spec.tracked, errTracked = positive(call.Args, last, "maxItemsTracked")
		spec.sized = true
	}
	spec.format, _ = formatOf(t)
	return aggregate.PerGroupWithNulls(call, func() aggregate.Summary { return new(spec) }),
		cmp.Or(errK, errTracked, checkTracked(spec.tracked, spec.k))
}

func estimateTopK(call *plan.Call, args []*vector.Vector, row int) (types.Value, error) {
	state, at := args[0].Locate(row)
	t, tracked := topK{name: call.Name}, vector.Values[int32](state.Children[trackedField])[at]
	t.format, _ = formatOf(state.Type.Fields[itemField].Type)
	k, err := positive(call.Args, 1, "k")
	if err = cmp.Or(err, checkTracked(tracked, k)); err != nil {
		return nil, err
	}
	if t.items, t.nulls, err = t.read(state.Children[sketchField].Bytes(at)); err != nil {
		return nil, err
	}
	return t.top(int(k))
}

// topK counts a group's frequent items. Its serialized form is their sketch, then the number of nulls.
type topK struct {
	name            string
	format          itemFormat
	k, tracked      int32 // k is 0 if the result is the sketch
	sized, combines bool

	items   *frequencies.ItemsSketch[item]
	nulls   int64
	longest int
}

func (t *topK) sketch() *frequencies.ItemsSketch[item] {
	if t.items == nil {
		slots := 1 << bits.Len32(uint32(max((4*t.tracked+2)/3, 8)-1)) // a table is at most three quarters full
		t.items, _ = frequencies.NewFrequencyItemsSketchWithMaxMapSize[item](slots, t.format, t.format)
	}
	return t.items
}

func (t *topK) Size() int64 {
	const slotBytes = 48
	if t.items == nil {
		return 0
	}
	return int64(t.items.GetCurrentMapCapacity()*slotBytes + t.items.GetNumActiveItems()*t.longest)
}

func (t *topK) Add(in *aggregate.Input, from, to int) (err error) {
	v := in.Args[0]
	for i := from; i < to && err == nil; i++ {
		switch {
		case v.IsNull(i) && t.combines:
		case v.IsNull(i):
			t.nulls++
		case t.combines:
			err = t.merge(vector.Values[int32](v.Children[trackedField])[i], v.Children[sketchField].Bytes(i))
		default:
			err = t.count(t.format.at(v, i))
		}
	}
	return err
}

func (t *topK) count(x item) error {
	if x.text != "" {
		if seen, _ := t.sketch().GetEstimate(x); seen == 0 { // the sketch will keep it
			x.text, t.longest = strings.Clone(x.text), max(t.longest, len(x.text))
		}
	}
	return t.sketch().Update(x)
}

func (t *topK) read(data []byte) (items *frequencies.ItemsSketch[item], nulls int64, err error) {
	items, err = decoded(errInvalidTopK, t.name, data, func(data []byte) (*frequencies.ItemsSketch[item], error) {
		const lgMostByte, lgSlotsByte, lgLimit, countByte = 3, 4, 21, 8
		end := len(data) - 8
		if max(data[lgMostByte], data[lgSlotsByte]) > lgLimit || end > countByte && int(binary.LittleEndian.Uint32(data[countByte:])) > end {
			return nil, errMalformed
		}
		nulls = int64(binary.BigEndian.Uint64(data[end:]))
		return frequencies.NewFrequencyItemsSketchFromSlice[item](data[:end:end], t.format, t.format)
	})
	return items, nulls, err
}

func (t *topK) merge(tracked int32, data []byte) (err error) {
	defer catchDamage(&err)
	items, nulls, err := t.read(data)
	switch {
	case err != nil || tracked <= 0: // a state of no sketches has no size
		return err
	case t.tracked == 0:
		t.tracked, t.items = min(tracked, mostTracked), nil
	case !t.sized && tracked != t.tracked:
		return errTrackedDiffers.New("size1", strconv.Itoa(int(t.tracked)), "size2", strconv.Itoa(int(tracked)))
	}
	t.nulls, t.longest = t.nulls+nulls, max(t.longest, len(data)/max(items.GetNumActiveItems(), 1))
	_, err = t.sketch().Merge(items)
	return err
}

func (t *topK) appendSketch(dst []byte) []byte {
	const fewItems = 256 // the library takes time that grows with their square
	if t.sketch().GetNumActiveItems() > fewItems {
		dst = t.appendMany(dst)
	} else {
		data, _ := t.items.ToSlice() // it fails only for want of a format
		dst = append(dst, data...)
	}
	return binary.BigEndian.AppendUint64(dst, uint64(t.nulls))
}

// appendMany writes the library's format, but with the items by falling count.
func (t *topK) appendMany(dst []byte) []byte {
	const headerWords, version, family = 4, 1, 10
	lgSlots := func(capacity int) byte { return byte(bits.Len(uint(capacity))) } // three quarters of a power of two
	rows, _ := t.items.GetFrequentItemsWithThreshold(0, frequencies.ErrorTypeEnum.NoFalseNegatives)
	dst = append(dst, headerWords, version, family, lgSlots(t.items.GetMaximumMapCapacity()), lgSlots(t.items.GetCurrentMapCapacity()), 0, 0, 0)
	for _, word := range []int64{int64(len(rows)), t.items.GetStreamLength(), t.items.GetMaximumError()} {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
	}
	items := make([]item, len(rows))
	for i, row := range rows {
		items[i], dst = row.GetItem(), binary.LittleEndian.AppendUint64(dst, uint64(row.GetLowerBound()))
	}
	return append(dst, t.format.SerializeManyToSlice(items)...)
}

func (t *topK) AppendState(dst []byte) []byte {
	return t.appendSketch(binary.BigEndian.AppendUint32(dst, uint32(t.tracked)))
}

func (t *topK) Merge(state []byte) error {
	return t.merge(int32(binary.BigEndian.Uint32(state)), state[4:])
}

func (t *topK) Result() (types.Value, error) {
	if t.k > 0 {
		return t.top(int(t.k))
	}
	ddl := "item " + t.format.SQL() + " NOT NULL"
	if t.format.Kind == types.KindString {
		ddl = "item string not null"
	}
	return []types.Value{string(t.appendSketch(nil)), cmp.Or(t.tracked, sameTracked), nil, ddl}, nil
}

func (t *topK) top(k int) (types.Value, error) {
	rows, err := t.sketch().GetFrequentItems(frequencies.ErrorTypeEnum.NoFalsePositives)
	top := []types.Value{}
	for nulls := t.nulls; len(top) < k && (nulls > 0 || len(rows) > 0); {
		if len(rows) == 0 || nulls > rows[0].GetEstimate() {
			top, nulls = append(top, []types.Value{nil, nulls}), 0
		} else {
			top, rows = append(top, []types.Value{t.format.value(rows[0].GetItem()), rows[0].GetEstimate()}), rows[1:]
		}
	}
	return top, err
}
