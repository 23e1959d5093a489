package parser

import "strings"

// LexemeKind is what a [Lexeme] is.
type LexemeKind uint8

// The kinds of lexeme.
const (
	LexWord       LexemeKind = iota + 1 // a keyword or a bare name
	LexQuotedName                       // in backticks
	LexString
	LexNumber
	LexSymbol
	LexComment // one or more, with the space between them
)

// Lexeme is a token or a comment, for an editor.
type Lexeme struct {
	Kind     LexemeKind
	Text     string
	Start    int
	Unclosed bool // a quote or a comment that runs to the end of the text
}

// End returns the offset after the lexeme.
func (l Lexeme) End() int { return l.Start + len(l.Text) }

// Lexemes cuts text that may be half typed into all of it that is not white space.
func Lexemes(text string) []Lexeme {
	kinds := [...]LexemeKind{
		word: LexWord, quotedWord: LexQuotedName, stringToken: LexString,
		numberToken: LexNumber, symbol: LexSymbol, unclosedComment: LexComment,
	}
	var lexemes []Lexeme
	for l := (lexer{text: text}); ; {
		from := l.at
		t := l.next()
		if comment := strings.TrimSpace(text[from:t.start]); comment != "" {
			lexemes = append(lexemes, Lexeme{Kind: LexComment, Text: comment, Start: from + strings.Index(text[from:], comment)})
		}
		switch {
		case t.kind == endOfInput:
			return lexemes
		case t.in("'", `"`):
			return append(lexemes, Lexeme{LexString, text[t.start:], t.start, true})
		case t.in("`"):
			return append(lexemes, Lexeme{LexQuotedName, text[t.start:], t.start, true})
		}
		lexemes = append(lexemes, Lexeme{kinds[t.kind], text[t.start:t.end], t.start, t.kind == unclosedComment})
	}
}

// Finished reports whether a semicolon ends each statement of a script, with no
// quote, comment or BEGIN left open.
func Finished(script string) bool {
	last := Lexeme{Start: len(script), Text: ";"}
	for _, l := range Lexemes(script) {
		if l.Unclosed {
			return false
		} else if l.Kind != LexComment {
			last = l
		}
	}
	for start, statement := range Pieces(script) {
		if start+len(statement) > last.Start {
			return false
		}
	}
	return last.Text == ";"
}
