package faults_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var longAgo = time.Unix(1e9, 0)

func writeOld(path string, data []byte) error {
	return errors.Join(os.WriteFile(path, data, 0o600), os.Chtimes(path, longAgo, longAgo))
}

// edits are what another program may do to a file.
var edits = map[string]func(path string, next []byte) error{
	"deleted":   func(path string, _ []byte) error { return os.Remove(path) },
	"cut short": func(path string, next []byte) error { return os.Truncate(path, int64(len(next)/2)) },
	"rewritten": func(path string, next []byte) error { return os.WriteFile(path, next, 0o600) },
	"replaced with its size and time kept": func(path string, next []byte) error {
		return errors.Join(writeOld(path+".new", next), os.Rename(path+".new", path))
	},
}

// version returns the one data file in a folder.
func (w *world) version(folder string) (name string, data []byte) {
	paths, err := filepath.Glob(w.root + folder + "/part-*")
	check(w.T, err)
	data, err = os.ReadFile(paths[0])
	check(w.T, err)
	return filepath.Base(paths[0]), data
}

// eachEdit requires the answer for the file as it was, or as it has become, or an error.
func (w *world) eachEdit(statements ...string) {
	name, first := w.version("/first")
	_, second := w.version("/second")
	path := w.root + "/t/" + name
	check(w.T, errors.Join(os.Mkdir(w.root+"/t", 0o777), writeOld(path, first)))
	calls := 0
	before, err := w.under(func(_, called string) error {
		if called == path || called == filepath.Dir(path) {
			calls++
		}
		return nil
	}, statements...)
	check(w.T, err)
	for kind, edit := range edits {
		check(w.T, edit(path, second))
		after, _ := w.run(statements...)
		for _, at := range chosen(w.Name()+kind, calls) {
			check(w.T, writeOld(path, first))
			seen := 0
			answer, err := w.under(func(_, called string) error {
				if called == path || called == filepath.Dir(path) {
					if seen++; seen == at+1 {
						return edit(path, second)
					}
				}
				return nil
			}, statements...)
			fault := fmt.Sprint(kind, " at call ", at)
			if w.tally(fault, err); err == nil && answer != before && answer != after {
				w.Errorf("%s: got %s, want %s or %s", fault, answer, before, after)
			}
		}
		check(w.T, writeOld(path, first))
	}
}

func TestAFileThatChangesGivesNoMixedAnswer(t *testing.T) {
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			watchLeaks(t)
			w := newWorld(t)
			w.must(writeRows("$/first", r.format, r.write, 1), writeRows("$/second", r.format, r.write, 2))
			schema := "CREATE TEMP VIEW v (value STRING)" // for a table without files too
			if r.name == "binaryFile" {
				schema = "CREATE TEMP VIEW v"
			}
			w.eachEdit(schema+viewOf("$/t", r.name, r.format, r.read)[len("CREATE TEMP VIEW v"):], digest(r.name))
		})
	}
	t.Run("named twice", func(t *testing.T) {
		w := newWorld(t)
		w.must(writeRows("$/first", "parquet", "compression 'none'", 1), writeRows("$/second", "parquet", "compression 'none'", 2))
		w.eachEdit("SELECT count(*), count(a.value), min(b.value) FROM parquet.`$/t` a FULL JOIN parquet.`$/t` b ON a.value = b.value")
	})
}
