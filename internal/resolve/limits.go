package resolve

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// The parser bounds one text. These bound what a statement becomes with its views,
// functions and CTEs in place, which the later stages recurse over.
const (
	maxPlanDepth  = 50_000    // operators and expressions, one within another
	maxOperators  = 1_000_000 // views that each read the last one twice double them
	maxAliasDepth = 2000      // each alias in a chain takes a projection of all before it
	maxTypeDepth  = 2000
	maxTypeParts  = 1 << 18 // struct(x, x) doubles them
	maxPartitions = 1 << 24
)

var errTooComplex = analysis("QUERY_TOO_COMPLEX", "54001", "The query has more than <limit>.")

func tooComplex(limit int, what string) error {
	return errTooComplex.New("limit", strconv.Itoa(limit)+" "+what)
}

// effort is what a whole statement has used of its limits.
type effort struct {
	depth, deepest int
	operators      int
	failedRetries  int // of HAVING clauses
}

// reach notes a part that lies so many levels below the current one.
func (e *effort) reach(levels int) error {
	if e.deepest = max(e.deepest, e.depth+levels); e.depth+levels > maxPlanDepth {
		return tooComplex(maxPlanDepth, "levels of operators and expressions, with its views and CTEs in place")
	}
	return nil
}

// heightOf returns how far below the current level work reaches.
func (e *effort) heightOf(work func()) int {
	before := e.deepest
	e.deepest = e.depth
	work()
	height := e.deepest - e.depth
	e.deepest = max(e.deepest, before)
	return height
}

func (e *effort) addOperator() error {
	if e.operators++; e.operators > maxOperators {
		return tooComplex(maxOperators, "operators, with its views in place")
	}
	return e.reach(1)
}

// checkType takes the type's parts from room.
func checkType(t *types.Type, depth int, room *int) error {
	if *room--; *room < 0 {
		return tooComplex(maxTypeParts, "fields in one type")
	} else if depth > maxTypeDepth {
		return tooComplex(maxTypeDepth, "levels in one type")
	}
	for _, part := range t.Parts() {
		if err := checkType(part.Type, depth+1, room); err != nil {
			return err
		}
	}
	return nil
}
