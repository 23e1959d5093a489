// Package faults_test runs statements while storage fails under them. Each must give
// the right answer or a labelled error, and lose and leak nothing.
package faults_test

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the calls that fail")
	sample = flag.Int("sample", 6, "how many of a statement's calls each kind of fault hits; 0 for all")
)

// outcomes counts the faults that were injected, by how their statements ended.
var outcomes = map[string]int{}

func TestMain(m *testing.M) {
	code, total := m.Run(), 0
	for _, n := range outcomes {
		total += n
	}
	fmt.Println(total, "faults:", outcomes)
	os.Exit(code)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a folder, for which $ stands in statements, and the engines that run them.
type world struct {
	*testing.T
	root    string
	options session.Options
}

func newWorld(t *testing.T) *world {
	root := t.TempDir() + "/w"
	check(t, os.Mkdir(root, 0o777))
	return &world{t, root, session.Options{Threads: 2, Warehouse: root + "/warehouse", Conf: map[string]string{}}}
}

// run returns the sorted rows of the last statement. It uses a new engine, whose memory must all come back.
func (w *world) run(statements ...string) (answer string, err error) {
	engine, err := session.NewEngine(w.options)
	check(w.T, err)
	s := engine.NewSession()
	for i := 0; i < len(statements) && err == nil; i++ {
		answer, err = rowsOf(w.Context(), s, strings.ReplaceAll(statements[i], "$", w.root))
	}
	if s.Close(); engine.Memory.Used() != 0 {
		w.Errorf("%d bytes stay reserved after %v", engine.Memory.Used(), err)
	}
	return answer, err
}

func (w *world) must(statements ...string) string {
	w.Helper()
	answer, err := w.run(statements...)
	check(w.T, err)
	return answer
}

// saveModes lets a comment ask for what only a DataFrame's writer can.
var saveModes = map[string]ast.SaveMode{"error": ast.ErrorIfExists, "append": ast.Append, "overwrite": ast.Overwrite, "ignore": ast.Ignore}

func rowsOf(ctx context.Context, s *session.Session, sql string) (string, error) {
	statement, err := s.Parse(sql)
	if err != nil {
		return "", err
	}
	if _, comment, ok := strings.Cut(sql, " -- "); ok {
		switch statement := statement.(type) {
		case *ast.Write:
			statement.Mode = saveModes[comment]
		case *ast.CreateTable:
			statement.Mode = saveModes[comment]
		}
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return "", err
	}
	var rows []string
	err = prepared.Run(ctx, func(b *vector.Batch) error {
		for i := range b.Len {
			row := ""
			for _, column := range b.Columns {
				row += fmt.Sprint(column.Value(i), "|")
			}
			rows = append(rows, row)
		}
		return nil
	})
	slices.Sort(rows)
	return strings.Join(rows, " "), err
}

// state returns the answer of each query, or its error's condition.
func (w *world) state(queries []string) (state string) {
	for _, query := range queries {
		answer, err := w.run(query)
		if err != nil {
			answer = sqlerr.Of(err).Name
		}
		state += "[" + answer + "]"
	}
	return state
}

// keep returns what puts the folder back as it is now.
func (w *world) keep() (restore func()) {
	copied := w.TempDir()
	check(w.T, os.CopyFS(copied, os.DirFS(w.root)))
	return func() {
		check(w.T, os.RemoveAll(w.root))
		check(w.T, os.CopyFS(w.root, os.DirFS(copied)))
	}
}

// leftovers returns the hidden folders of unfinished writes.
func (w *world) leftovers() (paths []string) {
	check(w.T, filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".firesteel-") && entry.Name() != ".firesteel-catalog" {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// under runs statements while fault is asked about each call on the disk, one at a time.
func (w *world) under(fault func(operation, path string) error, statements ...string) (string, error) {
	var mutex sync.Mutex
	store.Faults.Store(new(func(operation, path string) error {
		mutex.Lock()
		defer mutex.Unlock()
		return fault(operation, path)
	}))
	defer store.Faults.Store(nil)
	return w.run(statements...)
}

// chosen returns some of the numbers below count.
func chosen(name string, count int) []int {
	hash := fnv.New64()
	_, _ = hash.Write([]byte(name))
	numbers := rand.New(rand.NewPCG(*seed, hash.Sum64())).Perm(count)
	if *sample > 0 {
		return numbers[:min(*sample, count)]
	}
	return numbers
}

// tally counts a fault, and requires that its error, if any, is one that users can act on.
func (w *world) tally(fault string, err error) {
	w.Helper()
	outcome := "right answer"
	if err != nil {
		outcome = sqlerr.Of(err).Name
	}
	if outcomes[outcome]++; outcome == "INTERNAL_ERROR" || outcome == "OPERATION_CANCELED" {
		w.Errorf("%s: %v", fault, err)
	}
}

// watchLeaks fails the test if it ends with more goroutines or open files than it has now.
func watchLeaks(t *testing.T) {
	openFiles := func() int {
		entries, err := os.ReadDir("/dev/fd")
		check(t, err)
		return len(entries)
	}
	goroutines, files := runtime.NumGoroutine(), openFiles()
	leaks := func() bool { return runtime.NumGoroutine() > goroutines || openFiles() > files }
	t.Cleanup(func() {
		for deadline := time.Now().Add(10 * time.Second); leaks() && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		if leaks() {
			t.Errorf("%d goroutines and %d open files became %d and %d", goroutines, files, runtime.NumGoroutine(), openFiles())
		}
	})
}
