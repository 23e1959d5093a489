package sqltest

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// FuzzQuery takes queries that name no file through all the stages.
func FuzzQuery(f *testing.F) {
	namesFiles := regexp.MustCompile("(?i)`|identifier|:/")
	for _, file := range fuzztest.Must(filepath.Glob("../../tests/sql/*.test")) {
		for i, text := range block.FindAllString(string(fuzztest.Must(os.ReadFile(file))), -1) {
			if sql, _, _ := strings.Cut(text, "\n----"); i%8 == 0 && len(sql) < 400 && !strings.Contains(file, "large") {
				f.Add(strings.TrimPrefix(sql, "ordered\n"))
			}
		}
	}
	s := fuzztest.Must(session.NewEngine(session.Options{Threads: 1, MemoryLimit: 32 << 20, Warehouse: f.TempDir()})).NewSession()
	f.Fuzz(func(t *testing.T, sql string) {
		statement, _ := parser.Statement(sql)
		if _, isQuery := statement.(*ast.Query); !isQuery || namesFiles.MatchString(sql) {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		fuzztest.Check(t, func() error {
			_, err := answer(ctx, s, sql)
			return err
		})
	})
}
