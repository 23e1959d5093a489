// Soak keeps many clients busy on one server, some of which cancel, drop or vanish.
// It exits 1 on a wrong answer, an unexpected error or a leak.
//
// The server runs in this process, on loopback, so that it can have short timeouts.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/firesteel-sql/firesteel/internal/connect"
	"github.com/firesteel-sql/firesteel/internal/session"
)

var (
	clients = flag.Int("clients", 32, "how many clients there are")
	seconds = flag.Int("seconds", 600, "how long they run")
	think   = flag.Float64("think", 2, "a client's mean pause, in seconds")
	threads = flag.Int("threads", 0, "the server's threads; 0 for every core")
)

const (
	memoryLimit      = 256 << 20
	operationTimeout = 15 * time.Second
	// heapSlack allows for the server's bounded records of its last queries and closed sessions.
	heapSlack = 16 << 20
)

func main() {
	flag.Parse()
	if err := soak(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func soak() error {
	folder, err := os.MkdirTemp("", "firesteel-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	engine, err := session.NewEngine(session.Options{Threads: *threads, MemoryLimit: memoryLimit, Warehouse: folder})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	pause := time.Duration(*think * float64(time.Second))
	sessionTimeout := 2 * (operationTimeout + pause)
	server := connect.NewServer(engine, connect.Options{SessionTimeout: sessionTimeout, OperationTimeout: operationTimeout})
	go func() { _ = server.Serve(listener) }() // the clients report its failure
	defer server.Stop()

	// One of each action first, so that what is made at first use is in the first figures.
	first := newClient(listener.Addr().String(), *clients)
	for _, a := range actions {
		if err := a.run(first); err != nil {
			return fmt.Errorf("%s: %w", a.name, err)
		}
	}
	first.leave()
	before := settle(engine, server, 2*sessionTimeout)

	ctx, stop := context.WithTimeout(context.Background(), time.Duration(*seconds)*time.Second)
	defer stop()
	results, started := &results{times: map[string][]time.Duration{}, failures: map[string]int{}}, cpuTime()
	var group sync.WaitGroup
	for i := range *clients {
		group.Go(func() { work(ctx, newClient(listener.Addr().String(), i), pause, results) })
	}
	group.Wait()
	cores := (cpuTime() - started).Seconds() / float64(*seconds)
	after := settle(engine, server, 2*sessionTimeout)

	fmt.Printf("%d clients for %d s used %.2f cores, and spilled %d MB.\n\n", *clients, *seconds, cores, engine.Activity.Totals().Spilled>>20)
	return errors.Join(results.print(), compare(before, after))
}

func work(ctx context.Context, c *client, pause time.Duration, results *results) {
	defer c.leave()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rand.N(2*pause + 1)):
		}
		a, start := choose(c.random), time.Now()
		err := a.run(c)
		results.add(a.name, time.Since(start), err)
	}
}

type results struct {
	mutex    sync.Mutex
	times    map[string][]time.Duration // by action
	failures map[string]int
}

func (r *results) add(action string, took time.Duration, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.times[action] = append(r.times[action], took); err != nil {
		r.failures[action]++
		fmt.Fprintf(os.Stderr, "%s: %.400v\n", action, err)
	}
}

func (r *results) print() error {
	fmt.Println("| Action | Runs | Wrong or failed | Median ms | 99th percentile ms |\n|---|--:|--:|--:|--:|")
	for _, action := range slices.Sorted(maps.Keys(r.times)) {
		times := slices.Sorted(slices.Values(r.times[action]))
		fmt.Printf("| %s | %d | %d | %d | %d |\n", action, len(times), r.failures[action], times[len(times)/2].Milliseconds(), times[len(times)*99/100].Milliseconds())
	}
	if len(r.failures) > 0 {
		return errors.New("some actions went wrong")
	}
	return nil
}

// gauge is something that must return to where it began.
type gauge struct {
	name         string
	value, slack int64
}

// settle waits until the server has collected its sessions, and then reads the gauges.
func settle(engine *session.Engine, server *connect.Server, patience time.Duration) []gauge {
	for deadline := time.Now().Add(patience); len(server.Clients()) > 0 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	for range 3 { // pools empty at the second collection, and cleanups follow it
		time.Sleep(time.Second)
		debug.FreeOSMemory()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, _ := os.ReadDir("/dev/fd") // Linux and macOS both have it
	return []gauge{
		{"Sessions", int64(len(server.Clients())), 0},
		{"Goroutines", int64(runtime.NumGoroutine()), 0},
		{"Open files", int64(len(files)), 0},
		{"Reserved bytes", engine.Memory.Used(), 0},
		{"Live heap, KB", int64(memory.HeapAlloc >> 10), heapSlack >> 10},
		{"Held from the system, KB", int64((memory.Sys - memory.HeapReleased) >> 10), 4 * heapSlack >> 10},
	}
}

func compare(before, after []gauge) (err error) {
	fmt.Println("\n| | Before | After |\n|---|--:|--:|")
	for i, g := range before {
		fmt.Printf("| %s | %d | %d |\n", g.name, g.value, after[i].value)
		if after[i].value > g.value+g.slack {
			err = cmp.Or(err, fmt.Errorf("a leak: %s", g.name))
		}
	}
	return err
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
