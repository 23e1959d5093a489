package optimize

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
)

var seeds = flag.Int("seeds", 300, "how many random queries each property tries")

// generator writes random queries over tiny tables, each with the INT columns a and b.
type generator struct {
	*rand.Rand
	aliases int
	// outer is the enclosing query's columns, which any condition may read.
	outer []string
}

func newGenerator(t *testing.T, seed int) (*generator, database) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	value := func() types.Value { return choose[types.Value](g, nil, 0, 1, 1, 2, 3) }
	return g, mapped([]string{"t", "u", "v"}, func(name string) *table {
		table := newTable(t, name, "a INT, b INT", choose(g, 0, 2, 4, 5, 6, 6, 7), func(int) []types.Value { return []types.Value{value(), value()} })
		table.statistics.Rows = choose[int64](g, 5, 10_000, 1_000_000) // so that joins move
		return table
	})
}

func choose[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

// aliased returns a new relation for a FROM clause, and its columns.
func (g *generator) aliased(depth int) (string, []string) {
	g.aliases++
	alias, relation := fmt.Sprint("r", g.aliases), choose(g, "t", "u", "v")
	if depth > 0 && g.IntN(3) == 0 {
		relation = "(" + g.query(depth-1) + ")"
	}
	return relation + " " + alias, []string{alias + ".a", alias + ".b"}
}

func (g *generator) from(depth int) (string, []string) {
	text, columns := g.aliased(depth)
	for range g.IntN(2 + depth) {
		right, added := g.aliased(depth)
		kind := choose(g, "INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
		on := choose(g, columns...) + choose(g, " = ", " = ", " = ", " <=> ", " < ") + choose(g, added...)
		if g.IntN(3) == 0 {
			on += choose(g, " AND ", " AND ", " OR ") + g.condition(slices.Concat(columns, added), 0)
		}
		if text += " " + kind + " JOIN " + right + " ON " + on; kind != "SEMI" && kind != "ANTI" {
			columns = slices.Concat(columns, added)
		}
	}
	return text, columns
}

func (g *generator) value(columns []string) string {
	column := choose(g, columns...)
	return choose(g, column, column, column, column, "coalesce("+column+", 1)", column+" + 1")
}

func (g *generator) condition(columns []string, depth int) string {
	left, right := g.value(columns), choose(g, g.value(columns), "1", "2")
	if g.outer != nil && g.IntN(2) == 0 {
		right = choose(g, g.outer...)
	}
	switch g.IntN(9) {
	case 0:
		return "(" + g.condition(columns, depth) + " OR " + g.condition(columns, depth) + ")"
	case 1:
		return g.condition(columns, depth) + " AND " + g.condition(columns, depth)
	case 2:
		return left + choose(g, " IS NULL", " IS NOT NULL", " IN (1, 2)", " > 0.5")
	case 3:
		if depth > 0 {
			inner := &generator{Rand: g.Rand, aliases: g.aliases + 1000, outer: columns}
			return inner.subquery(left, depth-1)
		}
	}
	return left + choose(g, " = ", " = ", " <=> ", " <= ", " <> ") + right
}

// subquery returns a condition that holds one.
func (g *generator) subquery(value string, depth int) string {
	query := "(" + g.query(depth) + ") s"
	return choose(g,
		"EXISTS (SELECT * FROM "+query+")", "NOT EXISTS (SELECT * FROM "+query+")",
		value+" IN (SELECT a FROM "+query+")", value+" NOT IN (SELECT a FROM "+query+")",
		"("+value+", 1) NOT IN (SELECT a, b FROM "+query+")",
		value+" = (SELECT count(b) FROM "+query+")", value+" <=> (SELECT max(b) FROM "+query+" HAVING count(*) < 2)")
}

// query returns a query with the columns a and b.
func (g *generator) query(depth int) string {
	from, columns := g.from(depth)
	if g.IntN(4) > 0 {
		from += " WHERE " + g.condition(columns, depth)
	}
	a, b := g.value(columns), g.value(columns)
	aggregate := func() string {
		x := g.value(columns)
		return choose(g, "count(*)", "count("+x+")", "min("+x+")", "sum("+x+")", "count(DISTINCT "+x+")", "sum(DISTINCT "+x+")")
	}
	switch g.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("SELECT %s a, %s b FROM %s GROUP BY 1", a, aggregate(), from)
	case 2:
		return fmt.Sprintf("SELECT %s a, %s b FROM %s", aggregate(), aggregate(), from)
	case 3:
		return fmt.Sprintf("SELECT %s a, %s b FROM %s UNION ALL (%s)", a, b, from, g.query(0))
	}
	return fmt.Sprintf("SELECT %s a, %s b FROM %s", a, b, from)
}

// agree checks that a query gives the wanted rows, with all rules and with the required ones.
func agree(t *testing.T, db database, seed int, sql string, want []string) {
	t.Helper()
	for _, requiredOnly := range []bool{false, true} {
		if got, explained, err := db.run(t, sql, requiredOnly); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s\n%s\ngot %v, %v\nwant %v", seed, sql, explained, got, err, want)
		}
	}
}

func mustRun(t *testing.T, db database, sql string) []string {
	t.Helper()
	rows, explained, err := db.run(t, sql, true)
	if err != nil {
		t.Fatalf("%s\n%s\n%v", sql, explained, err)
	}
	return rows
}

func TestOptionalRulesKeepRows(t *testing.T) {
	for seed := range *seeds {
		g, db := newGenerator(t, seed)
		sql := g.query(2)
		for !db.allows(sql) {
			sql = g.query(2)
		}
		if seed%4 == 0 {
			sql = "WITH w AS (" + sql + ") SELECT w.a, x.b FROM w JOIN w x ON w.a = x.a WHERE w.b <= (SELECT max(b) FROM w)"
		}
		agree(t, db, seed, sql, mustRun(t, db, sql))
	}
}

// A correlated query must give what it does when each outer row is written into it.
func TestDecorrelationMatchesRowByRow(t *testing.T) {
	for seed := range *seeds {
		g, db := newGenerator(t, seed)
		g.outer = []string{"o.a", "o.b"}
		var template, sql string
		for sql == "" || !db.allows(sql) {
			template = "SELECT o.a, o.b, " + g.subquery("o.a", seed%2) + " FROM OUTER"
			if seed%3 == 0 {
				template = "SELECT o.a, o.b, l.* FROM OUTER " + choose(g, "", "LEFT") + " JOIN LATERAL (" + g.query(seed%2) + ") l"
			}
			sql = strings.Replace(template, "OUTER", "t o", 1)
		}
		var want []string
		for _, row := range mustRun(t, db, "SELECT a, b FROM t") {
			values := strings.Fields(strings.NewReplacer("[", "", "]", "", "<nil>", "NULL").Replace(row))
			literals := strings.NewReplacer("OUTER", "(SELECT 1)", "o.a", "CAST("+values[0]+" AS INT)", "o.b", "CAST("+values[1]+" AS INT)")
			want = append(want, mustRun(t, db, literals.Replace(template))...)
		}
		slices.Sort(want)
		agree(t, db, seed, sql, want)
	}
}

// Calls in one aggregate must give what each does alone, over rows made distinct first.
func TestDistinctCallsMatchSeparateQueries(t *testing.T) {
	for seed := range *seeds {
		g, db := newGenerator(t, seed)
		columns := []string{"a", "b"}
		var together, apart []string
		for range 1 + g.IntN(3) {
			name, distinct, arg := choose(g, "count", "sum", "max", "avg"), choose(g, "DISTINCT ", "DISTINCT ", ""), choose(g, "a", "b", "b", "2")
			call, condition := name+"("+distinct+arg+")", "true"
			if g.IntN(3) == 0 {
				condition = g.condition(columns, 0)
				call += " FILTER (WHERE " + condition + ")"
			}
			together = append(together, call)
			apart = append(apart, fmt.Sprintf("(SELECT %s(x) FROM (SELECT %s%s x FROM t WHERE %s AND GROUP))", name, distinct, arg, condition))
		}
		calls, subqueries := strings.Join(together, ", "), strings.Join(apart, ", ")
		agree(t, db, seed, "SELECT "+calls+" FROM t", mustRun(t, db, "SELECT "+strings.ReplaceAll(subqueries, "GROUP", "true")))
		agree(t, db, seed, "SELECT "+calls+" FROM t GROUP BY a + 1",
			mustRun(t, db, "SELECT "+strings.ReplaceAll(subqueries, "GROUP", "a <=> k")+" FROM (SELECT DISTINCT a k FROM t)"))
	}
}
