package collation_test

import (
	"bytes"
	"cmp"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func FuzzNameAndKey(f *testing.F) {
	for _, name := range []string{"UTF8_LCASE_RTRIM", "unicode_ci_ai", "sr_Cyrl_SRB_CS_AI", "de", "th", "ja_CI", "fr_CAN"} {
		f.Add(name, "Straße İ ch\u0323\u0301 한 ", "เก\xff")
	}
	f.Fuzz(func(t *testing.T, name, a, b string) {
		collated, err := types.String.Collate(name)
		if err != nil {
			return
		}
		c := collation.Of(collated)
		if c == nil {
			return
		}
		if byKey, direct := bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b)), c.Compare(a, b); byKey != cmp.Compare(direct, 0) {
			t.Errorf("the keys compare as %d, and the texts as %d", byKey, direct)
		}
		if c.CanSearch() && !c.ComparesBytes() && b != "" {
			search := c.NewSearch()
			search.Start(a)
			search.Find(b)
		}
	})
}
