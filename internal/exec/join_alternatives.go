package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// alternative is one way for rows to pair in a join that has no selective key,
// such as one side of a = b OR c = d. Each has an index. A left row meets only
// the right rows that some index finds, and the join's own conditions judge those.
// If a key raises an error, every pair is judged instead: a condition may guard it.
type alternative struct {
	keys  []plan.JoinKey // beside the join's own
	index *key.Index
}

const mostAlternatives = 16

// findAlternatives returns ways to pair that cover every pair which matters, or nil.
func (j *join) findAlternatives() (found []alternative) {
	var ways [][]plan.JoinKey
	if j.Test != nil {
		ways = unknownOrEqual(j.equalities(j.Test))
	} else if !slices.ContainsFunc(j.Keys, func(k plan.JoinKey) bool { return !isLiteral(k.Left) && !isLiteral(k.Right) }) {
		ways = j.disjunction()
	}
	for _, keys := range ways {
		found = append(found, alternative{keys: keys})
	}
	return found
}

// disjunction returns the keys of each branch of an OR in the condition, if all have some.
func (j *join) disjunction() [][]plan.JoinKey {
	for _, conjunct := range plan.Conjuncts(j.Condition) {
		ways := j.branches(conjunct)
		if len(ways) > 1 && len(ways) <= mostAlternatives && !slices.ContainsFunc(ways, func(keys []plan.JoinKey) bool { return keys == nil }) {
			return ways
		}
	}
	return nil
}

func (j *join) branches(e plan.Expr) (ways [][]plan.JoinKey) {
	switch e := e.(type) {
	case *plan.Or:
		for _, arg := range e.Args {
			ways = append(ways, j.branches(arg)...)
		}
	case *plan.In:
		for _, item := range e.List {
			ways = append(ways, j.equalities(&plan.Compare{Op: plan.Equal, Left: e.Input, Right: item}))
		}
	default:
		ways = append(ways, j.equalities(e))
	}
	return ways
}

// equalities returns the conjuncts of e that equate the two sides, or one side
// and a constant.
func (j *join) equalities(e plan.Expr) (keys []plan.JoinKey) {
	left, right := plan.SetOf(j.Left.Columns()), plan.SetOf(j.Right.Columns())
	for _, conjunct := range plan.Conjuncts(e) {
		c, ok := conjunct.(*plan.Compare)
		if !ok || c.Op != plan.Equal && c.Op != plan.NotDistinct || plan.IsVolatile(c) {
			continue
		}
		k := plan.JoinKey{Left: c.Left, Right: c.Right, NullSafe: c.Op == plan.NotDistinct}
		if !left.Covers(k.Left) || !right.Covers(k.Right) {
			k.Left, k.Right = k.Right, k.Left
		}
		if left.Covers(k.Left) && right.Covers(k.Right) {
			keys = append(keys, k)
		}
	}
	return keys
}

// unknownOrEqual returns the ways for equalities not to be false: first that all
// hold, which is the only way to be true, and then the ways to meet a null.
func unknownOrEqual(keys []plan.JoinKey) [][]plan.JoinKey {
	if keys == nil {
		return nil
	}
	const spelledOut = 2 // each triples the number of indexes
	head, tail := keys[:min(len(keys), spelledOut)], keys[min(len(keys), spelledOut):]
	ways := [][]plan.JoinKey{nil}
	for i, k := range head {
		var longer [][]plan.JoinKey
		for _, way := range ways {
			for _, choice := range append([]plan.JoinKey{k}, anyNull(head[i:i+1])...) {
				longer = append(longer, append(slices.Clip(way), choice))
			}
		}
		ways = longer
	}
	for _, choice := range anyNull(tail) {
		ways = append(ways, append(slices.Clip(head), choice))
	}
	ways[0] = keys
	return ways
}

// anyNull returns a key for each side, which pairs the rows that have a null in
// one of keys with every row of the other side.
func anyNull(keys []plan.JoinKey) (choices []plan.JoinKey) {
	var left, right []plan.Expr
	for _, k := range keys {
		if k.Left.Nullable() {
			left = append(left, &plan.IsNull{Input: k.Left})
		}
		if k.Right.Nullable() {
			right = append(right, &plan.IsNull{Input: k.Right})
		}
	}
	// OR NULL turns false into null, which no index holds or seeks.
	unknown := plan.Null(types.Boolean)
	if left != nil {
		choices = append(choices, plan.JoinKey{Left: &plan.Or{Args: append(left, unknown)}, Right: plan.Bool(true)})
	}
	if right != nil {
		choices = append(choices, plan.JoinKey{Left: plan.Bool(true), Right: &plan.Or{Args: append(right, unknown)}})
	}
	return choices
}

// alternativeKeys returns the keys of all alternatives, in order.
func (j *join) alternativeKeys() (left, right []plan.Expr) {
	for _, a := range j.alternatives {
		for _, k := range a.keys {
			left, right = append(left, k.Left), append(right, k.Right)
		}
	}
	return left, right
}

// indexAlternatives is given the index of the join's own keys to add to.
func (j *join) indexAlternatives(w *worker, own key.IndexSpec) error {
	if j.index.Next == nil { // no row has several candidates
		return nil
	}
	if j.alternatives = j.findAlternatives(); j.alternatives == nil {
		return nil
	}
	_, exprs := j.alternativeKeys()
	rows := &vector.Batch{Columns: j.right.Columns[:len(j.rightColumns)], Len: j.right.Len}
	store := &rowStore{chunks: []chunk{{Batch: rows}}, rows: rows.Len, partitions: 1}
	f, _, positions := w.withValues(store.flow(j.rightColumns), nil, exprs)
	store, err := w.collectOr(f, j.account, 0, nil)
	if err != nil {
		j.alternatives = nil
		return w.check()
	}
	keys, err := w.concat(store, 0)
	if err != nil {
		return err
	}
	own.Parallel = func(tasks int, task func(int)) error { // last first, so that chains ascend
		for i := tasks - 1; i >= 0; i-- {
			task(i)
		}
		return w.check()
	}
	for i, a := range j.alternatives {
		spec := own
		for _, k := range a.keys {
			spec.Keys, spec.NullSafe = append(slices.Clip(spec.Keys), keys.Columns[positions[0]]), append(slices.Clip(spec.NullSafe), k.NullSafe)
			positions = positions[1:]
		}
		if j.alternatives[i].index, err = key.NewIndex(spec); err != nil {
			return err
		}
	}
	return nil
}

// merger walks each left row's chains in all alternatives as one. Chains ascend,
// so it meets each right row once, and in order.
type merger struct {
	alternatives []alternative
	keys         *eval.Projection
	finders      []key.Finder
	merging      bool       // whether it serves this batch
	heads        [][]uint32 // for each alternative and left row
}

func (j *join) newMerger(w *worker) (m merger, err error) {
	m = merger{alternatives: j.alternatives, heads: make([][]uint32, len(j.alternatives))}
	for _, a := range j.alternatives {
		m.finders = append(m.finders, key.Finder{Index: a.index})
	}
	left, _ := j.alternativeKeys()
	compiler := w.compiler(j.leftColumns)
	m.keys, err = compiler.Projection(left)
	return m, err
}

// start sets chains to the first right row for each row of b, given the join's own keys.
func (m *merger) start(b *vector.Batch, own []*vector.Vector, chains []uint32) {
	keys, err := m.keys.Eval(b)
	if m.merging = err == nil; !m.merging {
		return
	}
	for i, a := range m.alternatives {
		m.heads[i], keys = m.finders[i].Find(slices.Concat(own, keys[:len(a.keys)]), b.Len), keys[len(a.keys):]
		if i == 0 {
			copy(chains, m.heads[i])
		}
		for row, head := range m.heads[i] {
			chains[row] = min(chains[row], head)
		}
	}
}

// after returns the right row that follows at, for a left row.
func (m *merger) after(row int, at uint32) uint32 {
	next := uint32(key.None)
	for i, heads := range m.heads {
		if heads[row] == at {
			heads[row] = m.alternatives[i].index.After(at)
		}
		next = min(next, heads[row])
	}
	return next
}

// staysUnknown reports whether a left row's mark is null, and no pair is left that could make it true.
func (p *prober) staysUnknown(row uint32) bool {
	return p.merger.merging && p.test != nil && p.merger.heads[0][row] == key.None && p.mark.IsNull(int(row))
}
