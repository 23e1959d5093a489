package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/firesteel-sql/firesteel/internal/ingest"
	"github.com/firesteel-sql/firesteel/internal/shell"
)

func pinotCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pinot", Short: "Run Apache Pinot's ingestion jobs, and look into its segments"}
	cmd.AddCommand(ingestCommand(), inspectCommand())
	return cmd
}

func ingestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ingest JOB.yaml",
		Short:   "Build and push segments, as a Pinot job file says",
		Example: "  firesteel pinot ingest job.yaml --values day=2026-03-31",
		Args:    cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "check the job and say what it would do")
	propertyFile := cmd.Flags().String("property-file", "", "take the template's values from the KEY=VALUE lines of `FILE`")
	values := cmd.Flags().StringArray("values", nil, "give the template the value `KEY=VALUE`; may be repeated")
	options := clusterFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		lookUp, err := templateValues(*values, *propertyFile)
		if err != nil {
			return err
		}
		text, err := shell.ReadText(args[0])
		if err != nil {
			return err
		}
		job, err := ingest.ParseJob(text, lookUp)
		if err != nil {
			return err
		}
		const heapGrowth = 40 // a builder holds a few large arrays, which cost little to collect
		engine, err := newEngineGrowing(*options, heapGrowth)
		if err != nil {
			return err
		}
		reporter := &ingest.Reporter{Lines: os.Stdout}
		if term.IsTerminal(int(os.Stderr.Fd())) {
			reporter.Bar = os.Stderr
		}
		ctx := untilSignal()
		return orSignal(ctx, ingest.Run(ctx, job, ingest.Options{Engine: engine, Threads: options.Threads, DryRun: *dryRun, Reporter: reporter}))
	}
	return cmd
}

// templateValues looks in the flags, then in the environment, and then in the file.
func templateValues(pairs []string, propertyFile string) (func(string) (string, bool), error) {
	flags, properties := map[string]string{}, map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("--values wants KEY=VALUE")
		}
		flags[key] = value
	}
	if propertyFile != "" {
		text, err := shell.ReadText(propertyFile)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			if key, value, ok := strings.Cut(line, "="); ok {
				properties[strings.TrimSpace(key)] = strings.TrimSpace(value)
			}
		}
	}
	return func(name string) (value string, ok bool) {
		if value, ok = flags[name]; !ok {
			if value, ok = os.LookupEnv(name); !ok {
				value, ok = properties[name]
			}
		}
		return value, ok
	}, nil
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect SEGMENT",
		Short: "Print the columns, indexes, sizes and ranges of a segment's .tar.gz",
		Args:  cobra.ExactArgs(1),
	}
	options := engineFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		engine, err := newEngine(*options)
		if err != nil {
			return err
		}
		return ingest.Inspect(cmd.Context(), os.Stdout, args[0], engine.NewSession().Settings())
	}
	return cmd
}
