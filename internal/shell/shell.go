// Package shell runs SQL for the command line: a script, or statements as they
// are typed at a terminal.
//
// Results go to standard output. The prompt, progress and errors go to standard
// error. What the shell knows of keywords, functions and tables, it asks the
// session in SQL.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/shell/editor"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const prompt = "sql> "

type shell struct {
	session *session.Session
	palette termtext.Palette // of standard error
	mode    string
	maxRows int
	timer   bool
}

// Available reports whether a person is at a terminal on which the shell can draw.
func Available() bool {
	return isTerminal(os.Stdin) && isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func paletteOf(file *os.File) termtext.Palette {
	return termtext.Palette(os.Getenv("NO_COLOR") == "" && isTerminal(file))
}

// Run reads and runs statements until the user leaves or ctx ends. SIGINT
// cancels only the running statement. format is "", or one of [rowtext.Formats].
func Run(ctx context.Context, s *session.Session, version, format string) error {
	sh := &shell{session: s, palette: paletteOf(os.Stderr), mode: cmp.Or(format, "box"), maxRows: 40}
	// Without this, a Ctrl-C just as a statement ends would kill the process.
	between := make(chan os.Signal, 1)
	signal.Notify(between, os.Interrupt)
	defer signal.Stop(between)

	sh.note("Firesteel " + version + ". End statements with a semicolon. Type .help for more.")
	input := editor.New(os.Stdin, os.Stderr, sh.palette, newLanguage(ctx, s))
	saved, err := openHistory()
	if err == nil {
		input.History, err = saved.load()
	}
	for {
		if err != nil {
			sh.note("History is not saved: " + err.Error())
			saved, err = "", nil
		}
		text, readErr := input.Read(ctx, prompt)
		switch {
		case errors.Is(readErr, io.EOF):
			return nil
		case errors.Is(readErr, editor.ErrInterrupted):
			continue
		case readErr != nil:
			return readErr
		}
		if last := len(input.History) - 1; strings.TrimSpace(text) != "" && (last < 0 || input.History[last] != text) {
			input.History = append(input.History, text)
			if !isPrivate(redact.By(s.Conf), text) {
				err = saved.add(text)
			}
		}
		if failure := sh.enter(ctx, text); errors.Is(failure, errQuit) {
			return nil
		} else if failure != nil {
			sh.report(failure)
		}
	}
}

// enter runs what was typed: any dot commands, and then statements.
func (sh *shell) enter(ctx context.Context, text string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	commands, script := splitCommands(text)
	for _, line := range commands {
		if err := sh.command(ctx, line); err != nil {
			return err
		}
	}
	return sh.run(ctx, script)
}

func (sh *shell) run(ctx context.Context, script string) error {
	return eachStatement(sh.session, script, func(sql string) error {
		started := time.Now()
		ctx, query := sh.session.Begin(ctx, sql)
		bar := showProgress(query, sh.palette)
		err := runStatement(ctx, sh.session, sql, sh.output(bar.before(os.Stdout)))
		bar.erase()
		query.End(err)
		if err == nil && sh.timer {
			sh.note(fmt.Sprintf("Time: %.3f s", time.Since(started).Seconds()))
		}
		return err
	})
}

func (sh *shell) output(out io.Writer) output {
	return func(statement ast.Statement, schema types.Schema) rowtext.Writer {
		b := box{palette: paletteOf(os.Stdout), maxRows: math.MaxInt}
		b.width, _ = editor.Size(os.Stderr)
		switch statement.(type) {
		case *ast.Explain:
			if sh.mode != "csv" && sh.mode != "json" {
				return rowtext.Formats["tsv"](printableWriter{out}, schema, sh.session.Settings())
			}
		case *ast.Query, *ast.Block, *ast.ExecuteImmediate: // lists of tables and columns are shown whole
			b.maxRows = sh.maxRows
		}
		format := rowtext.Formats[sh.mode]
		switch {
		case sh.mode == "box":
			format = b.format
		case sh.mode == "line":
			format = newRecords
		case isTerminal(os.Stdout):
			out = printableWriter{out}
		}
		return format(out, schema, sh.session.Settings())
	}
}

// printableWriter keeps data from driving the terminal, in formats that have no escapes.
type printableWriter struct{ out io.Writer }

func (w printableWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.out, strings.Join(mapped(strings.Split(string(text), "\t"), termtext.PrintableLines), "\t"))
	return len(text), err
}

func (sh *shell) note(text string) {
	fmt.Fprintln(os.Stderr, sh.palette.Paint(termtext.Dim, termtext.Printable(text)))
}

func (sh *shell) report(err error) {
	if errors.Is(err, context.Canceled) {
		fmt.Fprint(os.Stderr, "\r") // over the ^C
		sh.note("Canceled.")
		return
	}
	e, labelled := errors.AsType[*sqlerr.Error](err)
	if !labelled {
		fmt.Fprintln(os.Stderr, sh.palette.Paint(termtext.Red, termtext.PrintableLines(err.Error())))
		return
	}
	fmt.Fprintln(os.Stderr, sh.palette.Paint(termtext.Red, "["+e.Name+"]"), termtext.PrintableLines(e.Message))
	if e.Span.Text != nil {
		fmt.Fprint(os.Stderr, sh.excerpt(e.Span))
	}
	if e.Name == "INTERNAL_ERROR" && e.Cause != nil {
		fmt.Fprintln(os.Stderr, termtext.PrintableLines(e.Cause.Error()))
	}
}

// excerpt underlines the start of a span, on one row of the terminal.
func (sh *shell) excerpt(span sqlerr.Span) string {
	number, _ := span.Position()
	label := fmt.Sprintf("line %d: ", number)
	width, _ := editor.Size(os.Stderr)
	room := max(width-len(label), 10)

	text := *span.Text
	before := termtext.PrintableLines(text[strings.LastIndexByte(text[:span.Start], '\n')+1 : span.Start])
	rest, _, _ := strings.Cut(text[span.Start:], "\n")
	marked := termtext.PrintableLines(rest[:min(max(span.End-span.Start, 0), len(rest))])
	rest = termtext.PrintableLines(strings.TrimSuffix(rest, "\r"))
	if rows := termtext.Wrap(before, room/4); len(rows) > 2 && termtext.Width(before+rest) >= room {
		before = ellipsis + strings.Join(rows[len(rows)-2:], "")
	}
	indent := termtext.Width(before)
	carets := strings.Repeat("^", max(1, min(termtext.Width(marked), room-indent)))
	return sh.palette.Paint(termtext.Dim, label) + termtext.Cut(before+rest, room) + "\n" +
		strings.Repeat(" ", len(label)+indent) + sh.palette.Paint(termtext.Red, carets) + "\n"
}
