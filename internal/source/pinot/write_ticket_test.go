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
		last := step == "segments" && uploads.Add(1) == 3
		if last { // this controller would never say that they are loaded
			http.Error(w, "far enough", http.StatusForbidden)
		}
		return last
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
