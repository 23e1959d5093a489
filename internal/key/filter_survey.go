package key

import (
	"sync"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Survey makes the filter of a column that is too large to hold, from two passes
// over it. It is safe for concurrent use.
type Survey struct {
	t     *types.Type
	mutex sync.Mutex
	span  span
	rows  int
}

// NewSurvey returns a survey of no values yet.
func NewSurvey(t *types.Type) *Survey { return &Survey{t: t, span: emptySpan} }

// Note is the first pass.
func (s *Survey) Note(v *vector.Vector) {
	span := emptySpan
	if isInteger(s.t) {
		span = spanOf(new(integers).read(v))
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.span, s.rows = s.span.union(span), s.rows+v.Len
}

// Filter returns an empty filter of at most so many bytes, to which the second
// pass must add every value. It is nil if so small a one would drop too little.
func (s *Survey) Filter(mostBytes int64, account *memory.Account) (*Filter, error) {
	const leastBitsPerRow = 2
	f := &Filter{span: s.span}
	if f.choose(s.t, s.rows, uint64(8*mostBytes)); !f.exact && f.members.Limit < uint64(leastBitsPerRow*s.rows) {
		return nil, nil
	}
	return f, f.allocate(account)
}

// Adder returns a function with which one goroutine adds values to a survey's filter.
func (f *Filter) Adder() func(*vector.Vector) {
	var w words
	return func(v *vector.Vector) { f.add(w.of(v)) }
}
