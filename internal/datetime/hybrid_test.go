package datetime

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// Each line is a zone, an instant, what Spark stores for it, and what Spark reads back.
func TestRebaseAsSparkDoes(t *testing.T) {
	data, err := os.ReadFile("testdata/rebase.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var id string
		var instant, stored, read int64
		if _, err := fmt.Sscan(line, &id, &instant, &stored, &read); err != nil {
			t.Fatal(err)
		}
		zone, err := NamedZone(id)
		if err != nil {
			t.Fatal(err)
		}
		to, _ := zone.ByHybridID().ToHybrid(instant)
		from, _ := zone.ByHybridID().FromHybrid(stored)
		if to != stored || from != read {
			t.Errorf("%s: got %d and %d", strings.TrimSpace(line), to, from)
		}
	}
}

func TestRebasedDaysComeBack(t *testing.T) {
	for day := int32(-1_000_000); day < FirstGregorianDay-10; day++ {
		if back := FromHybridDay(ToHybridDay(day)); back != day {
			t.Fatalf("%d came back as %d", day, back)
		}
	}
}
