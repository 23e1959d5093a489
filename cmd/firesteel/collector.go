package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
)

// fitCollector has Go's collector keep the process within limit bytes, unless the user has
// set it. percent is how much the heap may grow between collections; 0 suits it to the heap's size.
func fitCollector(limit int64, percent int) {
	const code, least = 24 << 20, 48 << 20 // the program's own pages are resident too
	var p pacer
	if os.Getenv("GOMEMLIMIT") == "" {
		p.limit = max(limit-code, least)
	}
	if os.Getenv("GOGC") == "" {
		if p.setsPercent = percent == 0; percent != 0 {
			debug.SetGCPercent(percent)
		}
	}
	p.pace()
}

// pacer adjusts the collector after each collection.
type pacer struct {
	limit       int64 // 0 leaves the memory limit alone
	setsPercent bool

	lastLimit   int64
	lastPercent int
}

// pace lets a small heap grow fivefold between collections, and a large one
// by a third. Each collection empties the buffer pools and stalls a worker, so
// frequent ones cost a tenth of a scan's speed. For that reason too, a heap that
// fills the limit is still left some room for garbage.
func (p pacer) pace() {
	const headroom, least, most, leastGarbage = 256 << 20, 33, 400, 24 << 20
	live := int64(max(readMetric("/gc/heap/live:bytes"), 1))
	if percent := int(min(max(100*headroom/live, least), most)); p.setsPercent && percent != p.lastPercent {
		debug.SetGCPercent(percent)
		p.lastPercent = percent
	}
	if limit := max(p.limit, live+live/8+leastGarbage); p.limit > 0 && limit != p.lastLimit {
		debug.SetMemoryLimit(limit)
		p.lastLimit = limit
	}
	runtime.AddCleanup(new(*byte), pacer.pace, p)
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// returnMemoryWhenIdle gives the heap of finished queries back to the system. Go
// collects only as it allocates, so an idle server would keep it for minutes.
func returnMemoryWhenIdle(ctx context.Context, queries *activity.Log) {
	const (
		period = 10 * time.Second
		little = 1 << 20 // more than pings and health checks allocate
	)
	var previous, atLastReturn uint64
	var previousTotals, totalsAtLastReturn activity.Totals
	for ticks := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		allocated, totals := readMetric("/gc/heap/allocs:bytes"), queries.Totals()
		// An open web UI allocates more than a little, so the end of queries counts too.
		queriesEnded := totals == previousTotals && totals.Running == 0 && totals != totalsAtLastReturn
		if (allocated-previous < little || queriesEnded) && allocated-atLastReturn > little {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
			atLastReturn, totalsAtLastReturn = allocated, totals
		}
		previous, previousTotals = allocated, totals
	}
}
