// Command firesteel runs Spark SQL, and serves PySpark over Spark Connect.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/python"
)

func main() { os.Exit(run()) }

// exitStatus is an error that has been reported, and only sets the exit status.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	statusFailed = 1
	statusUsage  = 2
	// statusSignal plus its number is the status after a signal, as in a shell.
	statusSignal = 128
)

func run() int {
	started, stopProfile := false, func() {}
	defer func() { stopProfile() }()
	root := &cobra.Command{
		Use:           "firesteel",
		Short:         "Spark SQL and DataFrames, without a JVM",
		Long:          "Spark SQL and DataFrames, without a JVM.\n\nWith no command, it opens a SQL shell, or runs the statements that are piped in.",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			started = true
			stopProfile, err = startProfile(os.Getenv("FIRESTEEL_CPU_PROFILE"))
			return err
		},
	}
	runsSQL(root)
	root.AddCommand(serveCommand(), sqlCommand(), submitCommand(), sampleCommand(), pinotCommand(), versionCommand(), workerCommand())
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if !started {
		fmt.Fprintf(os.Stderr, "firesteel: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return statusUsage
	}
	report(err)
	return statusFailed
}

func report(err error) {
	labelled, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		fmt.Fprintln(os.Stderr, "firesteel:", err)
		return
	}
	fmt.Fprintln(os.Stderr, labelled)
	if labelled.Name == "INTERNAL_ERROR" && labelled.Cause != nil {
		fmt.Fprintln(os.Stderr, labelled.Cause)
	}
}

// startProfile writes a CPU profile to path, unless that is empty.
func startProfile(path string) (stop func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return func() {}, err
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}, pprof.StartCPUProfile(file)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("firesteel %s %s %s/%s\n", python.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
