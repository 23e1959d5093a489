package sqltest

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/cluster/clustertest"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var configurations = map[string]session.Options{
	"default":      {Threads: 2},
	"one_thread":   {Threads: 1},
	"tiny_batches": {Threads: 4, BatchRows: 3},
	"spilling":     {Threads: 2, BatchRows: 3, SpillBytes: 64},
	"no_optimizer": {Threads: 2, NoOptimizer: true},
	// Where stages cost nothing every exchange is made, and here no join with keys is broadcast.
	"cluster":          {Threads: 2, Cluster: &clustertest.Runner{Has: distribute.Capacity{Slots: 2, TaskMemory: 1 << 30, BroadcastBytes: 1 << 28, StageTime: time.Second}}},
	"cluster_shuffled": {Threads: 2, BatchRows: 3, Cluster: &clustertest.Runner{Has: distribute.Capacity{Slots: 3, TaskMemory: 1 << 30}}},
}

func TestSQL(t *testing.T) {
	files, err := filepath.Glob("../../tests/sql/*.test")
	if err != nil || len(files) == 0 {
		t.Fatal("no test files", err)
	}
	for name, options := range configurations {
		options.Conf = map[string]string{"spark.sql.session.timeZone": "UTC"}
		if options.Cluster != nil {
			options.Conf[conf.ClusterForceKey] = "true"
		}
		for _, file := range files {
			if options.NoOptimizer && filepath.Base(file) == "large.test" {
				continue // its joins would be cross joins
			}
			t.Run(name+"/"+filepath.Base(file), func(t *testing.T) {
				t.Parallel()
				options := options
				if options.SpillBytes > 0 && filepath.Base(file) == "large.test" {
					options.BatchRows, options.SpillBytes = 1024, 2<<20
				}
				if options.Cluster != nil && strings.HasPrefix(filepath.Base(file), "large") {
					options.BatchRows = 0
				}
				replay(t, file, options)
			})
		}
	}
}

var block = regexp.MustCompile(`(?:.+\n?)+`)

func replay(t *testing.T, file string, options session.Options) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	options.Warehouse = t.TempDir()
	engine, err := session.NewEngine(options)
	if err != nil {
		t.Fatal(err)
	}
	s := engine.NewSession()
	defer s.Close()
	text := string(content)
	for _, at := range block.FindAllStringIndex(text, -1) {
		lines := strings.Split(strings.TrimSuffix(text[at[0]:at[1]], "\n"), "\n")
		for len(lines) > 0 && strings.HasPrefix(lines[0], "#") {
			lines = lines[1:]
		}
		dashes := slices.Index(lines, "----")
		if dashes < 0 {
			continue
		}
		sql, ordered := strings.CutPrefix(strings.Join(lines[:dashes], "\n"), "ordered\n")
		if options.SpillBytes > 0 && strings.Contains(sql, "REPARTITION_BY_RANGE") {
			continue // its bounds then come from a sample
		}
		got, err := answer(t.Context(), s, sql)
		if err != nil {
			got = []string{"error " + sqlerr.Of(err).Name}
		} else if !ordered {
			slices.Sort(got[1:])
		}
		if want := lines[dashes+1:]; !slices.Equal(got, want) && (options.BatchRows == 0 && options.Cluster == nil || !sameButForRounding(got, want)) {
			t.Errorf("%s:%d\n%s\nwant: %s\ngot:  %s\n%v", filepath.Base(file), strings.Count(text[:at[0]], "\n")+1,
				sql, strings.Join(want, "\n      "), strings.Join(got, "\n      "), err)
		}
	}
}

// sameButForRounding allows for the order in which workers add doubles, which
// tiny batches and clusters leave open even for a small input.
func sameButForRounding(got, want []string) bool {
	header := strings.Split(want[0], " | ")
	return got[0] == want[0] && slices.EqualFunc(got[1:], want[1:], func(got, want string) bool {
		column := -1
		return slices.EqualFunc(strings.Split(got, " | "), strings.Split(want, " | "), func(got, want string) bool {
			column++
			x, errX := strconv.ParseFloat(got, 64)
			y, errY := strconv.ParseFloat(want, 64)
			return got == want || errX == nil && errY == nil && strings.HasSuffix(header[column], ": double") && math.Abs(x-y) < 1e-11*math.Abs(y)
		})
	})
}

func answer(ctx context.Context, s *session.Session, sql string) ([]string, error) {
	statement, err := s.Parse(sql)
	if err != nil {
		return nil, err
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return nil, err
	}
	var header []string
	for _, field := range prepared.Schema {
		header = append(header, cell(field.Name)+": "+typeName(field.Type, field.Nullable))
	}
	lines := []string{strings.Join(header, " | ")}
	err = prepared.Run(ctx, func(b *vector.Batch) error {
		for row := range b.Len {
			cells := slices.Repeat([]string{"NULL"}, len(b.Columns))
			for c, column := range b.Columns {
				t := prepared.Schema[c].Type
				if t.Kind == types.KindVariant { // its cast is not its JSON
					texts := new(vector.Vector)
					if err := cast.FromVariant(types.String, plan.ANSI, s.Settings())(texts, []variant.Value{cast.Variant(column, row)}); err != nil {
						return err
					} else if !texts.IsNull(0) {
						cells[c] = cell(texts.String(0))
					}
				} else if !column.IsNull(row) {
					cells[c] = cell(string(cast.Printer(t, cast.StyleCast, s.Settings())(nil, column, row)))
				}
			}
			lines = append(lines, strings.Join(cells, " | "))
		}
		return nil
	})
	if len(header) == 0 {
		return []string{"ok"}, err
	}
	return lines, err
}

var needsQuotes = regexp.MustCompile(`\A(NULL)?\z|\A | \z|["|\x00-\x1f]`)

func cell(text string) string {
	if text = strings.ToValidUTF8(text, "\uFFFD"); !needsQuotes.MatchString(text) {
		return text
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSuffix(quoted.String(), "\n")
}

func typeName(t *types.Type, nullable bool) string {
	name := t.String()
	switch t.Kind {
	case types.KindArray:
		name = fmt.Sprintf("array<%s>", typeName(t.Elem, t.ContainsNull))
	case types.KindMap:
		name = fmt.Sprintf("map<%s,%s>", typeName(t.Key, true), typeName(t.Elem, t.ContainsNull))
	case types.KindStruct:
		var fields []string
		for _, field := range t.Fields {
			fields = append(fields, field.Name+":"+typeName(field.Type, field.Nullable))
		}
		name = "struct<" + strings.Join(fields, ",") + ">"
	}
	if !nullable {
		name += " not null"
	}
	return name
}
