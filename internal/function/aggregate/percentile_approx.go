package aggregate

import (
	"context"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var plottable = function.OneOf(function.Numeric, types.Date, types.Timestamp, types.TimestampNTZ, yearMonths, dayTimes)

var percentileApprox = function.Aggregate{
	Name:    "percentile_approx",
	Aliases: []string{"approx_percentile"},
	Doc:     "Returns a value near the percentile at a fraction, or at each of an array of them. Its rank is off by at most 1/accuracy of the rows.",
	Example: function.Example{SQL: "percentile_approx(x, 0.5) FROM VALUES (0), (1), (2), (10) t(x)", Want: "1"},
	Args:    function.Args(plottable, function.Any, function.Optional(function.Integral)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		withDefault(b, 3, types.Int, int32(10000), "10000")
		b.Args[2] = coerce.To(b.Settings, b.Args[2], types.Long)
		accuracy, err := Required(b, 2, "accuracy")
		if err != nil {
			return nil, err
		}
		if n := accuracy.(int64); n <= 0 || n > math.MaxInt32 {
			return nil, OutOfRange(b, 2, "accuracy", "(0, 2147483647]")
		}
		err = checkPercentages(b)
		return OneOrMany(b.Args[1], b.Args[0].Type()), err
	},
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		accuracy, _ := function.Literal[int64](call.Args, 2)
		spec := &digestSpec{call.Result, percentagesOf(call.Args), 1 / float64(accuracy)}
		return perGroupOfWords(call, false, func() Summary { return &digest{digestSpec: spec} }), nil
	},
}

// Spark's answers depend on when waiting values are inserted, and samples are thinned.
const (
	mostWaiting = 50000
	mostSamples = 10000
)

type digestSpec struct {
	result      *types.Type
	percentages []float64
	epsilon     float64
}

// digest is the summary of Greenwald and Khanna, "Space-Efficient Online
// Computation of Quantile Summaries" (2001). Its partial state holds the waiting
// values as they are, so a group with few has one answer however it was divided.
type digest struct {
	*digestSpec
	waiting []float64
	samples []rankedSample
	count   int64 // of the values that the samples stand for
}

// rankedSample is a value whose least rank is gap more than the last one's, and whose greatest is slack more again.
type rankedSample struct {
	value      float64
	gap, slack int64
}

func (d *digest) Size() int64 { return bytesOf(d.waiting) + bytesOf(d.samples) }

func (d *digest) Add(in *Input, from, to int) error {
	d.add(in.Doubles()[from:to])
	return nil
}

func (d *digest) add(values []float64) {
	for len(values) > 0 {
		n := min(len(values), mostWaiting-len(d.waiting))
		if d.waiting, values = append(d.waiting, values[:n]...), values[n:]; len(d.waiting) < mostWaiting {
			return
		}
		if d.insertWaiting(); len(d.samples) >= mostSamples {
			d.thin()
		}
	}
}

func (d *digest) allowance(count int64) float64 { return 2 * d.epsilon * float64(count) }

func (d *digest) insertWaiting() {
	sortDoubles(d.waiting)
	old, merged := d.samples, make([]rankedSample, 0, len(d.samples)+len(d.waiting))
	for i, x := range d.waiting {
		for ; len(old) > 0 && old[0].value <= x; old = old[1:] {
			merged = append(merged, old[0])
		}
		d.count++
		next := rankedSample{x, 1, int64(d.allowance(d.count))}
		if len(merged) == 0 || len(old) == 0 && i == len(d.waiting)-1 {
			next.slack = 0 // the ranks of the extremes are known
		}
		merged = append(merged, next)
	}
	d.samples, d.waiting = append(merged, old...), d.waiting[:0]
}

// thin folds each sample into the next where the allowance permits, keeping both extremes.
func (d *digest) thin() {
	s, allowance := d.samples, d.allowance(d.count)
	if len(s) < 2 {
		return
	}
	kept := len(s) - 1
	for i := kept - 1; i > 0; i-- {
		if next := &s[kept]; float64(s[i].gap+next.gap+next.slack) < allowance {
			next.gap += s[i].gap
		} else {
			kept--
			s[kept] = s[i]
		}
	}
	if s[0].value <= s[kept].value {
		kept--
		s[kept] = s[0]
	}
	if d.samples = s[kept:]; kept > len(s)/2 {
		d.samples = slices.Clone(d.samples)
	}
}

func (d *digest) AppendState(dst []byte) []byte {
	return writeSlice(writeSlice(writeSlice(dst, []int64{d.count}), d.samples), d.waiting)
}

func (d *digest) Merge(state []byte) error {
	count, state := readSlice[int64](nil, state)
	samples, state := readSlice[rankedSample](nil, state)
	waiting, _ := readSlice[float64](nil, state)
	switch {
	case d.count == 0:
		d.samples, d.count = samples, count[0]
	case count[0] > 0:
		d.interleave(samples, count[0])
	}
	d.add(waiting)
	return nil
}

// interleave merges in other samples. One that lies between two of the other
// side's takes on that side's uncertainty.
func (d *digest) interleave(samples []rankedSample, count int64) {
	sides, slacks := [2][]rankedSample{d.samples, samples}, [2]int64{int64(d.allowance(d.count)), int64(d.allowance(count))}
	var taken [2]int
	merged := make([]rankedSample, 0, len(d.samples)+len(samples))
	for taken[0] < len(sides[0]) && taken[1] < len(sides[1]) {
		side := 1
		if sides[0][taken[0]].value < sides[1][taken[1]].value {
			side = 0
		}
		next := sides[side][taken[side]]
		if taken[side]++; taken[1-side] > 0 {
			next.slack += slacks[1-side]
		}
		merged = append(merged, next)
	}
	d.samples, d.count = append(append(merged, sides[0][taken[0]:]...), sides[1][taken[1]:]...), d.count+count
	d.thin()
}

func (d *digest) Result() (types.Value, error) {
	final := digest{d.digestSpec, d.waiting, d.samples, d.count}
	if final.insertWaiting(); final.count == 0 {
		return nil, nil
	}
	final.thin()
	return percentileResult(d.result, d.percentages, final.at), nil
}

func (d *digest) at(p float64) float64 {
	if p <= d.epsilon {
		return d.samples[0].value
	}
	var widest, least int64
	for _, s := range d.samples {
		widest = max(widest, s.gap+s.slack)
	}
	rank, tolerance := int64(math.Ceil(p*float64(d.count))), widest/2
	for _, s := range d.samples {
		if least += s.gap; p < 1-d.epsilon && least+s.slack-tolerance <= rank && rank <= least+tolerance {
			return s.value
		}
	}
	return d.samples[len(d.samples)-1].value
}

// sortDoubles sorts with NaN last.
func sortDoubles(values []float64) {
	const fewestForRadix = 512
	if len(values) < fewestForRadix {
		slices.Sort(withoutNaN(values))
		return
	}
	unsorted := slices.Clone(values)
	column := &vector.Vector{Type: types.Double, Len: len(values), Data: vector.AsBytes(unsorted)}
	order, _ := key.Sort(context.Background(), []key.Order{{Values: column}}, len(values))
	for i, row := range order {
		values[i] = unsorted[row]
	}
}
