package pinot_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cluster/clustertest"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/session"
)

func TestSegmentsThatTasksBuildArePushedOnce(t *testing.T) {
	var uploads atomic.Int32
	controller := faultyController(t, func(w http.ResponseWriter, step string) bool {
		if step == "segments" {
			uploads.Add(1)
		} else if step == "endReplaceSegments" {
			http.Error(w, "far enough", http.StatusForbidden)
		}
		return step == "endReplaceSegments"
	})
	w := newWriter(t, session.Options{
		Cluster: &clustertest.Runner{Has: distribute.Capacity{Slots: 2, TaskMemory: 1 << 30}, Twice: true},
	})
	if err := w.session.Conf.Set(conf.ClusterForceKey, "true"); err != nil {
		t.Fatal(err)
	}
	if w.refuse("far enough", "SELECT id FROM range(0, 9, 1, 3)", "push=true", controller); uploads.Load() != 3 {
		t.Errorf("%d segments were uploaded", uploads.Load())
	}
}
