package faults_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var cancelAfter = flag.Duration("cancel-after", 30*time.Millisecond, "the CPU time that a statement gets before it is cancelled")

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

const (
	forever      = "range(1000000000000)"
	catastrophic = "SELECT count(*) FROM range(100000) WHERE concat(repeat('a', 60), id) RLIKE '^(a|aa)+\\\\1$'"
)

// endless statements would each run for minutes or more.
var endless = []struct{ name, sql string }{
	{"regular expression", catastrophic},
	{"constant regular expression", "SELECT regexp_replace(concat(repeat('a', 60), '!'), '^(a|aa)+\\\\1$', '')"},
	{"many slow matches", "SELECT count(*) FROM " + forever + " WHERE concat(repeat('a', 100), id) RLIKE 'a*a*a*b'"},
	{"cross join", "SELECT * FROM range(10000000) a, range(1000000) b WHERE a.id * b.id = -1"},
	{"anti join", "SELECT * FROM range(10000000) a LEFT ANTI JOIN range(1000000) b ON a.id * b.id = -1"},
	{"join on one key", "SELECT * FROM range(10000000) a JOIN range(1000000) b ON a.id div 10000000 = b.id div 10000000 AND a.id * b.id = -1"},
	{"aggregate", "SELECT count(DISTINCT xxhash64(id)) FROM " + forever},
	{"sort", "SELECT max(n) FROM (SELECT rank() OVER (ORDER BY xxhash64(id)) n FROM " + forever + ")"},
	{"generator", "SELECT max(hash(x)) FROM " + forever + " LATERAL VIEW explode(sequence(id, id + 1000000)) AS x"},
	{"lambdas", "SELECT aggregate(sequence(id, 300000), 0L, (sum, x) -> sum + aggregate(sequence(x, 300000), 0L, (a, b) -> a + b)) FROM range(1)"},
	{"recursion", "WITH RECURSIVE r(n) MAX RECURSION LEVEL 2000000000 AS (SELECT 0L UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM (SELECT * FROM r LIMIT 2000000000)"},
	{"loop", "BEGIN DECLARE n BIGINT DEFAULT 0; WHILE true DO SET n = n + 1; END WHILE; END"},
	{"write", "INSERT OVERWRITE DIRECTORY '$/out' USING parquet SELECT id % 2 FROM " + forever},
	{"listing", "SELECT * FROM csv.`$/links`"},
	{"inferring CSV", "CREATE TEMP VIEW v USING csv OPTIONS (path '$/rows', inferSchema true)"},
	{"inferring one JSON file", "CREATE TEMP VIEW v USING json OPTIONS (path '$/rows.gz')"},
	{"inferring JSON", "SELECT * FROM json.`$/rows`"},
	{"inferring multiline JSON", "CREATE TEMP VIEW v USING json OPTIONS (path '$/rows', multiLine true)"},
	{"inferring XML", "CREATE TEMP VIEW v USING xml OPTIONS (path '$/xml', rowTag 'r')"},
}

// makeEndlessFiles uses links to make much of little.
func (w *world) makeEndlessFiles() {
	for folder, text := range map[string]string{"/rows": strings.Repeat(`{"a": 1, "b": 2.5}`+"\n", 1<<18), "/xml": strings.Repeat("<r><a>1</a></r>\n", 1<<18)} {
		check(w.T, os.Mkdir(w.root+folder, 0o777))
		check(w.T, os.WriteFile(w.root+folder+".data", []byte(text), 0o600))
		for i := range 1000 {
			check(w.T, os.Symlink(w.root+folder+".data", fmt.Sprint(w.root, folder, "/", i)))
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(bytes.Repeat([]byte(`{"a": 1}`+"\n"), 1<<12))
	check(w.T, errors.Join(err, packer.Close()))
	check(w.T, os.WriteFile(w.root+"/rows.gz", bytes.Repeat(packed.Bytes(), 1<<16), 0o600))
	for level, folder := 0, w.root+"/links"; level < 6; level, folder = level+1, folder+"_" {
		check(w.T, os.Mkdir(folder, 0o777))
		for i := range 20 {
			check(w.T, os.Symlink(folder+"_", fmt.Sprint(folder, "/", i)))
		}
	}
}

// start runs a statement until it has had some CPU time, and returns what cancels it.
func start(t *testing.T, s *session.Session, sql string) (cancel func() error) {
	ctx, stop := context.WithCancel(t.Context())
	ended, began := make(chan error, 1), cpuTime()
	go func() {
		_, err := rowsOf(ctx, s, sql)
		ended <- err
	}()
	for cpuTime()-began < *cancelAfter && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	return func() error {
		stop()
		select {
		case err := <-ended:
			return err
		case <-time.After(time.Minute):
			t.Fatal("the statement did not stop")
			return nil
		}
	}
}

func wantCancelled(t *testing.T, err error) {
	t.Helper()
	if err == nil || sqlerr.Of(err).Name != "OPERATION_CANCELED" {
		t.Errorf("got %v", err)
	}
}

// With -v, this shows the CPU time that each took to stop.
func TestCancel(t *testing.T) {
	w := newWorld(t)
	w.makeEndlessFiles()
	w.options.MemoryLimit = 256 << 20
	for _, e := range endless {
		t.Run(e.name, func(t *testing.T) {
			engine, err := session.NewEngine(w.options)
			check(t, err)
			cancel := start(t, engine.NewSession(), strings.ReplaceAll(e.sql, "$/", w.root+"/"))
			before := cpuTime()
			wantCancelled(t, cancel())
			t.Log("stopped in", cpuTime()-before)
			if engine.Memory.Used() != 0 || w.leftovers() != nil {
				t.Errorf("it left %d bytes reserved, and %v", engine.Memory.Used(), w.leftovers())
			}
		})
	}
}

func TestAShortQueryPassesALongOne(t *testing.T) {
	for _, long := range []string{catastrophic, "SELECT max(hash(id)) FROM " + forever} {
		engine, err := session.NewEngine(session.Options{Threads: 1})
		check(t, err)
		cancel, before := start(t, engine.NewSession(), long), time.Now()
		if answer, err := rowsOf(t.Context(), engine.NewSession(), "SELECT sum(id) FROM range(1000)"); answer != "499500|" {
			t.Errorf("got %s, %v", answer, err)
		}
		t.Log("answered in", time.Since(before))
		wantCancelled(t, cancel())
	}
}
