package main

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/shell"
	"github.com/firesteel-sql/firesteel/python"
)

func sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sql [-e TEXT | -f FILE]",
		Short:   "Run SQL statements from the command line, a file or standard input",
		Example: "  firesteel sql -e 'select count(*) from parquet.`data/orders`'",
		Args:    cobra.NoArgs,
	}
	runsSQL(cmd)
	return cmd
}

// runsSQL makes a command run a script, or with none at a terminal, open the shell.
func runsSQL(cmd *cobra.Command) {
	text := cmd.Flags().StringP("execute", "e", "", "run the statements in `TEXT`")
	path := cmd.Flags().StringP("file", "f", "", "run the statements in `FILE`")
	cmd.MarkFlagsMutuallyExclusive("execute", "file")
	format := ""
	cmd.Flags().Func("format", "print rows as `NAME`: table, tsv, csv or json (default: table on a terminal, else tsv)",
		func(name string) error {
			if format = strings.ToLower(name); format == "jsonl" {
				format = "json"
			}
			if rowtext.Formats[format] == nil {
				return errors.New("want table, tsv, csv or json")
			}
			return nil
		})
	_ = cmd.RegisterFlagCompletionFunc("format", // the flag exists
		cobra.FixedCompletions(slices.Sorted(maps.Keys(rowtext.Formats)), cobra.ShellCompDirectiveNoFileComp))
	profile := cmd.Flags().String("profile", "", "save the statements' plans and figures as a web page, in `FILE.html`")
	options := clusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		engine, err := newEngine(*options)
		if err != nil {
			return err
		}
		s := engine.NewSession()
		defer s.Close()
		saveProfile, err := recordProfile(*profile, engine, s)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, saveProfile()) }()
		if !cmd.Flags().Changed("execute") {
			if *path == "" && shell.Available() {
				ctx := untilSignal(syscall.SIGTERM, syscall.SIGHUP)
				return orSignal(ctx, shell.Run(ctx, s, python.Version(), format))
			}
			if *text, err = shell.ReadText(*path); err != nil {
				return err
			}
		}
		ctx := untilSignal()
		return orSignal(ctx, shell.RunScript(ctx, s, *text, format))
	}
}
