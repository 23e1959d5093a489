package shell

import (
	"context"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/shell/editor"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// language tells the editor about SQL and dot commands.
type language struct {
	session  *session.Session
	keywords map[string]bool // in upper case
}

// likelyNames are keywords that are more often the names of columns.
const likelyNames = "CONDITION COST DATA DAY HOUR INDEX INPUT ITEMS KEY LANGUAGE LEVEL MINUTE MONTH NAME POSITION " +
	"QUARTER ROLE SECOND SOURCE START TARGET TYPE USER VALUE VERSION WEEK X YEAR"

func newLanguage(ctx context.Context, s *session.Session) *language {
	l := &language{session: s, keywords: map[string]bool{}}
	for _, keyword := range l.list(ctx, "SELECT * FROM sql_keywords()", 0) {
		l.keywords[keyword] = true
	}
	for name := range strings.FieldsSeq(likelyNames) {
		delete(l.keywords, name)
	}
	return l
}

// prepare returns nil if the statement is wrong, as half-typed ones are.
func (l *language) prepare(ctx context.Context, sql string) *session.Prepared {
	statement, err := l.session.Parse(sql)
	if err != nil {
		return nil
	}
	prepared, err := l.session.Prepare(ctx, statement)
	if err != nil {
		return nil
	}
	return prepared
}

// list returns as much of a column of text as a statement gives.
func (l *language) list(ctx context.Context, sql string, column int) (values []string) {
	if prepared := l.prepare(ctx, sql); prepared != nil {
		_ = prepared.Run(ctx, func(b *vector.Batch) error {
			for row := range b.Len {
				v, row := b.Columns[column].Locate(row)
				values = append(values, string(v.Bytes(row)))
			}
			return nil
		})
	}
	return values
}

func (*language) Finished(text string) bool {
	_, script := splitCommands(text)
	return parser.Finished(script)
}

func (l *language) Highlight(text string) (spans []editor.Span) {
	if strings.HasPrefix(text, ".") {
		return []editor.Span{{End: len(strings.Fields(text)[0]), Style: termtext.Green}}
	}
	words := lexemes(parser.Lexemes(text))
	for i, word := range words {
		style := termtext.Plain
		switch word.Kind {
		case parser.LexString:
			style = termtext.Yellow
		case parser.LexNumber:
			style = termtext.Magenta
		case parser.LexComment:
			style = termtext.Dim
		case parser.LexWord:
			if next := words.at(i + 1); next.Text == "(" && next.Start == word.End() {
				style = termtext.Cyan
			} else if l.isKeyword(word) && next.Text != "." && words.at(i-1).Text != "." {
				style = termtext.Green
			}
		}
		spans = append(spans, editor.Span{Start: word.Start, End: word.End(), Style: style})
	}
	return spans
}

func (l *language) isKeyword(word parser.Lexeme) bool { return l.keywords[strings.ToUpper(word.Text)] }

type lexemes []parser.Lexeme

// at returns the zero lexeme beyond either end.
func (s lexemes) at(i int) parser.Lexeme {
	if i < 0 || i >= len(s) {
		return parser.Lexeme{}
	}
	return s[i]
}

// is reports whether a lexeme is one of some symbols, or words in upper case.
func (s lexemes) is(i int, texts ...string) bool {
	return slices.Contains(texts, strings.ToUpper(s.at(i).Text))
}

func (s lexemes) isName(i int) bool {
	return s.at(i).Kind == parser.LexWord || s.at(i).Kind == parser.LexQuotedName
}
