package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errResultRows = sqlerr.Define("RESULT_ROWS_MISMATCH", "38000", sqlerr.Python,
	"The Python function <name> must give as many rows as it takes.")

// startApply makes one run of a UDF's worker from each morsel. A UDF of
// groups stands above a window, whose morsels hold whole groups. On a cluster the
// window may be in an earlier stage, and then only a partition does.
func (w *worker) startApply(node *plan.Apply, d demand) (*flow, error) {
	form := node.Form()
	if form.Replaces() {
		d.need = plan.ColumnSet{}
	}
	below := d.reading(node.Args...).unfiltered()
	below.costly = true
	f, err := w.start(node.Input, below)
	if err != nil {
		return nil, err
	}
	f, kept, positions := w.withValues(f, d.need, node.Args)
	cutOff := (form == udf.GroupMap || form == udf.Window) && !standsOnWindow(node)
	if cutOff || form.SeesPartitions() || slices.ContainsFunc(node.Calls, func(c udf.Call) bool { return c.Volatile }) {
		f.wholePartitions()
	}
	task := &udf.Task{Calls: node.Calls, Output: plan.SchemaOf(&plan.Values{Output: node.Output})}
	for _, arg := range node.Args {
		task.Input = append(task.Input, types.Field{Type: arg.Type(), Nullable: true})
	}
	account := w.account("The rows that wait for " + node.Calls[0].Name)
	for i, p := range f.phases {
		f.phases[i].open = func(w *worker, next push) (produce, error) {
			a := &applier{worker: w, node: node, args: positions, kept: len(kept), next: next, account: account}
			return a.open(task, p)
		}
	}
	f.columns, f.costly = slices.Concat(kept, node.Output), true
	return f, nil
}

func standsOnWindow(node plan.Node) bool {
	inputs := plan.Inputs(node)
	_, isWindow := node.(*plan.Window)
	return isWindow || len(inputs) == 1 && standsOnWindow(inputs[0])
}

// wholePartitions joins the morsels of each partition into one.
func (f *flow) wholePartitions() {
	for i, p := range f.phases {
		starts := append(partitionStarts(p), p.morsels)
		f.phases[i] = phase{
			morsels:   len(starts) - 1,
			partition: func(m int) int { return p.partition(starts[m]) },
			open: func(w *worker, next push) (produce, error) {
				below, err := p.open(w, next)
				return func(m int) error {
					for morsel := starts[m]; morsel < starts[m+1]; morsel++ {
						if err := below(morsel); err != nil {
							return err
						}
					}
					return nil
				}, err
			},
		}
	}
}

// applier is one worker's part of an Apply.
type applier struct {
	*worker
	node    *plan.Apply
	args    []int
	kept    int // so many of the input's first columns go on beside the results
	next    push
	account *memory.Account

	send      push
	partition int
	waiting   []*vector.Batch // copies of the kept columns, whose results are to come
	used      int             // rows of the first of them
	held      int64

	picked, left, right, out vector.Batch
}

func (a *applier) open(task *udf.Task, p phase) (produce, error) {
	below, err := p.open(a.worker, a.push)
	if err != nil {
		return nil, err
	}
	remote, err := a.UDFs.Open(task, a.idle)
	if err != nil {
		return nil, err
	}
	a.onExit(remote.Close)
	return func(morsel int) error {
		a.partition = p.partition(morsel)
		err := remote.Run(a.ctx, a.partition, func(send udf.Push) error {
			a.send = send
			return below(morsel)
		}, a.emit)
		if err == nil && len(a.waiting) > 0 {
			return errResultRows.New("name", a.node.Calls[0].Name)
		}
		return err
	}, nil
}

func (a *applier) push(b *vector.Batch) error {
	if !a.node.Form().Replaces() {
		copied := (&vector.Batch{Columns: b.Columns[:a.kept], Len: b.Len}).Clone()
		if err := a.account.Resize(&a.held, a.held+copied.Size()); err != nil {
			return err
		}
		a.waiting = append(a.waiting, copied)
	}
	return a.send(pick(&a.picked, b, a.args))
}

func (a *applier) emit(results *vector.Batch) error {
	if a.node.Form().Replaces() {
		return a.inBatches(0, results.Len, func(from, n int) error {
			a.right.Slice(results, from, n)
			a.right.Partition = a.partition
			return a.next(&a.right)
		})
	}
	for from := 0; from < results.Len; {
		if len(a.waiting) == 0 {
			return errResultRows.New("name", a.node.Calls[0].Name)
		}
		first := a.waiting[0]
		n := min(results.Len-from, first.Len-a.used)
		a.left.Slice(first, a.used, n)
		a.right.Slice(results, from, n)
		a.out = vector.Batch{Columns: append(append(a.out.Columns[:0], a.left.Columns...), a.right.Columns...), Len: n, Partition: a.partition}
		if err := a.next(&a.out); err != nil {
			return err
		}
		if from, a.used = from+n, a.used+n; a.used == first.Len {
			a.waiting[0], a.waiting, a.used = nil, a.waiting[1:], 0
			_ = a.account.Resize(&a.held, a.held-first.Size()) // giving back cannot fail
		}
	}
	return nil
}
