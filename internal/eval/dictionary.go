package eval

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// A dictionary is computed once it has served this many rows for each entry,
	// so the work is never much beside what computing those rows cost.
	rowsPerEntry = 4
	maxEntries   = 1 << 18
)

// dictionaryUse decides when to compute on a column's dictionary, and remembers
// which one the kept result is for.
type dictionaryUse struct {
	position int
	// prepare computes on a batch of the dictionary's entries, and keeps the result.
	prepare func(entries *vector.Batch) error

	id            uint64
	rows          int
	ready, failed bool
}

// usable reports whether a result is kept for the column's dictionary, which is
// about to serve n rows.
func (d *dictionaryUse) usable(b *vector.Batch, n int) bool {
	v := b.Columns[d.position]
	if v.Shape != vector.Dict {
		return false
	}
	dict := v.Dict
	if dict.ID == 0 || dict.ID != d.id {
		d.id, d.rows, d.ready, d.failed = dict.ID, 0, false, false
	}
	d.rows += n
	if !d.ready && !d.failed && dict.Len <= maxEntries && (dict.Len < n || dict.Len*rowsPerEntry <= d.rows) {
		// An error may come from an entry that no row uses: the rows will tell.
		d.failed = d.prepare(&vector.Batch{Columns: []*vector.Vector{dict}, Len: dict.Len, Partition: b.Partition}) != nil
		d.ready = !d.failed
	}
	return d.ready
}

// onEntries returns the compilation of expressions over a column's dictionary.
func onEntries(c Compiler, column *plan.Column) *unit {
	c.Columns = []*plan.Column{column}
	u := newUnit(c)
	u.direct = true
	return u
}

func (u *unit) valueByDictionary(s *scope, e plan.Expr, column *plan.Column) computation {
	u.direct = true
	direct, codes, compiler := u.value(s, e), u.value(s, column), u.Compiler
	u.direct = false
	var compiled *node
	var results *vector.Vector
	use := dictionaryUse{position: u.position(column), prepare: func(entries *vector.Batch) error {
		if compiled == nil {
			compiled, results = onEntries(compiler, column).value(newRoot(), e), new(vector.Vector)
		}
		compiled.scope.start(entries)
		v, err := compiled.eval()
		if err == nil {
			// Copied, as v may borrow from a dictionary whose memory will not last.
			results.Reset(e.Type(), 0)
			results.Append(v)
			results.ID = vector.NewID()
		}
		return err
	}}
	return func(out *vector.Vector) (*vector.Vector, error) {
		if !use.usable(s.batch, s.n) {
			return direct.eval()
		}
		v, err := codes.eval()
		if err != nil {
			return nil, err
		}
		out.SetDict(results, v.Codes)
		return out, nil
	}
}

func (u *unit) testByDictionary(s *scope, e plan.Expr, want bool, column *plan.Column) test {
	u.direct = true
	direct, codes, compiler := u.test(s, e, want), u.branch(s, column), u.Compiler
	u.direct = false
	var compiled *Predicate
	var passing, mask []uint64
	use := dictionaryUse{position: u.position(column), prepare: func(entries *vector.Batch) error {
		if compiled == nil {
			compiled = &Predicate{root: newRoot()}
			compiled.test = onEntries(compiler, column).test(compiled.root, e, want)
		}
		rows, err := compiled.Select(entries, nil)
		clear(hot.Resize(&passing, max(vector.Words(entries.Len), simd.RegisterSetWords)))
		for _, row := range rows {
			vector.Bitmap(passing).Set(int(row))
		}
		return err
	}}
	var selection selection
	return func(rows []uint32) ([]uint32, error) {
		if !use.usable(s.batch, len(rows)) {
			return direct(rows)
		}
		v, err := codes.eval(rows)
		if err != nil {
			return nil, err
		}
		simd.MaskMembers(hot.Resize(&mask, vector.Words(len(rows))), v.Codes, passing)
		return selection.of(rows, mask), nil
	}
}
