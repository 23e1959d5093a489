package activity_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func newSession(t testing.TB, options session.Options) *session.Session {
	options.Warehouse = t.TempDir()
	engine, err := session.NewEngine(options)
	if err != nil {
		t.Fatal(err)
	}
	return engine.NewSession()
}

func execute(ctx context.Context, s *session.Session, sql string, atBatch func()) error {
	statement, err := s.Parse(sql)
	if err != nil {
		return err
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	return prepared.Run(ctx, func(*vector.Batch) error {
		atBatch()
		return nil
	})
}

func record(s *session.Session, sql string, atBatch func(*activity.Query)) activity.Snapshot {
	ctx, q := s.Begin(context.Background(), sql)
	q.End(execute(ctx, s, sql, func() { atBatch(q) }))
	return q.Snapshot()
}

func ignore(*activity.Query) {}

func TestOperatorsHaveTheirFigures(t *testing.T) {
	s := newSession(t, session.Options{SpillBytes: 1 << 10})
	got := record(s, "select id from range(50000) where id % 2 < (select max(id) from range(2)) order by -id", ignore)
	if got.State != activity.Succeeded || got.Progress != 1 || got.Rows != 25000 || got.Spilled == 0 || got.Time == 0 {
		t.Fatalf("%+v", got)
	}
	p, byName := got.Plans[0], map[string]activity.Operator{}
	for _, operator := range p {
		byName[operator.Name] = operator
	}
	if filter := byName["Filter"]; filter.Rows != 25000 || len(filter.Inputs) != 2 || p[filter.Inputs[0]].Rows != 50000 || p[filter.Inputs[1]].Name != "Aggregate" {
		t.Errorf("the filter reads the range and the subquery: %+v", p)
	}
	if byName["Sort"].Spilled != got.Spilled {
		t.Errorf("only the sort spills: %+v", p)
	}
}

func TestProgressFollowsTheLargestInput(t *testing.T) {
	var seen []float64
	record(newSession(t, session.Options{Threads: 1}), "select * from range(1000000) a join range(10) b on a.id % 10 = b.id", func(q *activity.Query) {
		seen = append(seen, q.Snapshot().Progress)
	})
	for i, progress := range seen {
		if off := progress - float64(i)/float64(len(seen)); off > 0.1 || off < -0.1 || progress >= 1 {
			t.Fatalf("%v at batch %d of %d", progress, i, len(seen))
		}
	}
}

func TestOutcomes(t *testing.T) {
	s := newSession(t, session.Options{})
	if got := record(s, "select * from range(1000000000000)", (*activity.Query).Cancel); got.State != activity.Canceled {
		t.Errorf("%+v", got)
	}
	if got := record(s, "select 1 / 0", ignore); got.State != activity.Failed || !strings.Contains(got.Failure, "DIVIDE_BY_ZERO") {
		t.Errorf("%+v", got)
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	s := newSession(t, session.Options{Conf: map[string]string{"spark.sql.redaction.string.regex": "card[0-9]+"}})
	for _, sql := range []string{
		"set my.password=hunter2",
		"create tabel t using csv options (password 'hunter2')",
		"select concat(id, 'https://u:hunter2@h/'), concat(id, 'card77') from range(3)",
		"select /*" + strings.Repeat("-", 32<<10-29) + "*/ 'https://u:hunter2hunter2@h/'",
	} {
		check := func(got activity.Snapshot) {
			if shown := fmt.Sprint(got); strings.Contains(shown, "hunter") || strings.Contains(shown, "card77") {
				t.Error(shown)
			}
		}
		check(record(s, sql, func(q *activity.Query) { check(q.Snapshot()) }))
	}
}

func TestHistoryIsBounded(t *testing.T) {
	var log activity.Log
	_, running := log.Begin(context.Background(), activity.Request{}, nil)
	for range 1000 {
		_, q := log.Begin(context.Background(), activity.Request{Text: "select 1"}, nil)
		q.End(nil)
	}
	kept, totals := log.Queries(), log.Totals()
	if len(kept) != 201 || kept[200] != running || totals.Succeeded != 1000 || totals.Running != 1 {
		t.Errorf("%d kept, %+v", len(kept), totals)
	}
	for range 20 {
		_, q := log.Begin(context.Background(), activity.Request{Places: []string{strings.Repeat("x", 1<<20)}}, nil)
		q.End(nil)
	}
	if kept := log.Queries(); len(kept) > 9 {
		t.Errorf("%d large queries are kept", len(kept))
	}
}

func TestHistoryHoldsNoPlanOrContext(t *testing.T) {
	type key struct{}
	var log activity.Log
	node, data := new(plan.Values), new([1024]byte)
	weakNode, weakData := weak.Make(node), weak.Make(data)
	ctx, q := log.Begin(context.WithValue(context.Background(), key{}, data), activity.Request{}, nil)
	profile := new(activity.Profile)
	profile.Of(node)
	q.Follow(ctx, node, profile)()
	q.End(nil)
	runtime.GC()
	if weakNode.Value() != nil || weakData.Value() != nil || len(log.Queries()[0].Snapshot().Plans) != 1 {
		t.Error("the record keeps its query's data alive, or lost its plan")
	}
}

func BenchmarkRecording(b *testing.B) {
	s := newSession(b, session.Options{Threads: 1})
	for _, sql := range []string{"select 1", "select sum(id) from range(4000000) where id % 3 = 0"} {
		b.Run("without/"+sql, func(b *testing.B) {
			for b.Loop() {
				_ = execute(context.Background(), s, sql, func() {})
			}
		})
		b.Run("with/"+sql, func(b *testing.B) {
			for b.Loop() {
				ctx, q := s.Begin(context.Background(), sql)
				q.End(execute(ctx, s, sql, func() {}))
			}
		})
	}
}
