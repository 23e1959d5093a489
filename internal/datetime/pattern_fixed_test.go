package datetime

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFixedLayoutsAgreeWithTheElements(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces, compared := strings.Fields(`yyyy yyyy MM dd HH mm ss - / : 'T' '1' + é`), 0
	for range 20000 {
		source := ""
		for range 1 + random.IntN(7) {
			source += pieces[random.IntN(len(pieces))]
		}
		fixed, err := CompilePattern(source, true)
		if err != nil || fixed.layout == nil {
			continue
		}
		plain := *fixed
		plain.layout, compared = nil, compared+1
		instant := int64(random.Uint64()) >> (4 + random.IntN(10))
		text := fixed.Append(nil, instant, UTC)
		if want := plain.Append(nil, instant, UTC); string(text) != string(want) {
			t.Fatalf("%s: got %s, want %s", source, text, want)
		}
		for range 3 {
			got, gotOK := fixed.Parse(string(text))
			if want, ok := plain.Parse(string(text)); gotOK != ok || ok && got != want {
				t.Fatalf("%s as %s: got %v (%t), want %v (%t)", text, source, got, gotOK, want, ok)
			}
			text[random.IntN(len(text))] = "0001239-+t "[random.IntN(11)]
		}
	}
	if compared < 2000 {
		t.Errorf("only %d patterns had a layout", compared)
	}
}
