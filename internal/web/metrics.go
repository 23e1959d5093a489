package web

import (
	"fmt"
	"net/http"
	"os"
	"runtime"

	"github.com/firesteel-sql/firesteel/internal/activity"
)

// serveMetrics writes Prometheus's text format. No name or label comes from a user.
func (u *UI) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var name string
	family := func(called, kind, help string) {
		name = called
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}
	line := func(suffix string, value any) { fmt.Fprintf(w, "%s%s %v\n", name, suffix, value) }
	single := func(name, kind, help string, value any) {
		family(name, kind, help)
		line("", value)
	}

	totals := u.Engine.Activity.Totals()
	family("firesteel_queries_total", "counter", "Queries that have ended, by outcome.")
	line(`{state="succeeded"}`, totals.Succeeded)
	line(`{state="failed"}`, totals.Failed)
	line(`{state="canceled"}`, totals.Canceled)

	ended := totals.Succeeded + totals.Failed + totals.Canceled
	family("firesteel_query_duration_seconds", "histogram", "The time from a query's start to its end.")
	for i, bound := range activity.LatencyBounds {
		line(fmt.Sprintf(`_bucket{le="%g"}`, bound.Seconds()), totals.Within[i])
	}
	line(`_bucket{le="+Inf"}`, ended)
	line("_sum", totals.Elapsed.Seconds())
	line("_count", ended)

	single("firesteel_queries_running", "gauge", "Queries that are running.", totals.Running)
	single("firesteel_spilled_bytes_total", "counter", "What the queries that have ended spilled to disk.", totals.Spilled)
	single("firesteel_memory_reserved_bytes", "gauge", "Memory that operators and caches hold.", u.Engine.Memory.Used())
	single("firesteel_memory_limit_bytes", "gauge", "The most memory that they may hold.", u.Engine.Memory.Limit())
	single("firesteel_memory_process_bytes", "gauge", "Memory that the process has from the system.", processMemory())
	single("firesteel_threads", "gauge", "The cores that queries share.", u.Engine.Threads())
	single("firesteel_sessions", "gauge", "Open sessions.", len(u.Clients()))
	single("go_goroutines", "gauge", "Goroutines that exist.", runtime.NumGoroutine())
	single("process_cpu_seconds_total", "counter", "User and system CPU time.", cpuTime().Seconds())
	if count, err := openFiles(); err == nil {
		single("process_open_fds", "gauge", "Open files and sockets.", count)
	}
}

func openFiles() (int, error) {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return 0, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	return len(names) - 1, err // less the folder itself
}
