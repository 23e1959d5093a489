package file

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var kills = flag.Int("kills", 18, "how many writers TestKills kills")

var writeKinds = []string{"overwrite", "append", "dynamic"}

// generation is the partitions that write number n fills, with two files each.
func generation(n int) []string {
	return []string{fmt.Sprint("k", n%5), fmt.Sprint("k", (n+1)%5), fmt.Sprint("k", (n+2)%5)}
}

// after returns a table's sorted rows once write number n has been made.
func after(rows []string, kind string, n int) []string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row string) bool {
		_, partition, _ := strings.Cut(row, "|")
		return kind == "overwrite" || kind == "dynamic" && slices.Contains(generation(n), partition)
	})
	for _, partition := range slices.Repeat(generation(n), 2) {
		rows = append(rows, fmt.Sprint(n, "|", partition))
	}
	return slices.Sorted(slices.Values(rows))
}

func stageGeneration(ctx context.Context, s store.Store, path, kind string, n int) (*Write, error) {
	spec := WriteSpec{Mode: ast.Overwrite, Dynamic: kind == "dynamic", Schema: types.Schema{x, p}, PartitionBy: []string{"p"}}
	if kind == "append" {
		spec.Mode = ast.Append
	}
	a, err := newAccess("parquet", map[string]string{"maxRecordsPerFile": "1"}, conf.Default())
	if err != nil {
		return nil, err
	}
	w, err := a.beginWrite(ctx, spec, s, path)
	if err != nil {
		return nil, err
	}
	partitions := vector.New(types.String, 0)
	for _, partition := range slices.Repeat(generation(n), 2) {
		partitions.AppendValue(partition)
	}
	sink, _ := w.Open(0)
	batch := &vector.Batch{Len: partitions.Len, Columns: []*vector.Vector{vector.NewConst(types.Int, int32(n), partitions.Len), partitions}}
	if err := errors.Join(sink.Write(batch), sink.Close()); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

func writeGeneration(ctx context.Context, s store.Store, path, kind string, n int) error {
	w, err := stageGeneration(ctx, s, path, kind, n)
	if err != nil {
		return err
	}
	return w.Commit()
}

func sortedRows(t *testing.T, table source.Table) []string {
	return slices.Sorted(slices.Values(strings.Fields(scan(t, table))))
}

func rowsAt(t *testing.T, path string) []string {
	t.Helper()
	table, err := open(t, path, types.Schema{x}, nil)
	check(t, err)
	return sortedRows(t, table)
}

func expectRows(t *testing.T, path string, want []string) {
	t.Helper()
	expect(t, fmt.Sprint(rowsAt(t, path)), fmt.Sprint(want))
}

func expectNoLeftovers(t *testing.T, root string) {
	t.Helper()
	if names := tree(t, root); strings.Contains(names, ".firesteel") {
		t.Fatal("left behind:", names)
	}
}

// faultyStore asks fault before every call.
type faultyStore struct {
	store.Local
	fault  func() error
	noSwap bool
}

func unless[T any](s *faultyStore, call func() (T, error)) (result T, err error) {
	if err := s.fault(); err != nil {
		return result, err
	}
	return call()
}

func (s *faultyStore) do(call func() error) error {
	_, err := unless(s, func() (any, error) { return nil, call() })
	return err
}

func (s *faultyStore) Stat(ctx context.Context, path string) (store.Entry, error) {
	return unless(s, func() (store.Entry, error) { return s.Local.Stat(ctx, path) })
}

func (s *faultyStore) List(ctx context.Context, path string) ([]store.Entry, error) {
	return unless(s, func() ([]store.Entry, error) { return s.Local.List(ctx, path) })
}

func (s *faultyStore) Names(ctx context.Context, path string) ([]string, error) {
	return unless(s, func() ([]string, error) { return s.Local.Names(ctx, path) })
}

func (s *faultyStore) Open(ctx context.Context, path string) (store.File, error) {
	return unless(s, func() (store.File, error) { return s.Local.Open(ctx, path) })
}

func (s *faultyStore) Resolve(ctx context.Context, path string) (string, error) {
	return unless(s, func() (string, error) { return s.Local.Resolve(ctx, path) })
}

func (s *faultyStore) Lock(ctx context.Context, path string) (store.Lease, error) {
	return unless(s, func() (store.Lease, error) { return s.Local.Lock(ctx, path) })
}

func (s *faultyStore) Append(ctx context.Context, path string) (io.WriteCloser, error) {
	file, err := unless(s, func() (io.WriteCloser, error) { return s.Local.Append(ctx, path) })
	return faultyFile{file, s}, err
}

func (s *faultyStore) MakeFolder(ctx context.Context, path string) error {
	return s.do(func() error { return s.Local.MakeFolder(ctx, path) })
}

func (s *faultyStore) Move(ctx context.Context, from, to string) error {
	return s.do(func() error { return s.Local.Move(ctx, from, to) })
}

func (s *faultyStore) Remove(ctx context.Context, path string) error {
	return s.do(func() error { return s.Local.Remove(ctx, path) })
}

func (s *faultyStore) Swap(ctx context.Context, a, b string) error {
	if s.noSwap {
		return errors.ErrUnsupported
	}
	return s.do(func() error { return s.Local.Swap(ctx, a, b) })
}

type faultyFile struct {
	io.WriteCloser
	store *faultyStore
}

func (f faultyFile) Write(data []byte) (int, error) {
	return unless(f.store, func() (int, error) { return f.WriteCloser.Write(data) })
}

func (f faultyFile) Close() error { return errors.Join(f.WriteCloser.Close(), f.store.fault()) }

// A write that reports an error has changed nothing, and any other has changed everything.
func TestFaultAtEveryCall(t *testing.T) {
	for _, variant := range append(writeKinds, "overwrite without exchange") {
		for _, fault := range []string{"once", "for good", "cancel"} {
			kind, _, noSwap := strings.Cut(variant, " ")
			root := t.TempDir()
			for at, calls := 0, 1; at < calls; at++ {
				check(t, writeGeneration(t.Context(), store.Local{}, root+"/t", "overwrite", 0))
				expectNoLeftovers(t, root)
				ctx, cancel := context.WithCancel(t.Context())
				calls = 0
				s := &faultyStore{noSwap: noSwap, fault: func() error {
					if calls++; calls == at+1 && fault == "cancel" {
						cancel()
					} else if calls == at+1 || calls > at && fault == "for good" {
						return syscall.ENOSPC
					}
					return nil
				}}
				want := after(nil, kind, 0)
				if writeGeneration(ctx, s, root+"/t", kind, 1) == nil {
					want = after(want, kind, 1)
				}
				cancel()
				if got := rowsAt(t, root+"/t"); !slices.Equal(got, want) {
					t.Fatalf("%s, fault %s at call %d: got %v, want %v", variant, fault, at, got, want)
				}
			}
		}
	}
}

// halfCommit leaves a dynamic overwrite as a crash after so many moves would.
func halfCommit(t *testing.T, path string, moves int) {
	check(t, writeGeneration(t.Context(), store.Local{}, path, "overwrite", 0))
	s := &faultyStore{fault: func() error {
		if _, err := os.Stat(path + "/.firesteel-commit/journal"); err == nil {
			if moves--; moves < 0 {
				return syscall.EIO
			}
		}
		return nil
	}}
	if writeGeneration(t.Context(), s, path, "dynamic", 1) == nil {
		t.Fatal("the write did not fail")
	}
}

func TestUndoMayBeInterrupted(t *testing.T) {
	path := t.TempDir() + "/t"
	for at, calls := 0, 1; at < calls; at++ {
		halfCommit(t, path, 6)
		calls = 0
		l := lister{patterns: []string{path}, store: &faultyStore{fault: func() error {
			if calls++; calls > at {
				return syscall.EIO
			}
			return nil
		}}}
		if _, err := l.list(t.Context()); err == nil {
			break
		}
		expectRows(t, path, after(nil, "append", 0))
	}
}

func TestEveryWayInHonoursTheJournal(t *testing.T) {
	root := t.TempDir()
	for path, want := range map[string]string{"/t=1/p=k1": "[0 0]", "/t=1/*": "[0 0 0 0 0 0]", "/*/p=k2/*": "[0 0]",
		"": "[0|1|k0 0|1|k0 0|1|k1 0|1|k1 0|1|k2 0|1|k2]"} {
		halfCommit(t, root+"/t=1", 4)
		expect(t, fmt.Sprint(rowsAt(t, root+path)), want)
	}
	halfCommit(t, root+"/t=1", 4)
	expect(t, save(t, WriteSpec{Path: root + "/t=1/p=k1", Mode: ast.Overwrite}, ints(7)), "")
	expect(t, fmt.Sprint(rowsAt(t, root+"/t=1")), "[0|k0 0|k0 0|k2 0|k2 7|k1]")
}

func TestStoredJournal(t *testing.T) {
	sample, err := os.ReadFile("testdata/journal-v1")
	check(t, err)
	for journal, want := range map[string]string{
		string(sample): "struct<x:int,p:string> 1|a b 2|c",
		strings.Replace(string(sample), "journal 1", "journal 2", 1): "UNFINISHED_WRITE.NEWER_VERSION",
		strings.Replace(string(sample), "p=d", "../d", 1):            "UNFINISHED_WRITE.CANNOT_UNDO",
		strings.TrimSuffix(string(sample), "end\n"):                  "UNFINISHED_WRITE.CANNOT_UNDO",
	} {
		// The writer died after the first of its additions.
		root, scratch := t.TempDir(), t.TempDir()
		commit := filepath.Join(root, ".firesteel-commit")
		check(t, os.MkdirAll(commit+"/old", 0o777))
		check(t, os.MkdirAll(commit+"/new", 0o777))
		for i, folder := range []string{commit + "/old/1", commit + "/old/2", root + "/p=a b", commit + "/new/p=c", commit + "/new/p=d"} {
			save(t, WriteSpec{Path: scratch + "/f"}, ints(int32(i+1)))
			check(t, os.Rename(scratch+"/f", folder))
		}
		for name, text := range map[string]string{"journal": journal, "lease": "", "old/0": "", "new/_SUCCESS": ""} {
			check(t, os.WriteFile(filepath.Join(commit, name), []byte(text), 0o666))
		}
		before := tree(t, root)
		if expect(t, load(t, root, nil, nil), want); strings.HasPrefix(want, "UNFINISHED") {
			expect(t, save(t, WriteSpec{Path: root, Mode: ast.Overwrite}, ints(9)), want)
			expect(t, tree(t, root), before)
		}
	}
}

func TestTwoWriters(t *testing.T) {
	for _, slow := range writeKinds {
		for _, quick := range writeKinds {
			root := t.TempDir()
			check(t, writeGeneration(t.Context(), store.Local{}, root+"/t", "append", 0))
			w, err := stageGeneration(t.Context(), store.Local{}, root+"/t", slow, 2)
			check(t, err)
			check(t, writeGeneration(t.Context(), store.Local{}, root+"/t", quick, 1))
			want := after(after(nil, "append", 0), quick, 1)
			if err := w.Commit(); quick == "overwrite" && slow != "overwrite" {
				expect(t, sqlerr.Of(err).Name, "TASK_WRITE_FAILED")
			} else {
				check(t, err)
				want = after(want, slow, 2)
			}
			expectRows(t, root+"/t", want)
			expectNoLeftovers(t, root)
		}
	}
}

func TestListingsAreWholeWhileWritersRace(t *testing.T) {
	for _, kind := range writeKinds {
		path := t.TempDir() + "/t"
		check(t, writeGeneration(t.Context(), store.Local{}, path, kind, 0))
		var writers sync.WaitGroup
		var writing atomic.Int32
		for range 3 {
			writing.Add(1)
			writers.Go(func() {
				defer writing.Add(-1)
				for range 15 {
					if err := writeGeneration(t.Context(), store.Local{}, path, kind, 0); err != nil {
						t.Error(kind, err)
					}
				}
			})
		}
		var byWrite map[string]int
		for l, last := (lister{store: store.Local{}, patterns: []string{path}}), false; !last; {
			last = writing.Load() == 0
			files, err := l.list(t.Context())
			byWrite = map[string]int{}
			for _, file := range files {
				byWrite[filepath.Base(file.Path)[:len("part-00000-")+8]]++
			}
			whole := err == nil && (len(byWrite) == 1 || kind == "append")
			for _, count := range byWrite {
				whole = whole && count == 6
			}
			if !whole {
				t.Error(kind, "listed", byWrite, err)
			}
		}
		if writers.Wait(); kind == "append" && len(byWrite) != 46 {
			t.Error(len(byWrite), "of 46 appends landed")
		}
	}
}

// TestWriteUntilKilled is the process that TestKills starts. It prints the number of each write that ends.
func TestWriteUntilKilled(t *testing.T) {
	path, kind, ok := strings.Cut(os.Getenv("WRITE_UNTIL_KILLED"), "|")
	if !ok {
		t.Skip("only TestKills runs this")
	}
	// A commit is so short that few kills would fall in it without these pauses.
	slow := &faultyStore{fault: func() error {
		if _, err := os.Stat(path + "/.firesteel-commit"); err == nil {
			time.Sleep(100 * time.Microsecond)
		}
		return nil
	}}
	for n := range 10_000 {
		check(t, writeGeneration(t.Context(), slow, path, kind, n))
		fmt.Println(n)
	}
}

func TestKills(t *testing.T) {
	random, inCommit := rand.New(rand.NewPCG(1, 2)), 0
	for round := range *kills {
		root, kind := t.TempDir(), writeKinds[round%len(writeKinds)]
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriteUntilKilled$")
		writer.Env = append(os.Environ(), "WRITE_UNTIL_KILLED="+root+"/t|"+kind)
		output, err := writer.StdoutPipe()
		check(t, err)
		check(t, writer.Start())
		var rows []string
		n := 0
		for lines := bufio.NewScanner(output); lines.Scan(); n++ {
			expect(t, lines.Text(), fmt.Sprint(n))
			if rows = after(rows, kind, n); n == 0 {
				time.Sleep(time.Duration(random.Int64N(int64(50 * time.Millisecond))))
				check(t, writer.Process.Kill())
			}
		}
		expect(t, fmt.Sprint(writer.Wait()), "signal: killed")
		if _, err := os.Stat(root + "/t/.firesteel-commit"); !errors.Is(err, fs.ErrNotExist) {
			inCommit++
		}
		if round/len(writeKinds)%2 == 0 { // a reader comes next, or else a writer
			if got := rowsAt(t, root+"/t"); !slices.Equal(got, rows) && !slices.Equal(got, after(rows, kind, n)) {
				t.Fatalf("%s killed in write %d left %v", kind, n, got)
			}
		}
		check(t, writeGeneration(t.Context(), store.Local{}, root+"/t", "append", 99999))
		got := rowsAt(t, root+"/t")
		if !slices.Equal(got, after(rows, "append", 99999)) && !slices.Equal(got, after(after(rows, kind, n), "append", 99999)) {
			t.Fatalf("an append after %s was killed in write %d left %v", kind, n, got)
		}
		expectNoLeftovers(t, root)
	}
	t.Logf("%d kills, %d of them inside a commit", *kills, inCommit)
}
