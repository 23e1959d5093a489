package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// engineFlags adds the flags of a command that runs queries. The options are
// filled in when the command line is parsed.
func engineFlags(cmd *cobra.Command) *session.Options {
	options := &session.Options{Conf: map[string]string{}}
	flags := cmd.Flags()
	flags.Func("threads", "run queries on `N` threads (default: every core)", func(text string) (err error) {
		if options.Threads, err = strconv.Atoi(text); err != nil || options.Threads < 1 {
			return errors.New("want a number from 1")
		}
		return nil
	})
	flags.Func("memory-limit", "keep the process within `SIZE`, such as 1GB (default: 70% of the machine or container)",
		func(text string) error {
			var ok bool
			if options.MemoryLimit, ok = conf.ParseSize(text); !ok || options.MemoryLimit < 1 {
				return errors.New("want a size such as 512MB or 4GB")
			}
			return nil
		})
	flags.FuncP("conf", "c", "start sessions with the setting `KEY=VALUE`; may be repeated", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok || key == "" {
			return errors.New("want KEY=VALUE")
		}
		options.Conf[key] = value
		return nil
	})
	flags.StringVar(&options.Warehouse, "warehouse", "", "use `DIR` as the warehouse (default: spark-warehouse)")
	return options
}

// newEngine returns the process's one engine, and fits the garbage collector to it.
func newEngine(options session.Options) (*session.Engine, error) { return newEngineGrowing(options, 0) }

// newEngineGrowing lets the heap grow by percent between collections.
func newEngineGrowing(options session.Options, percent int) (*session.Engine, error) {
	if options.MemoryLimit == 0 {
		options.MemoryLimit = session.DefaultMemoryLimit()
	}
	fitCollector(options.MemoryLimit, percent)
	return session.NewEngine(options)
}

// untilSignal returns a context that ends at the first signal to stop, with the
// exit status as its cause. A second signal kills the process. Those signals
// are SIGINT and SIGTERM, unless others are given.
func untilSignal(stops ...os.Signal) context.Context {
	if len(stops) == 0 {
		stops = []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, stops...)
	go func() {
		number := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(exitStatus(statusSignal + number))
	}()
	return ctx
}

// orSignal returns the cause of a context from [untilSignal] that has ended, or else err.
func orSignal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
