package web

import (
	"context"
	"math"
	"runtime/metrics"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/firesteel-sql/firesteel/internal/memory"
)

// A timeline starts fine, and halves its detail each time that it fills, so that it shows
// a short job whole. At the longest period it drops the oldest samples instead.
const (
	mostSamples    = 400
	shortestPeriod = 25 * time.Millisecond
	longestPeriod  = 3200 * time.Millisecond
)

// sample describes the time since the one before.
type sample struct {
	At       int64   `json:"at"` // in Unix milliseconds
	Cores    float64 `json:"cores"`
	Reserved int64   `json:"reserved"` // by operators and caches
	Process  int64   `json:"process"`
}

type timeline struct {
	stop context.CancelFunc

	mutex   sync.Mutex
	samples []sample
	period  time.Duration
}

func startTimeline(budget *memory.Budget) *timeline {
	ctx, stop := context.WithCancel(context.Background())
	t := &timeline{stop: stop, period: shortestPeriod}
	go func() {
		timer := time.NewTimer(shortestPeriod)
		for last, spent := time.Now(), cpuTime(); ; {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			}
			now, total := time.Now(), cpuTime()
			cores := math.Round(100*float64(total-spent)/float64(now.Sub(last))) / 100
			timer.Reset(t.add(sample{now.UnixMilli(), cores, budget.Used(), processMemory()}))
			last, spent = now, total
		}
	}()
	return t
}

// add returns the time until the next sample.
func (t *timeline) add(s sample) time.Duration {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case len(t.samples) < mostSamples:
	case t.period < longestPeriod:
		for i := range mostSamples / 2 {
			a, b := t.samples[2*i], t.samples[2*i+1]
			t.samples[i] = sample{b.At, (a.Cores + b.Cores) / 2, max(a.Reserved, b.Reserved), max(a.Process, b.Process)}
		}
		t.samples, t.period = t.samples[:mostSamples/2], 2*t.period
	default:
		t.samples = slices.Delete(t.samples, 0, 1)
	}
	t.samples = append(t.samples, s)
	return t.period
}

func (t *timeline) all() []sample {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return append([]sample{}, t.samples...)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// processMemory is what Go has from the system and has not given back.
func processMemory() int64 {
	classes := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(classes)
	return int64(classes[0].Value.Uint64() - classes[1].Value.Uint64())
}
