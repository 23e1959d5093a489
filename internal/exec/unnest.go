package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (w *worker) startUnnest(node *plan.Unnest, d demand) (*flow, error) {
	below := d.reading(node.List).unfiltered()
	if !plan.IsVolatile(node.List) {
		own := plan.SetOf(node.Output)
		below.filters = slices.DeleteFunc(slices.Clone(d.filters), func(f keyFilter) bool { return own[f.column] })
	}
	f, err := w.start(node.Input, below)
	if err != nil {
		return nil, err
	}
	compiler, exprs := w.compiler(f.columns), []plan.Expr{node.List}
	outline, series := w.Functions.Series(node.List)
	if series != nil {
		exprs[0] = outline
	}
	kept, positions := keep(f.columns, d.need)
	added, outputs := keep(node.Output, d.need)
	f.evaluates(node.List)
	return f.stream(slices.Concat(kept, added), func(w *worker, next push) (push, error) {
		list, err := compiler.Projection(exprs)
		u := &unnester{worker: w, node: node, list: list, series: series, kept: positions, outputs: outputs, next: next, out: scratchBatch(len(kept) + len(added))}
		return untilFailure(exprs, u.push, u.evaluate), err
	}), nil
}

// unnester emits at most a batch at a time, however long the lists are.
type unnester struct {
	*worker
	node          *plan.Unnest
	list          *eval.Projection
	series        function.Filler // if not nil, list yields only the arrays' outlines
	kept, outputs []int           // positions in the input, and in the node's Output
	next          push

	lists *vector.Vector // of the batch in hand
	// These are the rows not yet emitted: the input row and the element of each,
	// and those of them that stand for an empty list.
	rows, elements, padded []uint32
	hasLongRun             bool
	out                    *vector.Batch
}

func (u *unnester) evaluate(b *vector.Batch) (*vector.Batch, error) {
	values, err := u.list.Eval(b)
	if err == nil {
		u.lists = values[0]
	}
	return b, err
}

func (u *unnester) push(b *vector.Batch) error {
	plain := u.lists.Shape == vector.Flat && u.lists.Valid == nil
	for row := 0; row < b.Len; row++ {
		if plain {
			if row = u.takeShort(row, b.Len); row == b.Len {
				break
			}
		}
		stored, at := u.lists.Locate(row)
		from, to := u.bounds(stored, at)
		if from == to || stored.IsNull(at) {
			if from, to = 0, hot.One(u.node.Outer); u.node.Outer {
				u.padded = append(u.padded, uint32(len(u.rows)))
			}
		}
		for from < to {
			from += u.take(row, from, min(to-from, u.BatchRows-len(u.rows)))
			if len(u.rows) == u.BatchRows {
				if err := u.flush(b); err != nil {
					return err
				}
			}
		}
	}
	return u.flush(b)
}

func (u *unnester) bounds(stored *vector.Vector, at int) (from, to int) {
	if u.series != nil {
		return 0, int(vector.Values[int32](stored.Children[0])[at])
	}
	return int(stored.Offsets[at]), int(stored.Offsets[at+1])
}

const shortRun = 8

// takeShort takes whole lists of a few elements, and returns the first row that it left.
// It writes the most that one can have, so that their lengths cause no branch.
func (u *unnester) takeShort(row, end int) int {
	const most = shortRun
	at := len(u.rows)
	rows, elements := slices.Grow(u.rows, u.BatchRows-at)[:u.BatchRows], slices.Grow(u.elements, u.BatchRows-at)[:u.BatchRows]
	offsets, lengths := u.lists.Offsets, []int32(nil)
	if u.series != nil {
		lengths = vector.Values[int32](u.lists.Children[0])
	}
	for ; row < end && at+most < len(rows); row++ {
		var from, n uint32
		if lengths != nil {
			n = uint32(lengths[row])
		} else {
			from, n = uint32(offsets[row]), uint32(offsets[row+1]-offsets[row])
		}
		if n-1 >= most {
			break
		}
		r, e := (*[most]uint32)(rows[at:]), (*[most]uint32)(elements[at:])
		r[0], r[1], r[2], r[3] = uint32(row), uint32(row), uint32(row), uint32(row)
		r[4], r[5], r[6], r[7] = uint32(row), uint32(row), uint32(row), uint32(row)
		e[0], e[1], e[2], e[3] = from, from+1, from+2, from+3
		e[4], e[5], e[6], e[7] = from+4, from+5, from+6, from+7
		at += int(n)
	}
	u.rows, u.elements = rows[:at], elements[:at]
	return row
}

// take adds n elements of one row to those not yet emitted, and returns n.
func (u *unnester) take(row, from, n int) int {
	at := len(u.rows)
	u.rows, u.elements = slices.Grow(u.rows, n)[:at+n], slices.Grow(u.elements, n)[:at+n]
	rows, elements := u.rows[at:], u.elements[at:][:n]
	if u.series != nil && !u.node.Numbered && n > shortRun { // a series needs only where a long run starts
		elements, u.hasLongRun = elements[:1], true
	}
	simd.Count(elements, uint32(from), 1)
	simd.Count(rows, uint32(row), 0)
	return n
}

// fillSeries computes the elements of each input row's run.
func (u *unnester) fillSeries(out *vector.Vector, t *types.Type) {
	out.Reset(t, len(u.rows))
	if !u.hasLongRun && u.lists.Shape == vector.Flat && u.series.Pick(out, u.lists, u.rows, u.elements) {
		return
	}
	for at := 0; at < len(u.rows); {
		stored, i := u.lists.Locate(int(u.rows[at]))
		_, length := u.bounds(stored, i)
		if stored.IsNull(i) {
			at++
			continue
		}
		from := int(u.elements[at])
		n := min(length-from, len(u.rows)-at)
		u.series.Fill(out, at, stored, i, from, n)
		at += n
	}
}

func (u *unnester) flush(b *vector.Batch) error {
	if err := u.check(); err != nil || len(u.rows) == 0 {
		return err
	}
	for c, position := range u.kept {
		spread(u.out.Columns[c], b.Columns[position], u.rows)
	}
	for c, output := range u.outputs {
		u.fill(u.out.Columns[len(u.kept)+c], output)
	}
	u.out.Len, u.out.Partition = len(u.rows), b.Partition
	u.rows, u.elements, u.padded, u.hasLongRun = u.rows[:0], u.elements[:0], u.padded[:0], false
	return u.next(u.out)
}

// fill computes one of the node's Output for the rows not yet emitted.
func (u *unnester) fill(out *vector.Vector, output int) {
	stored, _ := u.lists.Locate(0)
	switch part := output - hot.One(u.node.Numbered); {
	case len(u.padded) == len(u.rows): // there may be no element at all
		out.Reset(u.node.Output[output].Type(), 0)
		out.AppendNulls(len(u.rows))
	case part < 0:
		out.Reset(types.Int, len(u.rows))
		positions := vector.Values[int32](out)
		for i, row := range u.rows {
			_, at := u.lists.Locate(int(row))
			first, _ := u.bounds(stored, at)
			positions[i] = int32(u.elements[i]) - int32(first)
		}
	case u.series != nil:
		u.fillSeries(out, u.node.Output[output].Type())
	case u.node.Inline:
		records := stored.Children[0]
		out.Gather(records.Children[part], u.elements)
		for i := 0; records.Valid != nil && i < len(u.elements); i++ {
			if !records.Valid.Get(int(u.elements[i])) {
				out.SetNull(i)
			}
		}
	default:
		out.Gather(stored.Children[part], u.elements)
	}
	for _, i := range u.padded {
		out.SetNull(int(i))
	}
}
