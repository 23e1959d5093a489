package memory

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"pod/memory.max":               {Data: []byte("500\n")},
		"pod/job/memory.max":           {Data: []byte("max\n")},
		"memory/memory.limit_in_bytes": {Data: []byte("700\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for groups, want := range map[string]int64{
		"0::/pod/job\n": 500, "5:cpu:/pod\n4:memory:/docker/outside\n": 700, "0::/other\n": 1000, "": 1000,
	} {
		if got := cgroupLimit(root, groups, 1000); got != want {
			t.Errorf("%q: got %d, want %d", groups, got, want)
		}
	}
}
