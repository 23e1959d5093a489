package activity

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
)

// Profile counts what each operator of one run does. Its zero value is ready.
type Profile struct {
	// Writer counts the work of the sink, for a run that has one.
	Writer *Counters

	mutex    sync.Mutex
	counters map[plan.Node]*Counters
}

// Counters is what an operator's workers add to.
type Counters struct {
	Rows    atomic.Int64 // that it has output
	Time    atomic.Int64 // its own, without its inputs', summed over workers
	Spilled atomic.Int64

	// Morsels counts those of its output, once it has started, and Done those
	// produced. Size is about how many rows they are made from.
	Morsels, Done, Size atomic.Int64

	mutex    sync.Mutex
	accounts []*memory.Account
}

// Of returns the counters of a node that is about to run.
func (p *Profile) Of(node plan.Node) *Counters {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.counters == nil {
		p.counters = map[plan.Node]*Counters{}
	}
	if p.counters[node] == nil {
		p.counters[node] = new(Counters)
	}
	return p.counters[node]
}

// find returns nil for a node that has not started.
func (p *Profile) find(node plan.Node) *Counters {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.counters[node]
}

// Holds counts an account's memory as the operator's.
func (c *Counters) Holds(account *memory.Account) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.accounts = append(c.accounts, account)
}

// Figures is what an operator has done so far.
type Figures struct {
	Started bool          `json:"started"`
	Rows    int64         `json:"rows"`
	Time    time.Duration `json:"time"`   // its own, summed over workers
	Memory  int64         `json:"memory"` // the most that it has held
	Spilled int64         `json:"spilled"`
}

func (c *Counters) figures() Figures {
	if c == nil {
		return Figures{}
	}
	f := Figures{Started: true, Rows: c.Rows.Load(), Time: time.Duration(c.Time.Load()), Spilled: c.Spilled.Load()}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, account := range c.accounts {
		f.Memory += account.Peak()
	}
	return f
}

func (c *Counters) fraction() float64 {
	if c == nil || c.Morsels.Load() == 0 {
		return 0
	}
	return min(1, float64(c.Done.Load())/float64(c.Morsels.Load()))
}

// Annotate gives a node's figures, for [plan.Explain].
func (p *Profile) Annotate(node plan.Node) string {
	f := p.find(node).figures()
	if !f.Started {
		return "not run"
	}
	text := fmt.Sprintf("rows=%d time=%.2fms memory=%s", f.Rows, float64(f.Time)/1e6, memory.Format(f.Memory))
	if f.Spilled > 0 {
		text += " spilled=" + memory.Format(f.Spilled)
	}
	return text
}

// progress estimates how much of a run is done: mostly by the rows that its
// sources have read, and the rest by its output, which may have waited for them all.
func (p *Profile) progress(ctx context.Context, steps []plan.Step) float64 {
	const readingShare = 0.85
	var read, size, sized, unsized float64
	joined := make([]bool, len(steps))
	for i := len(steps) - 1; i >= 0; i-- {
		node := steps[i].Node
		_, joins := node.(*plan.Join)
		for _, input := range steps[i].Inputs {
			joined[input] = joined[i] || joins
		}
		if len(steps[i].Inputs) > 0 {
			continue
		}
		if c := p.find(node); c != nil && c.Morsels.Load() > 0 {
			rows := float64(max(c.Size.Load(), 1))
			read, size, sized = read+rows*c.fraction(), size+rows, sized+1
		} else if rows := expectedRows(ctx, node, joined[i]); rows > 0 {
			size, sized = size+rows, sized+1
		} else {
			unsized++
		}
	}
	if sized == 0 {
		return 0
	}
	size += unsized * size / sized
	return readingShare*read/size + (1-readingShare)*p.find(steps[len(steps)-1].Node).fraction()
}

// expectedRows returns the size of a source that has not started, or 0. Only under
// a join are a table's statistics at hand, as the optimizer has asked for them.
func expectedRows(ctx context.Context, node plan.Node, joined bool) float64 {
	switch node := node.(type) {
	case *plan.Range:
		return (float64(node.End) - float64(node.Start)) / float64(node.Step)
	case *plan.Scan:
		if !joined {
			return 0
		}
		statistics, _ := node.Table.Statistics(ctx) // the scan reports any error
		return float64(statistics.Rows)
	}
	return 1
}
