package session_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func engineOf(t *testing.T, options session.Options) *session.Engine {
	t.Helper()
	options.Threads = 2
	engine, err := session.NewEngine(options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestOneKeyWithHalfTheRows(t *testing.T) {
	// Key 0 has the even numbers below 1,200,000; their doubles alone are over the limit.
	const rows = "(SELECT if(id % 2 = 0, 0, id % 1000) k, id * 7 % 1200000 x FROM range(1200000))"
	engine := engineOf(t, session.Options{MemoryLimit: 4 << 20})
	for calls, want := range map[string]string{
		"count(DISTINCT x), sum(DISTINCT x)":                              "600000|359999400000",
		"median(x), count(*), percentile(x, array(0, 1))":                 "599999|600000|[0 1.199998e+06]",
		"percentile(x, 0.5, if(x = 10, 600001, 1))":                       "10",
		"percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC)":            "900000",
		"mode(if(x = 8, 700000, x)), mode() WITHIN GROUP (ORDER BY x)":    "700000|0",
		"size(collect_set(int(x))), size(collect_list(smallint(x % 10)))": "600000|600000",
	} {
		s := engine.NewSession()
		if strings.Contains(calls, "collect") { // the arrays themselves are 3.6 MB
			s = engineOf(t, session.Options{MemoryLimit: 8 << 20}).NewSession()
		}
		sql := fmt.Sprintf("SELECT * EXCEPT (k) FROM (SELECT k, %s FROM %s GROUP BY k) ORDER BY k LIMIT 1", calls, rows)
		if got := outcome(t, s, parse(t, s, sql)); got != want || engine.Memory.Used() != 0 {
			t.Errorf("%s: got %s, want %s, with %d bytes still reserved", calls, got, want, engine.Memory.Used())
		}
	}
	s := engine.NewSession()
	if got := outcome(t, s, parse(t, s, "SELECT median(x) FROM "+rows)); got != "599999.5" {
		t.Error("the median of all is", got)
	}
	roomier := engineOf(t, session.Options{MemoryLimit: 8 << 20}).NewSession()
	numbered := "SELECT row_number() OVER w n, lag(1) OVER w l FROM " + rows + " WINDOW w AS (PARTITION BY k ORDER BY x < 0)"
	if got := outcome(t, roomier, parse(t, s, "SELECT max(n), count(l) FROM ("+numbered+")")); got != "600000|1199499" {
		t.Error("rows that all tie gave", got)
	}
	prepared, err := s.Prepare(t.Context(), parse(t, s, "SELECT size(collect_list(x)) FROM "+rows+" GROUP BY k"))
	if err == nil {
		err = prepared.Run(t.Context(), func(*vector.Batch) error { return nil })
	}
	if !regexp.MustCompile(`An aggregation needs [45]\.\d+ MiB`).MatchString(fmt.Sprint(err)) {
		t.Error("a list that cannot fit gave", err)
	}
}

func TestConcurrentQueriesAllFinish(t *testing.T) {
	engine := engineOf(t, session.Options{MemoryLimit: 8 << 20})
	queries := [][2]string{
		{"SELECT count(DISTINCT id * 7919) FROM range(200000)", "200000"},
		{"SELECT count(*) FROM range(150000) a FULL JOIN range(150000) b ON a.id = b.id * 2", "225000"},
		{"SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY id % 10 ORDER BY -id) n FROM range(100000))", "10000"},
		{"SELECT size(collect_list(id)) FROM range(500000)", "500000"}, // half of the limit, which cannot spill
	}
	var group sync.WaitGroup
	for i := range 12 {
		s, query := engine.NewSession(), queries[i%len(queries)]
		statement := parse(t, s, query[0])
		group.Go(func() {
			if got := outcome(t, s, statement); got != query[1] {
				t.Errorf("%s: got %s", query[0], got)
			}
		})
	}
	if group.Wait(); engine.Memory.Used() != 0 {
		t.Error(engine.Memory.Used(), "bytes are still reserved")
	}
}

func TestTheCacheGivesWay(t *testing.T) {
	engine := engineOf(t, session.Options{MemoryLimit: 8 << 20})
	s := engine.NewSession()
	textOf(t, s, "CACHE TABLE old AS SELECT id, string(id % 3) s FROM range(250000)")
	textOf(t, s, "CACHE TABLE new AS SELECT -id id FROM range(400000)")
	textOf(t, s, "UNCACHE TABLE new")
	if held := engine.Memory.Used(); held > 1<<20 {
		t.Errorf("the older table kept %d bytes", held)
	}
	textOf(t, s, "CACHE TABLE new")
	if got := textOf(t, s, "SELECT size(collect_list(id)) FROM range(1000000) WHERE id < 700000 AND id % 7 > 1"); got != "500000 " || engine.Memory.Used() > 3<<20 {
		t.Errorf("got %s, and the cache kept %d bytes", got, engine.Memory.Used())
	}
	if got := outcome(t, s, parse(t, s, "SELECT sum(id), sum(int(s)), (SELECT sum(id) FROM new) FROM old")); got != "31249875000|249999|-79999800000" {
		t.Error("the tables now hold", got)
	}
}

func TestASpilledJoinFiltersItsScan(t *testing.T) {
	s := engineOf(t, session.Options{SpillBytes: 64 << 10}).NewSession()
	path := filepath.Join(t.TempDir(), "t")
	textOf(t, s, "INSERT OVERWRITE DIRECTORY '"+path+"' USING parquet SELECT id FROM range(200000)")
	query := "SELECT count(*) FROM parquet.`" + path + "` a JOIN range(20000) b ON a.id = b.id * 10"
	plan := outcome(t, s, parse(t, s, "EXPLAIN ANALYZE "+query))
	if got := outcome(t, s, parse(t, s, query)); got != "20000" || !regexp.MustCompile(`(?s)spilled=.*Scan[^\n]*rows=20000 `).MatchString(plan) {
		t.Error("got", got, "by", plan)
	}
}

func TestSpillFilesEndWithTheirQuery(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists a process's unnamed files")
	}
	folder := t.TempDir()
	open := func() (n int) {
		links, _ := filepath.Glob("/proc/self/fd/*")
		for _, link := range links {
			if target, _ := os.Readlink(link); strings.HasPrefix(target, folder) {
				n++
			}
		}
		return n
	}
	s := engineOf(t, session.Options{SpillBytes: 64 << 10, Conf: map[string]string{"spark.local.dir": folder}}).NewSession()
	failure := errors.New("the client failed")
	for _, want := range []error{nil, failure, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		prepared, err := s.Prepare(ctx, parse(t, s, "SELECT id FROM range(50000) ORDER BY id % 7"))
		during := 0
		if err == nil {
			err = prepared.Run(ctx, func(*vector.Batch) error {
				if during = max(during, open()); errors.Is(want, context.Canceled) {
					cancel()
					return nil
				}
				return want
			})
		}
		cancel()
		if names, _ := os.ReadDir(folder); (err == nil) != (want == nil) || during != 1 || open() != 0 || len(names) > 0 {
			t.Errorf("%v: got %v, with %d files, and then %d open and %v", want, err, during, open(), names)
		}
	}
}
