package types_test

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`"decimal(10,2)"`, `"interval day to second"`, `"varchar(3)"`, `"string collate de_CI_AI"`, `"geometry(OGC:CRS84)"`, `"time(3)"`, `"timestamp_ntz(9)"`,
		`{"type":"map","keyType":"long","valueType":{"type":"array","elementType":"date","containsNull":false},"valueContainsNull":true}`,
		`{"type":"struct","fields":[{"name":"a","type":"string","nullable":true,"metadata":{"comment":"x","n":[1,2.5],"__COLLATIONS":{"a":"icu.UNICODE"}}}]}`,
		`{"type":"udt","class":"a.B","pyClass":"a.B","serializedClass":"","sqlType":"binary"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Check(t, func() error {
			_, _ = types.ParseMetadata(text)
			parsed, err := types.ParseJSON(text)
			if err != nil {
				return err
			}
			_, _ = parsed.SQL(), types.Schema(parsed.Fields).DDL()
			if again, err := types.ParseJSON(parsed.JSON()); err != nil || !types.Equal(parsed, again) {
				t.Errorf("%s does not survive printing: %v", parsed.JSON(), err)
			}
			return nil
		})
	})
}
