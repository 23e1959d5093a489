package textfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"a\në", "\uFEFFa\në", "\xff\xfea\x00\n\x00\xeb\x00"} {
		if text, err := Decode([]byte(saved)); string(text) != "a\në" {
			t.Errorf("%q: got %q, %v", saved, text, err)
		}
	}
	if _, err := Decode([]byte("a\n\xeb")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("Windows-1252 gave %v", err)
	}
}
