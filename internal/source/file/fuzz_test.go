package file

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func FuzzPaths(f *testing.F) {
	f.Add(`{a,b{c,d}}*[!x-z]\??`, "/t/day=2024-01-02 03%3A04%3A05/n=1.50/s=__HIVE_DEFAULT_PARTITION__")
	f.Fuzz(func(t *testing.T, pattern, folder string) {
		fuzztest.Check(t, func() error {
			matches(pattern, folder)
			_, _ = parsePartitionPath(folder, "/t")
			if got := unescape(string(appendEscaped(nil, []byte(folder)))); got != folder && utf8.ValidString(folder) {
				t.Errorf("the value came back as %q", got)
			}
			texts := strings.FieldsFunc(unescape(folder), func(r rune) bool { return r == '/' || r == '=' })
			for i := range texts {
				_, _ = partitionValues(texts[i:i+1], types.Field{Name: "c", Type: inferType(texts[i : i+1])}, conf.Default())
			}
			return nil
		})
	})
}
