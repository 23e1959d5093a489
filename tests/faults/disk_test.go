package faults_test

import (
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// diskFault fails one of the calls of some kinds, and if it lasts, all those after it.
type diskFault struct {
	name       string
	operations []string // nil for all
	err        error
	lasts      bool
}

var diskFaults = []diskFault{
	{"one failed call", nil, syscall.EIO, false},
	{"a disk that stays dead", nil, syscall.EIO, true},
	{"a full disk", []string{"write", "mkdir", "close"}, syscall.ENOSPC, true},
	{"a failed close or rename", []string{"close", "rename", "exchange", "remove"}, syscall.EIO, false},
	{"renames that keep failing", []string{"rename", "exchange"}, syscall.EIO, true},
	{"a failed read", []string{"read"}, syscall.EIO, false},
	{"a short read", []string{"read"}, io.EOF, false},
}

func (f diskFault) suits(operation string) bool {
	return f.operations == nil || slices.Contains(f.operations, operation)
}

// eachDiskFault runs statements under each fault, and has judge look at each outcome.
func (w *world) eachDiskFault(statements []string, reset func(), judge func(fault, answer string, err error)) {
	var calls []string
	reset()
	_, err := w.under(func(operation, _ string) error {
		calls = append(calls, operation)
		return nil
	}, statements...)
	check(w.T, err)
	for _, f := range diskFaults {
		suited := slices.DeleteFunc(slices.Clone(calls), func(operation string) bool { return !f.suits(operation) })
		for _, at := range chosen(w.Name()+f.name, len(suited)) {
			reset()
			seen, hit := 0, ""
			answer, err := w.under(func(operation, path string) error {
				if !f.suits(operation) {
					return nil
				}
				if seen++; seen == at+1 {
					hit = fmt.Sprintf("%s, at %s %s", f.name, operation, strings.TrimPrefix(path, w.root))
				} else if seen <= at || !f.lasts {
					return nil
				}
				return f.err
			}, statements...)
			if hit != "" {
				w.tally(hit, err)
				judge(hit, answer, err)
			}
		}
	}
}

func (w *world) readUnderFaults(statements ...string) {
	want := w.must(statements...)
	w.eachDiskFault(statements, func() {}, func(fault, answer string, err error) {
		if err == nil && answer != want {
			w.Errorf("%s: got %.200s, want %.200s", fault, answer, want)
		}
	})
}

// readings are the ways to read files. Options that forgive bad data must not forgive a bad disk.
var readings = []struct{ name, format, write, read string }{
	{"parquet", "parquet", "compression 'none'", ""},
	{"forgiving parquet", "parquet", "compression 'none'", "ignoreCorruptFiles true"},
	{"orc", "orc", "compression 'none'", "ignoreCorruptFiles true"},
	{"avro", "avro", "compression 'uncompressed'", "ignoreCorruptFiles true"},
	{"csv", "csv", "header true", "header true, inferSchema true, ignoreCorruptFiles true"},
	{"multiline csv", "csv", "header true", "header true, multiLine true, mode 'DROPMALFORMED'"},
	{"gzip csv", "csv", "header true, compression 'gzip'", "header true, ignoreCorruptFiles true"},
	{"json", "json", "", "ignoreCorruptFiles true"},
	{"multiline json", "json", "lineSep ' '", "multiLine true, ignoreCorruptFiles true"},
	{"xml", "xml", "rowTag 'r'", "rowTag 'r', ignoreCorruptFiles true"},
	{"text", "text", "", "ignoreCorruptFiles true"},
	{"binaryFile", "text", "", "ignoreCorruptFiles true"},
}

func options(list ...string) string {
	if list = slices.DeleteFunc(list, func(option string) bool { return option == "" }); len(list) == 0 {
		return ""
	}
	return " OPTIONS (" + strings.Join(list, ", ") + ")"
}

// writeRows writes a file too large to be read at one go. Each version of it has the same size, unless it is compressed.
func writeRows(folder, format, option string, version int) string {
	return fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING %s%s SELECT /*+ COALESCE(1) */ concat(%d, sha2(string(id), 512)) value FROM range(1100)",
		folder, format, options(option), version)
}

func viewOf(folder, name, format, option string) string {
	if name == "binaryFile" {
		format = name
	}
	return fmt.Sprintf("CREATE TEMP VIEW v USING %s%s", format, options("path '"+folder+"'", option))
}

func digest(name string) string {
	if name == "binaryFile" {
		return "SELECT count(*), sum(hash(content)) FROM v"
	}
	return "SELECT count(*), sum(hash(*)) FROM v"
}

func TestReads(t *testing.T) {
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			watchLeaks(t)
			w := newWorld(t)
			w.must(writeRows("$/t/p=1", r.format, r.write, 1), writeRows("$/t/p=2", r.format, r.write, 2))
			w.readUnderFaults(viewOf("$/t", r.name, r.format, r.read), digest(r.name))
		})
	}
}

func TestSpilling(t *testing.T) {
	const rows = "(SELECT id, id % 500 k, concat('row ', id) s FROM range(3000))"
	for name, statements := range map[string][]string{
		"aggregate": {"SELECT sum(hash(*)) FROM (SELECT k, count(DISTINCT s), max(s) FROM " + rows + " GROUP BY k)"},
		"join":      {"SELECT sum(hash(*)) FROM " + rows + " a FULL JOIN " + rows + " b ON a.s = b.s"},
		"sort":      {"SELECT hash(collect_list(id)) FROM (SELECT * FROM " + rows + " ORDER BY s)"},
		"window":    {"SELECT sum(hash(*)) FROM (SELECT id, lag(s) OVER (PARTITION BY k % 3 ORDER BY id) FROM " + rows + ")"},
		"cache":     {"CACHE TABLE c OPTIONS ('storageLevel' 'DISK_ONLY') AS SELECT * FROM " + rows, "SELECT sum(hash(*)) FROM c"},
	} {
		t.Run(name, func(t *testing.T) {
			watchLeaks(t)
			w, before := newWorld(t), outcomes["SPILL_FAILED"]
			w.options.SpillBytes, w.options.BatchRows, w.options.Conf["spark.local.dir"] = 16<<10, 256, w.root
			if w.readUnderFaults(statements...); outcomes["SPILL_FAILED"] == before {
				t.Error("no fault hit a spill file")
			}
			for i := 0; name == "cache" && i < 5; i++ { // the collector closes a dropped result's file
				runtime.GC()
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
}

const newRows = " SELECT id + 10, id % 2 + 1 FROM range(4)"

var (
	tables = []string{
		"CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 2 p FROM range(4)",
		"CREATE TABLE x USING json PARTITIONED BY (p) LOCATION '$/x' AS SELECT id, id % 2 p FROM range(4)",
		"ANALYZE TABLE t COMPUTE STATISTICS",
	}
	tableT = []string{"SELECT * FROM t"}
)

// changes are statements, and the queries that show what they did.
var changes = []struct {
	name, sql string
	queries   []string
}{
	{"new folder", "INSERT OVERWRITE DIRECTORY '$/new' USING orc SELECT id FROM range(4)", []string{"SELECT * FROM orc.`$/new`"}},
	{"overwrite folder", "INSERT OVERWRITE DIRECTORY '$/x' USING json SELECT id FROM range(4)", []string{"SELECT * FROM json.`$/x`"}},
	{"append to folder", "INSERT OVERWRITE DIRECTORY '$/x/p=1' USING json SELECT 9 id -- append", []string{"SELECT * FROM json.`$/x`"}},
	{"folder that must be new", "INSERT OVERWRITE DIRECTORY '$/new' USING xml OPTIONS (rowTag 'r') SELECT 9 id -- error", []string{"SELECT * FROM text.`$/new`"}},
	{"ignore folder", "INSERT OVERWRITE DIRECTORY '$/x' USING json SELECT 9 id -- ignore", []string{"SELECT * FROM json.`$/x`"}},
	{"avro", "INSERT OVERWRITE DIRECTORY '$/new' USING avro SELECT id FROM range(4)", []string{"SELECT * FROM avro.`$/new`"}},
	{"gzip csv", "INSERT OVERWRITE DIRECTORY '$/new' USING csv OPTIONS (compression 'gzip') SELECT id FROM range(4)", []string{"SELECT * FROM csv.`$/new`"}},
	{"append", "INSERT INTO t" + newRows, tableT},
	{"append to external", "INSERT INTO x" + newRows, []string{"SELECT * FROM x"}},
	{"overwrite", "INSERT OVERWRITE t" + newRows, tableT},
	{"overwrite external", "INSERT OVERWRITE x" + newRows, []string{"SELECT * FROM x"}},
	{"overwrite partition", "INSERT OVERWRITE t PARTITION (p = 1) SELECT 7", tableT},
	{"overwrite dynamic", "INSERT OVERWRITE t WITH (partitionOverwriteMode = 'dynamic')" + newRows, tableT},
	{"create", "CREATE TABLE n USING parquet AS SELECT 1 a", []string{"SELECT * FROM n"}},
	{"create if absent", "CREATE TABLE IF NOT EXISTS t USING parquet AS SELECT 1 a", tableT},
	{"replace", "CREATE TABLE t USING csv AS SELECT 'a' s -- overwrite", tableT},
	{"saveAsTable appends", "CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT 9L id, 1L p -- append", tableT},
	{"rename", "ALTER TABLE t RENAME TO n", []string{"SELECT * FROM t", "SELECT * FROM n"}},
	{"add column", "ALTER TABLE t ADD COLUMN c INT", tableT},
	{"drop partition", "ALTER TABLE t DROP PARTITION (p = 1)", tableT},
	{"rename partition", "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 5)", tableT},
	{"truncate", "TRUNCATE TABLE t", tableT},
	{"repair", "MSCK REPAIR TABLE x SYNC PARTITIONS", []string{"SELECT * FROM x"}},
	{"drop", "DROP TABLE t", tableT},
	{"view", "CREATE VIEW n AS SELECT * FROM t", []string{"SELECT * FROM n"}},
	{"function", "CREATE FUNCTION f() RETURN 1", []string{"SELECT f()"}},
	{"database", "CREATE DATABASE d", []string{"SHOW DATABASES"}},
}

var saysItIsMade = regexp.MustCompile(`CATALOG_CHANGE_UNFINISHED|TABLE_ENTRY_NOT_UPDATED|the change is made`)

// A change that fails has changed nothing, unless its error says otherwise, and works when tried again.
func TestChanges(t *testing.T) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			watchLeaks(t)
			w := newWorld(t)
			w.must(tables...)
			restore, before := w.keep(), w.state(c.queries)
			w.must(c.sql)
			after := w.state(c.queries)
			w.eachDiskFault([]string{c.sql}, restore, func(fault, _ string, err error) {
				want := before
				if err == nil || saysItIsMade.MatchString(err.Error()) {
					want = after
				}
				if got := w.state(c.queries); got != want {
					t.Errorf("%s: %v: got %s, want %s", fault, err, got, want)
				} else if got != after {
					if _, err := w.run(c.sql); err != nil || w.state(c.queries) != after || w.leftovers() != nil {
						t.Errorf("%s: a second try gave %v and %s, and left %v", fault, err, w.state(c.queries), w.leftovers())
					}
				}
			})
		})
	}
}
