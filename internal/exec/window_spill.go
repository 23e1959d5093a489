package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// spilled returns the flow of a window whose input did not fit in memory. A morsel
// is a range of whole partitions, or one partition that is too large for that.
func (x *windowing) spilled(w *worker, runs *sortedRuns, columns []*plan.Column, kept int) (*flow, error) {
	outer := len(x.node.Partition)
	inner := len(runs.by.keys)
	switch {
	case !x.worksInPieces(w):
		inner = outer
	case len(x.node.Order) > 0 && x.readsPeers(w):
		inner = outer + len(x.node.Order)
	}
	// A piece is computed with its neighbours, and narrow rows take less than the work on them.
	rows, bytes := sizeOf(runs.blocks)
	rowBytes := bytes/int64(rows) + 1
	ranges, err := runs.ranges(w, outer, inner, w.part()/2*rowBytes/(rowBytes+key.SortBytesPerRow+windowBytesPerRow))
	if err != nil {
		return nil, err
	}
	open := func(w *worker, next push) (produce, error) {
		loader, own := runs.newLoader(w), *x
		own.all = loader.all
		m := newWindowMorsel(w, &own, kept)
		return func(r int) (err error) {
			if len(ranges[r]) > 2 {
				return (&largePartition{windowMorsel: m, loader: loader, bounds: ranges[r], peerKeys: inner}).emit(next)
			}
			if own.rows, err = loader.load(ranges[r][0], ranges[r][1]); err != nil {
				return err
			}
			return m.emitAll(next)
		}, nil
	}
	return &flow{
		columns: columns, rows: int64(rows), partitions: 1, laborious: true,
		phases: []phase{{len(ranges), firstPartition, open}}, accounts: []*memory.Account{x.account},
	}, nil
}

func (x *windowing) worksInPieces(w *worker) bool {
	return !slices.ContainsFunc(x.node.Calls, func(c plan.WindowCall) bool { return !w.Functions.WorksInPieces(c.Call) })
}

func (x *windowing) readsPeers(w *worker) bool {
	return slices.ContainsFunc(x.node.Calls, func(c plan.WindowCall) bool {
		f := w.Functions.Window(c.Call.Name)
		return f != nil && f.ReadsPeers || c.Frame.Range && (!c.Frame.Lower.Unbounded || !c.Frame.Upper.Unbounded)
	})
}

// largePartition computes the calls of one partition a piece at a time.
//
// A first pass counts each piece, and sums it up for the calls whose frames are
// unbounded, or end with many peers. Then each piece is computed together with as many
// of its neighbours as its frames reach into, and told what lies outside those.
type largePartition struct {
	*windowMorsel
	loader   *rangeLoader
	bounds   []bound
	peerKeys int // how many of the sort's keys peers agree in

	rowsBefore, peersBefore []uint32    // each piece, and then the end
	summaries               []summaries // for each call
	summed                  int64       // their bytes
}

func (p *largePartition) emit(next push) error {
	if err := p.survey(); err != nil {
		return err
	}
	pieces, back, ahead := len(p.bounds)-1, 0, 0
	for piece := 0; piece < pieces; {
		from, to := max(piece-back, 0), min(piece+1+ahead, pieces)
		if err := p.load(from, to); err != nil {
			return err
		}
		first, end := p.rowsBefore[piece]-p.rowsBefore[from], p.rowsBefore[piece+1]-p.rowsBefore[from]
		switch {
		case from > 0 && p.reaches(first, 0):
			back = 2*back + 1
		case to < pieces && p.reaches(end-1, uint32(p.Len())):
			ahead = 2*ahead + 1
		default:
			if err := p.computeWithin(piece, from, to); err != nil {
				return err
			}
			if err := p.send(int(first), int(end), next); err != nil {
				return err
			}
			piece++
		}
	}
	p.outside, p.beyond = function.Outside{}, nil
	return p.account.Resize(&p.summed, 0)
}

func (p *largePartition) load(from, to int) error {
	rows, err := p.loader.load(p.bounds[from], p.bounds[to])
	p.take(rows)
	return err
}

// splitsPeers reports whether a bound lies among rows that tie. The pieces beside it then have no others.
func (p *largePartition) splitsPeers(b bound) bool { return b.keys > p.peerKeys }

func (p *largePartition) survey() error {
	p.rowsBefore, p.peersBefore, p.summaries = []uint32{0}, []uint32{0}, make([]summaries, len(p.node.Calls))
	p.bounds = slices.Clone(p.bounds)
	hasTies := slices.ContainsFunc(p.bounds, p.splitsPeers)
	for piece := 0; piece < len(p.bounds)-1; {
		if err := p.load(piece, piece+1); err != nil {
			return err
		}
		if p.Len() == 0 {
			p.bounds = slices.Delete(p.bounds, piece, piece+1)
			continue
		}
		p.rowsBefore = append(p.rowsBefore, p.rowsBefore[piece]+uint32(p.Len()))
		p.peersBefore = append(p.peersBefore, p.peersBefore[piece]+uint32(len(p.Peers())-1-hot.One(p.splitsPeers(p.bounds[piece+1]))))
		var size int64
		for i, c := range p.node.Calls {
			summary, err := p.summarize(c, hasTies)
			if err != nil {
				return err
			}
			if summary != nil {
				const copies = 3 // are made of a picker's for each piece
				size += copies * p.summaries[i].add(summary)
			}
		}
		if err := p.account.Resize(&p.summed, size); err != nil {
			return err
		}
		piece++
	}
	return nil
}

// summarize returns what a call needs of the piece in hand to compute others, or nil.
func (p *largePartition) summarize(c plan.WindowCall, hasTies bool) (*vector.Batch, error) {
	f, picker := c.Frame, p.pickerOf(c.Call)
	goesFar := picker.fromRow || f.Lower.Unbounded || f.Upper.Unbounded || hasTies && f.Range && (f.Lower.Value == nil || f.Upper.Value == nil)
	if !goesFar || picker.n == 0 && p.worker.Functions.Window(c.Call.Name) != nil {
		return nil, nil
	}
	args := &vector.Batch{Columns: arguments(c.Call, p.Len(), p.values), Len: p.Len()}
	if picker.n != 0 {
		return picker.candidates(args), nil
	}
	return p.reduce(c.Call, args, 0, args.Len, function.Accumulator.Update)
}

// summaries is one call's rows for each piece.
type summaries struct {
	rows   *vector.Batch
	starts []int // of each piece, and then the end
}

// add takes the next piece's rows, and returns the bytes of all.
func (s *summaries) add(b *vector.Batch) int64 {
	if s.rows == nil {
		s.rows, s.starts = b, []int{0}
	} else {
		s.rows.Append(b)
	}
	s.starts = append(s.starts, s.rows.Len)
	return s.rows.Size()
}

// reduce returns the partial state of one group, to which add has given some rows of b.
func (p *largePartition) reduce(call *plan.AggregateCall, b *vector.Batch, from, to int,
	add func(function.Accumulator, *function.Groups, []*vector.Vector) error,
) (*vector.Batch, error) {
	accumulator, err := p.worker.Functions.NewAccumulator(call)
	if err != nil {
		return nil, err
	}
	accumulator.Grow(1)
	var groups function.Groups
	var part vector.Batch
	zeros := make([]uint32, p.worker.BatchRows)
	err = p.worker.inBatches(from, to, func(from, n int) error {
		part.Slice(b, from, n)
		groups.Set(zeros[:n], 1)
		return add(accumulator, &groups, part.Columns)
	})
	state := scratchBatch(len(accumulator.StateTypes()))
	state.Len = 1
	accumulator.State(0, 1, state.Columns)
	return state.Clone(), err
}

// reaches reports whether a frame of a row that has an offset ends at an edge of
// the loaded rows, and so may go on past it.
func (p *largePartition) reaches(row, edge uint32) bool {
	hasOffset := func(b plan.FrameBound) bool { return !b.Unbounded && (b.Value != nil || b.Rows != 0) }
	return slices.ContainsFunc(p.node.Calls, func(c plan.WindowCall) bool {
		lower, upper := hasOffset(c.Frame.Lower), hasOffset(c.Frame.Upper)
		p.frame = c.Frame
		return lower && p.Frames()[row].From == edge || upper && p.Frames()[row].To == edge
	})
}

// computeWithin computes the calls for the loaded pieces, though only one's results are right.
func (p *largePartition) computeWithin(piece, from, to int) (err error) {
	pieces, firstTied, endTied := len(p.bounds)-1, piece, piece+1
	for p.splitsPeers(p.bounds[firstTied]) {
		firstTied--
	}
	for p.splitsPeers(p.bounds[endTied]) {
		endTied++
	}
	before := p.rowsBefore
	p.outside = function.Outside{
		RowsBefore: before[from], RowsAfter: before[pieces] - before[to], PeersBefore: p.peersBefore[from],
		TiedBefore: before[from] - before[min(from, firstTied)], TiedAfter: before[max(to, endTied)] - before[to],
	}
	p.beyond = make([]outerState, len(p.summaries))
	for i, c := range p.node.Calls {
		reach := func(b plan.FrameBound, loaded, tied, all int) int {
			switch {
			case b.Unbounded:
				return all
			case c.Frame.Range && b.Value == nil:
				return tied
			}
			return loaded
		}
		first, end := reach(c.Frame.Lower, from, firstTied, 0), reach(c.Frame.Upper, to, endTied, pieces)
		if p.pickerOf(c.Call).fromRow {
			first, end = 0, pieces
		}
		if p.beyond[i].before, err = p.summary(i, first, from); err != nil {
			return err
		}
		if p.beyond[i].after, err = p.summary(i, to, end); err != nil {
			return err
		}
	}
	return p.computeAll()
}

// summary returns what call i needs of some pieces, or nil.
func (p *largePartition) summary(i, from, to int) (*vector.Batch, error) {
	s, call := p.summaries[i], p.node.Calls[i].Call
	if s.rows == nil || from >= to {
		return nil, nil
	}
	if picker := p.pickerOf(call); picker.n != 0 {
		var rows vector.Batch
		rows.Slice(s.rows, s.starts[from], s.starts[to]-s.starts[from])
		return picker.candidates(&rows), nil
	}
	return p.reduce(call, s.rows, from, to, function.Accumulator.Merge)
}
