package exec

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// rangeIndex serves a join with inequalities, such as a time within a period, or
// periods that overlap. It sorts each chain by a right value that some left value
// bounds from above, and notes the greatest so far of one that is bounded from below.
// Two searches then leave a left row one stretch of its chain, which the condition judges.
// If a value raises an error, every pair is judged instead: a condition may guard it.
type rangeIndex struct {
	bounds  []inequality // one or two
	reverse bool         // there is only a bound from below, so words are inverted

	rows           []uint32 // chain by chain
	sorted, reach  []uint64 // for each of rows, the words of the two values
	starts, counts []uint32 // for each chain's head, its part of rows
}

// inequality says that right is at most left, or at least.
type inequality struct {
	left, right plan.Expr
	atMost      bool
}

// inequalities returns the condition's first bound from above, and its first from below.
func (j *join) inequalities() (bounds []inequality) {
	left, right := plan.SetOf(j.Left.Columns()), plan.SetOf(j.Right.Columns())
	for _, conjunct := range plan.Conjuncts(j.Condition) {
		c, ok := conjunct.(*plan.Compare)
		if !ok || plan.IsVolatile(c) || !key.HasWords(c.Left.Type()) || !types.Equal(c.Left.Type(), c.Right.Type()) {
			continue
		}
		if !left.Covers(c.Left) {
			c = &plan.Compare{Op: c.Op.Flip(), Left: c.Right, Right: c.Left}
		}
		bound := inequality{c.Left, c.Right, c.Op == plan.Greater || c.Op == plan.GreaterOrEqual}
		if (bound.atMost || c.Op == plan.Less || c.Op == plan.LessOrEqual) && !left.Covers(c.Right) && !right.Covers(c.Left) &&
			left.Covers(c.Left) && right.Covers(c.Right) && (len(bounds) == 0 || len(bounds) == 1 && bounds[0].atMost != bound.atMost) {
			bounds = append(bounds, bound)
		}
	}
	if len(bounds) == 2 && !bounds[0].atMost {
		slices.Reverse(bounds)
	}
	return bounds
}

func (j *join) indexRanges(w *worker) error {
	const leastChain, bytesPerRow = 16, 48
	x, n := &rangeIndex{bounds: j.inequalities()}, j.right.Len
	if x.bounds == nil || j.alternatives != nil || j.index.Next == nil || !j.account.MayKeep(bytesPerRow*int64(n)) {
		return nil
	}
	heads := j.index.Heads()
	if n < leastChain*len(heads) {
		return nil
	}
	x.reverse = !x.bounds[0].atMost
	words, ok := x.rightWords(w, j)
	if !ok {
		return w.check()
	}
	x.rows, x.starts, x.counts = make([]uint32, 0, n), make([]uint32, n), make([]uint32, n)
	for _, head := range heads {
		start := len(x.rows)
		for row := head; row != key.None; row = j.index.Next[row] {
			if words.present.Get(int(row)) {
				x.rows = append(x.rows, row)
			}
		}
		x.starts[head], x.counts[head] = uint32(start), uint32(len(x.rows)-start)
		slices.SortFunc(x.rows[start:], func(a, b uint32) int { return cmp.Or(cmp.Compare(words.of[0][a], words.of[0][b]), cmp.Compare(a, b)) })
		var reach uint64
		for _, row := range x.rows[start:] {
			reach = max(reach, words.of[len(x.bounds)-1][row])
			x.sorted, x.reach = append(x.sorted, words.of[0][row]), append(x.reach, reach)
		}
		if err := w.check(); err != nil {
			return err
		}
	}
	j.ranges = x
	return j.account.Grow(bytesPerRow * int64(n))
}

// boundWords is the words of each bound's value for some rows, and the rows where none is null.
type boundWords struct {
	of      [2][]uint64
	present vector.Bitmap

	values *eval.Projection
	words  key.Words
	nulls  vector.Vector
}

func (b *boundWords) compile(compiler eval.Compiler, x *rangeIndex, side func(inequality) plan.Expr) (err error) {
	var exprs []plan.Expr
	for _, bound := range x.bounds {
		exprs = append(exprs, side(bound))
	}
	b.values, err = compiler.Projection(exprs)
	return err
}

// load reports false if a value raises an error.
func (b *boundWords) load(x *rangeIndex, rows *vector.Batch) bool {
	values, err := b.values.Eval(rows)
	if err != nil {
		return false
	}
	b.nulls.Reset(types.Boolean, rows.Len)
	for i, v := range values {
		b.of[i] = append(b.of[i][:0], b.words.Of(key.Order{Values: v, Descending: x.reverse})...)
		b.nulls.AddNulls(v)
	}
	b.present = b.nulls.MutableValid()
	return true
}

func (x *rangeIndex) rightWords(w *worker, j *join) (*boundWords, bool) {
	var rows vector.Batch
	rows.Slice(&vector.Batch{Columns: j.right.Columns[:len(j.rightColumns)]}, 0, j.right.Len)
	words := new(boundWords)
	return words, words.compile(w.compiler(j.rightColumns), x, func(b inequality) plan.Expr { return b.right }) == nil && words.load(x, &rows)
}

// ranger walks each left row's stretch of a [rangeIndex] in place of its chain.
type ranger struct {
	boundWords
	ranging bool     // whether it serves this batch
	ends    []uint32 // for each left row
}

// start turns the heads of chains into positions among the index's rows.
func (r *ranger) start(x *rangeIndex, b *vector.Batch, chains []uint32) {
	if r.ranging = r.load(x, b); !r.ranging {
		return
	}
	r.ends = hot.Sized(r.ends, b.Len)
	for row, head := range chains {
		if chains[row] = key.None; head == key.None || !r.present.Get(row) {
			continue
		}
		from := x.starts[head]
		to := from + countAtMost(x.sorted[from:from+x.counts[head]], r.of[0][row])
		if len(x.bounds) == 2 && r.of[1][row] > 0 {
			from += countAtMost(x.reach[from:to], r.of[1][row]-1)
		}
		if r.ends[row] = to; from < to {
			chains[row] = from
		}
	}
}

// countAtMost searches ascending words with no branch that depends on them.
func countAtMost(words []uint64, most uint64) uint32 {
	if len(words) == 0 {
		return 0
	}
	at := 0
	for n := len(words); n > 1; n -= n / 2 {
		at += n / 2 & -hot.One(words[at+n/2] <= most)
	}
	return uint32(at + hot.One(words[at] <= most))
}
