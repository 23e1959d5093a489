package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

func submitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit [flags] SCRIPT [ARGS...]",
		Short: "Run a PySpark script against a private server",
		Long: "Run a PySpark script with SPARK_REMOTE set to a private server, which ends with it.\n" +
			"The interpreter is PYSPARK_PYTHON, or else python3.",
		Args:                  cobra.MinimumNArgs(1),
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false) // what follows the script is the script's
	options := engineFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, err := startServer(*options, "localhost:0", rand.Text(), slog.LevelError)
		if err != nil {
			return err
		}
		defer s.Stop()
		job := exec.Command(cmp.Or(os.Getenv("PYSPARK_PYTHON"), "python3"), args...)
		job.Env = append(os.Environ(), "SPARK_REMOTE="+s.url)
		job.Stdin, job.Stdout, job.Stderr = os.Stdin, os.Stdout, os.Stderr
		return runJob(job)
	}
	return cmd
}

// runJob passes signals on to job, and returns its exit status.
func runJob(job *exec.Cmd) error {
	signals := make(chan os.Signal, 8)
	for _, number := range []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(number) { // as under nohup, which the job inherits
			signal.Notify(signals, number)
		}
	}
	endWithParent(job)
	if err := job.Start(); err != nil {
		return fmt.Errorf("%w; set PYSPARK_PYTHON to a Python that has PySpark", err)
	}
	go func() {
		for number := range signals {
			// A terminal sends Ctrl-C and Ctrl-\ to the job too, and twice would cut short its clean-up.
			if typed := number == unix.SIGINT || number == unix.SIGQUIT; !typed || !inForeground() {
				_ = job.Process.Signal(number) // it may have just ended
			}
		}
	}()
	if err := job.Wait(); job.ProcessState == nil {
		return err
	}
	status := job.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return exitStatus(statusSignal + status.Signal())
	}
	return exitStatus(status.ExitStatus())
}

// inForeground reports whether a terminal is sending its keys to this process.
func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
