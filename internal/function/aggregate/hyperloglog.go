package aggregate

import (
	_ "embed" // for the bias tables
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javamath"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errDeviationType = sqlerr.Define("_LEGACY_ERROR_TEMP_1104", "", sqlerr.Analysis, "The second argument should be a double literal.")
	errDeviation     = sqlerr.Define("FAILED_FUNCTION_CALL", "38000", sqlerr.Analysis,
		"The relative standard deviation of <funcName> must be from 0.0003 to 0.39.")
)

const (
	leastPrecision  = 4
	tabledPrecision = 18
	mostPrecision   = 24
)

var approxCountDistinct = function.Aggregate{
	Name:    "approx_count_distinct",
	Doc:     "Estimates the number of distinct values with HyperLogLog++. The second argument is the relative standard deviation, 0.05 by default.",
	Example: function.Example{SQL: "approx_count_distinct(x) FROM VALUES (1), (1), (2), (3) t(x)", Want: "3"},
	Args:    function.Args(function.Any, function.Optional(function.Any)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		deviation, ok := function.Literal[float64](b.Args, 1)
		if unscaled, isDecimal := function.Literal[types.Int128](b.Args, 1); isDecimal {
			deviation = decimal.Float64(unscaled, b.Args[1].Type().Scale)
		} else if len(b.Args) == 1 {
			deviation = 0.05
		} else if !ok {
			return nil, errDeviationType.New()
		}
		precision := math.Ceil(2 * javamath.Log(1.106/deviation) / math.Ln2)
		if !(precision >= leastPrecision && precision <= mostPrecision) {
			return nil, errDeviation.New("funcName", types.Quote(b.Name))
		}
		b.Args, b.Labels = []plan.Expr{b.Args[0], &plan.Literal{Value: int32(precision), Result: types.Int}}, b.Labels[:1]
		return types.Long, nil
	},
	Null:   function.NotNull,
	Traits: plan.Idempotent,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		precision, _ := function.Literal[int32](call.Args, 1)
		return perGroupOfWords(call, true, func() Summary { return &hyperLogLog{precision: uint8(precision)} }), nil
	},
}

// hyperLogLog follows Heule, Nunkesser and Hall, "HyperLogLog in Practice" (2013).
type hyperLogLog struct {
	precision uint8
	registers []uint8
	// early holds updates, each a register's index and then a byte of its value,
	// while they take less room than the registers would.
	early []uint32
}

func (h *hyperLogLog) Size() int64 { return bytesOf(h.registers) + bytesOf(h.early) }

func (h *hyperLogLog) Add(in *Input, from, to int) error {
	p := h.precision
	for _, hash := range in.Hashes()[from:to] {
		h.raise(uint32(hash>>(64-p)), uint8(bits.LeadingZeros64(hash<<p|1<<(p-1))+1))
	}
	return nil
}

func (h *hyperLogLog) raise(index uint32, value uint8) {
	if h.registers != nil {
		h.registers[index] = max(h.registers[index], value)
	} else if h.early = append(h.early, index<<8|uint32(value)); len(h.early) > 1<<h.precision/8 {
		h.expand()
	}
}

func (h *hyperLogLog) expand() {
	h.registers = make([]uint8, 1<<h.precision)
	h.replay(h.early)
	h.early = nil
}

func (h *hyperLogLog) replay(updates []uint32) {
	for _, update := range updates {
		h.raise(update>>8, uint8(update))
	}
}

func (h *hyperLogLog) AppendState(dst []byte) []byte {
	return append(writeSlice(dst, h.early), h.registers...)
}

func (h *hyperLogLog) Merge(state []byte) error {
	early, registers := readSlice[uint32](nil, state)
	if h.replay(early); len(registers) > 0 && h.registers == nil {
		h.expand()
	}
	for i, value := range registers {
		h.registers[i] = max(h.registers[i], value)
	}
	return nil
}

func (h *hyperLogLog) Result() (types.Value, error) {
	m := float64(int(1) << h.precision)
	linear := func(zeros float64) float64 { return m * javamath.Log(m/zeros) }
	if h.registers == nil { // so few registers are set that counting them is the estimate
		slices.Sort(h.early)
		used := slices.CompactFunc(slices.Clone(h.early), func(a, b uint32) bool { return a>>8 == b>>8 })
		return int64(math.Round(linear(m - float64(len(used))))), nil
	}
	var sum, zeros float64
	for _, value := range h.registers {
		if sum += 1 / float64(uint64(1)<<value); value == 0 {
			zeros++
		}
	}
	alpha, row := 0.7213/(1+1.079/m), int(h.precision-leastPrecision)
	if row < 3 {
		alpha = [...]float64{0.673, 0.697, 0.709}[row]
	}
	estimate, tabled := alpha*m*m/sum, h.precision <= tabledPrecision
	switch {
	case zeros > 0 && (tabled && linear(zeros) <= linearLimits[row] || estimate <= 2.5*m):
		estimate = linear(zeros)
	case tabled && estimate < 5*m:
		estimate -= biasNear(estimate, biasTables()[2*row], biasTables()[2*row+1])
	}
	return int64(math.Round(estimate)), nil
}

// linearLimits is, for each precision, how far counting the empty registers is trusted.
var linearLimits = [...]float64{10, 20, 40, 80, 220, 400, 900, 1800, 3100, 6500, 15500, 20000, 50000, 120000, 350000}

//go:embed hyperloglog_bias.txt
var biasText string

var biasTables = sync.OnceValue(func() (tables [][]float64) {
	for line := range strings.Lines(biasText) {
		if line[0] == '#' {
			continue
		}
		var row []float64
		for field := range strings.FieldsSeq(line) {
			x, _ := strconv.ParseFloat(field, 64)
			row = append(row, x)
		}
		tables = append(tables, row)
	}
	return tables
})

// biasNear averages the biases of the six raw estimates nearest to e. The table is
// not quite sorted, so the result depends on the probes of the search, which are Java's.
func biasNear(e float64, estimates, biases []float64) float64 {
	const neighbours = 6
	at := 0
	for last := len(estimates) - 1; at <= last; {
		if middle := (at + last) / 2; estimates[middle] < e {
			at = middle + 1
		} else {
			last = middle - 1
		}
	}
	from := max(at-neighbours+1, 0)
	for from+neighbours < len(estimates) && math.Abs(e-estimates[from+neighbours]) < math.Abs(e-estimates[from]) {
		from++
	}
	var sum float64
	nearest := biases[from:min(from+neighbours, len(biases))]
	for _, bias := range nearest {
		sum += bias
	}
	return sum / float64(len(nearest))
}
