package exec

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// spillRight is the overflow of a join's right side.
func (j *join) spillRight(w *worker, store *rowStore) error {
	s := w.newScatter(j.spilled, j.account)
	var b, keys vector.Batch
	add := w.slim(func(b *vector.Batch) error { return s.add(w, b, pick(&keys, b, j.keyPositions).Columns) })
	for i, c := range store.chunks {
		if pick(&keys, c.Batch, j.keyPositions); j.isIn && hasNull(keys.Columns[0], c.Len) {
			j.spilled.mutex.Lock()
			j.rightHasNull = true
			j.spilled.mutex.Unlock()
		}
		for k, column := range keys.Columns {
			j.surveys[k].Note(column)
		}
		err := w.inBatches(0, c.Len, func(from, n int) error {
			b.Slice(c.Batch, from, n)
			return add(&b)
		})
		if err != nil {
			return err
		}
		store.chunks[i].Batch = nil
	}
	return s.close(w)
}

// spilledKeys makes the filters of a right side that is on disk, when a scan asks.
type spilledKeys struct {
	*join
	worker  *worker
	filters map[int]*key.Filter
}

func (s *spilledKeys) HasFilter(k int) bool { return s.filters[k] != nil }

func (s *spilledKeys) Filter(k int) (*key.Filter, error) {
	if filter, ok := s.filters[k]; ok {
		return filter, nil
	}
	filter, err := s.surveys[k].Filter(s.worker.Pool.budget.Part(1), s.account)
	if s.filters[k] = filter; filter == nil || err != nil {
		return nil, err
	}
	partitions := &tickets{count: hashPartitions}
	return filter, s.worker.fork(s.worker.Pool.threads(), func(w *worker, _ int) error {
		add, buffer := filter.Adder(), new(spill.Buffer)
		return w.each(partitions, func(p int) error {
			return w.readBlocks(s.spilled.blocks[p], s.spilled.types, buffer, func(b *vector.Batch) error {
				add(b.Columns[s.keyPositions[k]])
				return nil
			})
		})
	})
}

func hasNull(v *vector.Vector, n int) bool { return v.Valid != nil && v.Valid.Count(n) < n }

// leftScatter is the sink of the left side of a join whose right side has spilled.
type leftScatter struct {
	*scatter
	keys *eval.Projection
}

func (s leftScatter) push(w *worker, b *vector.Batch) error {
	keys, err := s.keys.Eval(b)
	if err != nil {
		return err
	}
	return s.add(w, b, keys)
}

// probeSpilled spills the left side too, by the same hash. A morsel joins a few partitions.
func (j *join) probeSpilled(w *worker, left *flow, output []*plan.Column) (*flow, error) {
	file := &hashFile{types: typesOf(left.columns)}
	leftKeys, _ := j.keyExprs()
	sinks, err := drain(w, left, func() (leftScatter, error) {
		keys, err := w.compiler(left.columns).Projection(leftKeys)
		return leftScatter{w.newScatter(file, j.account), keys}, err
	})
	if err == nil {
		err = w.fork(len(sinks), func(w *worker, i int) error { return sinks[i].close(w) })
	}
	if err != nil {
		return nil, err
	}
	part := w.part()
	parts := j.spilled.inParts(part / 2)
	open := func(w *worker, next push) (produce, error) {
		buffer := new(spill.Buffer)
		return func(m int) error {
			p := joinPart{left: file.of(parts[m]), right: j.spilled.of(parts[m]), join: j, worker: w, output: output, next: next, buffer: buffer}
			return p.run(2 * part)
		}, nil
	}
	f := &flow{
		columns: output, rows: file.rows() + j.spilled.rows(), partitions: 1, laborious: true,
		phases: []phase{{len(parts), firstPartition, open}}, accounts: []*memory.Account{j.account},
	}
	if at := slices.IndexFunc(left.phases, func(p phase) bool { return p.morsels > 0 }); w.IsTask && at >= 0 {
		own := left.phases[at].partition(0)
		f.renumber(func(int) int { return own })
		f.partitions = left.partitions
	}
	return f, nil
}

// joinPart joins the blocks of some partitions, on one worker.
//
// If the right rows are far too many, both sides are partitioned again. If they still
// are, as when one key has most of them or there is no key, they are built in pieces
// and the left rows probe each. What depends on whether a left row found any pair
// then waits for the last piece.
type joinPart struct {
	left, right []spill.Block
	wasSplit    bool

	*join
	worker *worker
	output []*plan.Column
	next   push
	buffer *spill.Buffer
	marks  *vector.Vector // for each left row so far, as a MarkJoin has them; nil if none are needed
}

func (p *joinPart) run(pieceBytes int64) error {
	const fewPieces = 3 // take less time than a split
	_, bytes := sizeOf(p.right)
	if bytes > fewPieces*pieceBytes && len(p.Keys) > 0 && !p.wasSplit {
		return p.split(pieceBytes)
	}
	if bytes > pieceBytes && !p.is(plan.InnerJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin) {
		rows, _ := sizeOf(p.left)
		var held int64
		if err := p.account.Resize(&held, int64(rows)); err != nil {
			return err
		}
		defer func() { _ = p.account.Resize(&held, 0) }() // giving back cannot fail
		p.marks = vector.New(types.Boolean, rows)
		clear(p.marks.Data)
	}
	for rest := p.right; ; {
		n := 0
		for size := int64(0); n < len(rest) && (n == 0 || size+rest[n].Bytes <= pieceBytes); n++ {
			size += rest[n].Bytes
		}
		if err := p.joinPiece(rest[:n]); err != nil {
			return err
		}
		if rest = rest[n:]; len(rest) == 0 {
			return p.emitByMarks()
		}
	}
}

func (p *joinPart) split(pieceBytes int64) error {
	var keys vector.Batch
	right, err := p.worker.split(p.right, p.spilled.types, 1, p.account, func(b *vector.Batch) ([]*vector.Vector, error) {
		return pick(&keys, b, p.keyPositions).Columns, nil
	})
	if err != nil {
		return err
	}
	exprs, _ := p.keyExprs()
	leftKeys, err := p.worker.compiler(p.leftColumns).Projection(exprs)
	if err != nil {
		return err
	}
	left, err := p.worker.split(p.left, typesOf(p.leftColumns), 1, p.account, leftKeys.Eval)
	if err != nil {
		return err
	}
	for _, partitions := range right.inParts(pieceBytes / 2) {
		smaller := *p
		smaller.left, smaller.right, smaller.wasSplit = left.of(partitions), right.of(partitions), true
		if err := smaller.run(pieceBytes); err != nil {
			return err
		}
	}
	return nil
}

func (p *joinPart) joinPiece(right []spill.Block) error {
	w, built := p.worker, *p.join
	built.account = p.account.Sibling()
	defer built.account.Release()
	rows, bytes := sizeOf(right)
	if err := built.account.Grow(bytes); err != nil {
		return err
	}
	built.right = vector.NewBatch(p.spilled.types)
	for _, column := range built.right.Columns {
		column.Reserve(rows + 1)
	}
	err := w.readBlocks(right, p.spilled.types, p.buffer, func(b *vector.Batch) error {
		built.right.Append(b)
		return nil
	})
	for _, column := range built.right.Columns {
		column.AppendNulls(built.nullRows())
		column.ID = vector.NewID()
	}
	if err = cmp.Or(err, built.buildIndex(w)); err != nil {
		return err
	}
	if p.marks == nil {
		err = p.probeAs(built, p.Type, p.next)
	} else {
		err = p.probeForMarks(built)
	}
	if err == nil && built.paired != nil {
		err = w.drainSerially(built.rightRows(w.query, p.output, p.Type == plan.RightSemiJoin).phases[0], p.next)
	}
	return err
}

// probeAs passes all the left rows through a piece, as a join of some type.
func (p *joinPart) probeAs(built join, t plan.JoinType, next push) error {
	node := *built.Join
	node.Type, built.Join = t, &node
	probe, err := built.open(p.worker, next)
	if err != nil {
		return err
	}
	return p.worker.readBlocks(p.left, typesOf(p.leftColumns), p.buffer, probe)
}

// probeForMarks outputs a piece's pairs, and notes which left rows had one.
func (p *joinPart) probeForMarks(built join) (err error) {
	if p.Type == plan.SingleJoin { // to find a second pair within the piece
		err = p.probeAs(built, p.Type, func(*vector.Batch) error { return nil })
	}
	if err == nil && !p.asksExistence() {
		err = p.probeAs(built, plan.InnerJoin, p.next)
	}
	if err != nil {
		return err
	}
	built.leftOutput = nil
	first, marked := 0, vector.Values[bool](p.marks)
	return p.probeAs(built, plan.MarkJoin, func(b *vector.Batch) error {
		for i, found := range vector.Values[bool](b.Columns[0])[:b.Len] {
			switch row := first + i; {
			case found && marked[row] && p.Type == plan.SingleJoin:
				return errTooManyRows.New()
			case found:
				if marked[row] = true; p.marks.Valid != nil {
					p.marks.Valid.Set(row)
				}
			case !marked[row] && b.Columns[0].IsNull(i):
				p.marks.SetNull(row)
			}
		}
		first += b.Len
		return nil
	})
}

// emitByMarks outputs the left rows whose fate depended on all the pieces.
func (p *joinPart) emitByMarks() error {
	if p.marks == nil {
		return nil
	}
	var marks vector.Vector
	var rows []uint32
	first, kept := 0, subset{positions: p.leftOutput}
	return p.worker.readBlocks(p.left, typesOf(p.leftColumns), p.buffer, func(b *vector.Batch) error {
		marks.Slice(p.marks, first, b.Len)
		first, rows = first+b.Len, rows[:0]
		for i, found := range vector.Values[bool](&marks)[:b.Len] {
			if p.Type == plan.MarkJoin || found == (p.Type == plan.SemiJoin) {
				rows = append(rows, uint32(i))
			}
		}
		if len(rows) == 0 {
			return nil
		}
		out := &vector.Batch{Columns: slices.Clone(kept.of(b, rows).Columns), Len: len(rows)}
		for _, column := range p.output[len(p.leftOutput):] {
			if p.Type == plan.MarkJoin {
				out.Columns = append(out.Columns, &marks)
			} else {
				out.Columns = append(out.Columns, vector.NewConst(column.Type(), nil, out.Len))
			}
		}
		return p.next(out)
	})
}
