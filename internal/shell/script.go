package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// ReadText reads a file, or standard input if path is "" or "-". The text is
// UTF-8 unless a byte order mark says otherwise.
func ReadText(path string) (string, error) {
	input := os.Stdin
	if path != "" && path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		input = file
	} else if isTerminal(input) {
		fmt.Fprintln(os.Stderr, "Type SQL statements, then Ctrl-D to run them.")
	}
	script, err := io.ReadAll(input)
	if err == nil {
		script, err = textfile.Decode(script)
	}
	return string(script), err
}

// RunScript runs each statement in turn, until one fails, and prints the results
// in one of [rowtext.Formats]. For "", that is a table on a terminal, and else TSV.
func RunScript(ctx context.Context, s *session.Session, script, format string) error {
	if format == "" {
		if format = "tsv"; isTerminal(os.Stdout) {
			format = "table"
		}
	}
	return eachStatement(s, script, func(sql string) error {
		ctx, query := s.Begin(ctx, sql)
		err := runStatement(ctx, s, sql, func(statement ast.Statement, schema types.Schema) rowtext.Writer {
			out, format := io.Writer(os.Stdout), format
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
			return rowtext.Formats[format](out, schema, s.Settings())
		})
		query.End(err)
		return err
	})
}

// eachStatement stops at the first error, and gives it its place in the whole script.
func eachStatement(s *session.Session, script string, run func(sql string) error) error {
	for offset, sql := range parser.Pieces(script) {
		err := run(sql)
		if err == nil {
			continue
		}
		shown := redact.By(s.Conf).SQL
		if e, ok := errors.AsType[*sqlerr.Error](err); ok && e.Span.Text != nil && *e.Span.Text == shown(sql) {
			e.Span = sqlerr.Span{Text: new(shown(script)), Start: offset + e.Span.Start, End: offset + e.Span.End}
		}
		return err
	}
	return nil
}

// output chooses how a statement's result is printed.
type output func(ast.Statement, types.Schema) rowtext.Writer

func runStatement(ctx context.Context, s *session.Session, sql string, open output) error {
	statement, err := s.Parse(sql)
	if err != nil {
		return err
	}
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	writer := open(statement, prepared.Schema)
	if err := prepared.Run(ctx, writer.Write); err != nil || len(prepared.Schema) == 0 {
		return err
	}
	return writer.Close()
}
