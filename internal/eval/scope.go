package eval

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// scope is some rows of a batch, numbered from 0, and the nodes computed for
// all of them. Nothing is evaluated in a scope with no rows.
type scope struct {
	parent *scope
	known  map[nodeKey]*node

	batch     *vector.Batch
	n         int
	rows      []uint32 // as the parent numbers them; nil for all of the parent's
	batchRows []uint32 // as the batch numbers them; nil for all of the batch's
	epoch     uint64   // changes with the rows
	scratch   []uint32
}

type nodeKey struct {
	hash         uint64
	byDictionary bool
}

var noRows = []uint32{}

func newRoot() *scope { return new(scope) }

func (s *scope) child() *scope { return &scope{parent: s} }

// start makes a root scope all of a batch.
func (s *scope) start(b *vector.Batch) {
	s.batch, s.n = b, b.Len
	s.epoch++
}

// enter makes s the given rows of its parent.
func (s *scope) enter(rows []uint32) {
	parent := s.parent
	s.batch, s.n, s.rows, s.batchRows = parent.batch, len(rows), rows, rows
	s.epoch++
	switch {
	case len(rows) == parent.n:
		s.rows, s.batchRows = nil, parent.batchRows
	case parent.batchRows != nil:
		s.batchRows = hot.Resize(&s.scratch, len(rows))
		for i, row := range rows {
			s.batchRows[i] = parent.batchRows[row]
		}
	}
}

func (s *scope) all() []uint32 { return vector.Identity(s.n) }

// find returns a node for e, if s or an enclosing scope has one.
func (s *scope) find(key nodeKey, e plan.Expr) *node {
	if n := s.known[key]; n != nil && plan.SameExpr(n.expr, e) {
		return n
	}
	// A column is cheaper to gather from the batch than through each scope.
	if _, isColumn := e.(*plan.Column); isColumn || s.parent == nil {
		return nil
	}
	outer := s.parent.find(key, e)
	if outer == nil {
		return nil
	}
	return s.add(key, e, func(out *vector.Vector) (*vector.Vector, error) {
		v, err := outer.eval()
		if err != nil {
			return nil, err
		}
		return gathered(out, v, s.rows), nil
	})
}

func (s *scope) add(key nodeKey, e plan.Expr, compute computation) *node {
	if s.known == nil {
		s.known = map[nodeKey]*node{}
	}
	n := &node{scope: s, expr: e, compute: compute}
	s.known[key] = n
	return n
}

func gathered(out, v *vector.Vector, rows []uint32) *vector.Vector {
	if rows == nil {
		return v
	}
	out.Gather(v, rows)
	return out
}

// computation yields a value for each row of its scope, in out or another vector.
type computation func(out *vector.Vector) (*vector.Vector, error)

// node computes an expression at most once for its scope's rows.
type node struct {
	scope   *scope
	expr    plan.Expr
	compute computation

	epoch     uint64
	result    *vector.Vector
	out       vector.Vector
	flatEpoch uint64
	flattened *vector.Vector
}

func (n *node) eval() (*vector.Vector, error) {
	if n.epoch != n.scope.epoch {
		var err error
		if n.result, err = n.compute(&n.out); err != nil {
			return nil, err
		}
		n.epoch = n.scope.epoch
	}
	return n.result, nil
}

// dense is eval with a result that is flat or constant.
func (n *node) dense() (*vector.Vector, error) { return n.denseWithin(nil) }

// denseWithin is [node.dense] for lists that many rows may share.
func (n *node) denseWithin(meter vector.Meter) (*vector.Vector, error) {
	v, err := n.eval()
	if err != nil || v.Shape != vector.Dict {
		return v, err
	}
	if n.flattened == nil {
		n.flattened = new(vector.Vector)
	}
	if n.flatEpoch != n.epoch {
		flatten := func(out *vector.Vector, _ *vector.Batch) error {
			out.Flatten(v)
			return nil
		}
		if err := n.flattened.ComputeMetered(meter, flatten, nil); err != nil {
			return nil, err
		}
		n.flatEpoch = n.epoch
	}
	return n.flattened, nil
}
