package optimize

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

// shopDatabase has three tiny tables, and a star of larger ones.
func shopDatabase(t *testing.T) database {
	random := rand.New(rand.NewPCG(1, 1))
	db := database{
		newTable(t, "sales", "id INT, item INT, shop INT, buyer INT, amount INT", 200_000, func(i int) []types.Value {
			return []types.Value{i, random.IntN(8000), random.IntN(50), random.IntN(10_000), random.IntN(100)}
		}),
		newTable(t, "items", "id INT, size INT, name STRING", 8000, func(i int) []types.Value {
			return []types.Value{i, i % 40, fmt.Sprint("item ", random.IntN(1000))}
		}),
		newTable(t, "stock", "item INT, shop INT, held INT", 32_000, func(i int) []types.Value {
			return []types.Value{i / 4, i % 50, random.IntN(100)}
		}),
		newTable(t, "buyers", "id INT, name STRING", 10_000, func(i int) []types.Value { return []types.Value{i, fmt.Sprint("buyer ", i)} }),
		newTable(t, "shops", "id INT, city STRING", 50, func(i int) []types.Value { return []types.Value{i, fmt.Sprint("city ", i)} }),
	}
	for name, columns := range map[string]string{"t": "a INT, b INT, day DATE", "u": "c INT, d INT, e DATE", "v": "x INT, y INT, z DATE"} {
		db = append(db, newTable(t, name, columns, 3, func(i int) []types.Value { return []types.Value{i, i, nil} }))
	}
	return db
}

// TestRules runs the cases in testdata, which are parted by blank lines:
//
//	# What the case shows.
//	fires ruleName (or skips ruleName)
//	The query.
//	----
//	Its optimized plan, or the condition of its error.
func TestRules(t *testing.T) {
	db := shopDatabase(t)
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			cases := mapped(strings.Split(strings.TrimSpace(string(text)), "\n\n"), func(c string) string { return checkCase(t, db, c) })
			if *update {
				if err := os.WriteFile(file, []byte(strings.Join(cases, "\n\n")+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// checkCase returns the case with the plan that it has now.
func checkCase(t *testing.T, db database, text string) string {
	input, want, _ := strings.Cut(text, "\n----\n")
	lines := slices.DeleteFunc(strings.Split(input, "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	verb, name, _ := strings.Cut(lines[0], " ")
	if !slices.ContainsFunc(rules, func(r rule) bool { return r.name == name }) {
		t.Errorf("%s\nnames no rule", input)
	}
	fired := false
	traced := mapped(rules, func(r rule) rule {
		return rule{apply: func(o *optimizer, before plan.Node) plan.Node {
			after := r.apply(o, before)
			fired = fired || r.name == name && (o.err != nil || plan.Explain(before, nil) != plan.Explain(after, nil))
			return after
		}}
	})
	node, o := db.resolve(t, strings.Join(lines[1:], "\n"))
	var got string
	if node, err := o.run(node, traced); err != nil {
		got = sqlerr.Of(err).Name
	} else {
		got = strings.ReplaceAll(strings.TrimSpace(plan.Explain(node, nil)), "\n\n", "\n")
	}
	if fired != (verb == "fires") {
		t.Errorf("%s\nfired = %v", input, fired)
	}
	if got != want && !*update {
		t.Errorf("%s\ngot:\n%s\nwant:\n%s", input, got, want)
	}
	return input + "\n----\n" + got
}

func BenchmarkSelectOne(b *testing.B) {
	node, o := database{}.resolve(b, "SELECT 1")
	for b.Loop() {
		if _, err := Plan(b.Context(), node, o.Env); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkProjectionChain(b *testing.B) {
	_, o := database{}.resolve(b, "SELECT 1")
	last := o.IDs.New(types.Field{Name: "id", Type: types.Long})
	node := plan.Node(&plan.Range{Output: last, End: 10, Step: 1, Partitions: 1})
	for range 1000 {
		item := o.IDs.Define("next", o.call("+", last, long(1)))
		node, last = extend(node, item), item.Column
	}
	for b.Loop() {
		if _, err := Plan(b.Context(), node, o.Env); err != nil {
			b.Fatal(err)
		}
	}
}
