package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// returnMemoryWhenIdle gives the heap of finished queries back to the system. Go
// collects only as it allocates, so an idle server would keep it for minutes.
func returnMemoryWhenIdle(ctx context.Context) {
	const (
		period = 10 * time.Second
		little = 1 << 20 // more than pings and health checks allocate
	)
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var previous, atLastReturn uint64
	for ticks := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-previous < little && allocated-atLastReturn > little {
			runtime.GC() // pooled buffers outlive one collection
			debug.FreeOSMemory()
			atLastReturn = allocated
		}
		previous = allocated
	}
}
