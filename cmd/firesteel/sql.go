package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

func sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sql [-e TEXT | -f FILE]",
		Short:   "Run SQL statements from the command line, a file or standard input",
		Example: "  firesteel sql -e 'select count(*) from parquet.`data/orders`'",
		Args:    cobra.NoArgs,
	}
	text := cmd.Flags().StringP("execute", "e", "", "run the statements in `TEXT`")
	path := cmd.Flags().StringP("file", "f", "", "run the statements in `FILE`")
	cmd.MarkFlagsMutuallyExclusive("execute", "file")
	format := "tsv"
	if term.IsTerminal(int(os.Stdout.Fd())) {
		format = "table"
	}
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
	options := engineFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		engine, err := newEngine(*options)
		if err == nil && !cmd.Flags().Changed("execute") {
			*text, err = readScript(*path)
		}
		if err != nil {
			return err
		}
		ctx := untilSignal()
		return orSignal(ctx, runScript(ctx, engine.NewSession(), *text, format))
	}
	return cmd
}

// readScript reads a file, or standard input if path is "" or "-". The text is
// UTF-8 unless a byte order mark says otherwise.
func readScript(path string) (string, error) {
	input := os.Stdin
	if path != "" && path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		input = file
	} else if term.IsTerminal(int(input.Fd())) {
		fmt.Fprintln(os.Stderr, "Type SQL statements, then Ctrl-D to run them.")
	}
	script, err := io.ReadAll(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	return string(script), err
}

// runScript runs each statement in turn, until one fails.
func runScript(ctx context.Context, s *session.Session, script, format string) error {
	for offset, sql := range parser.Pieces(script) {
		err := runStatement(ctx, s, sql, format)
		shown := redact.By(s.Conf).SQL
		if e, ok := errors.AsType[*sqlerr.Error](err); ok && e.Span.Text != nil && *e.Span.Text == shown(sql) {
			e.Span = sqlerr.Span{Text: new(shown(script)), Start: offset + e.Span.Start, End: offset + e.Span.End}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runStatement(ctx context.Context, s *session.Session, sql, format string) error {
	statement, err := s.Parse(sql)
	if err != nil {
		return err
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	out := io.Writer(os.Stdout)
	switch statement := statement.(type) {
	case *ast.Explain:
		if format == "table" {
			format = "tsv" // a plan has many lines
		}
	case *ast.Set:
		if statement.Value != nil && (format == "csv" || format == "json") {
			out = io.Discard // its echo would spoil the file that the script makes
		}
	}
	writer := rowtext.Formats[format](out, prepared.Schema, s.Settings())
	if err := prepared.Run(ctx, writer.Write); err != nil || len(prepared.Schema) == 0 {
		return err
	}
	return writer.Close()
}
