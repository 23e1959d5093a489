package exec

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// existence is a prober's scratch for semi, anti and mark joins.
type existence struct {
	mark   vector.Vector // for each left row, whether it has a pair
	active []uint32
	flat   vector.Vector
}

func (p *prober) pushExistence(b *vector.Batch, keys []*vector.Vector, chains []uint32) error {
	p.mark.Reset(types.Boolean, b.Len)
	found := vector.Values[bool](&p.mark)
	if p.condition == nil && p.test == nil {
		for i, head := range chains {
			found[i] = head != key.None
		}
	} else if err := p.search(b, chains, found); err != nil {
		return err
	}
	if p.Type == plan.MarkJoin {
		p.settleNulls(keys, found)
		p.startOutput(b, nil)
		p.out.Columns = append(p.out.Columns, &p.mark)
		return p.next(&p.out)
	}
	p.active = hot.Sized(p.active, b.Len)
	rows, n, wanted := p.active, 0, p.Type == plan.SemiJoin
	for i, has := range found {
		rows[n] = uint32(i)
		n += hot.One(has == wanted)
	}
	switch n {
	case 0:
		return nil
	case b.Len:
		p.startOutput(b, nil)
	default:
		p.startOutput(b, rows[:n])
	}
	return p.next(&p.out)
}

// settleNulls gives marks the three-valued logic of IN: true beats null, and null beats false.
func (p *prober) settleNulls(keys []*vector.Vector, found []bool) {
	if p.isIn && p.rightHasNull {
		p.mark.SetAllNull()
	} else if p.isIn && p.rightHasRows {
		p.mark.AddNulls(keys[0])
	}
	if p.mark.Valid == nil {
		return
	}
	for i, has := range found {
		if has {
			p.mark.Valid.Set(i)
		}
	}
}

// search walks the chains in rounds, and leaves each at its first good pair.
func (p *prober) search(b *vector.Batch, chains []uint32, found []bool) error {
	clear(found)
	p.active = append(p.active[:0], vector.Identity(b.Len)...)
	for quota := 1; ; quota *= 2 {
		active := p.active[:0]
		for _, row := range p.active {
			if chains[row] != key.None && !found[row] && !p.staysUnknown(row) {
				active = append(active, row)
			}
		}
		if p.active = active; len(active) == 0 {
			return nil
		}
		quota = min(quota, max(1, p.w.BatchRows/len(active)))
		p.pairs.reset()
		for _, row := range active {
			for taken := 0; taken < quota && chains[row] != key.None; taken++ {
				right, next := p.step(int(row), chains[row])
				p.pairs.add(row, right)
				chains[row] = next
			}
		}
		if err := p.filterPairs(b); err != nil {
			return err
		}
		if err := p.testPairs(b, found); err != nil {
			return err
		}
	}
}

func (p *prober) testPairs(b *vector.Batch, found []bool) error {
	if p.test == nil || len(p.pairs.left) == 0 {
		for _, row := range p.pairs.left {
			found[row] = true
		}
		return nil
	}
	values, err := p.test.Eval(p.loadPairs(b))
	if err != nil {
		return err
	}
	results := p.flat.Flatten(values[0])
	for i, row := range p.pairs.left {
		if results.IsNull(i) {
			p.mark.SetNull(int(row))
		} else if vector.Values[bool](results)[i] {
			found[row] = true
		}
	}
	return nil
}
