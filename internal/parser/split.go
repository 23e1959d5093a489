package parser

import "iter"

// Pieces cuts a script at the semicolons outside quotes, comments and BEGIN … END, and
// yields each piece with its offset. It runs from a statement's first token to its last.
func Pieces(script string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, end := -1, 0
		var open blocks
		l := lexer{text: script}
		for t, next := l.next(), l.next(); ; t, next = next, l.next() {
			if t.kind != endOfInput && (t.key != ";" || open.depth > 0) {
				if start < 0 || open.depth > 0 {
					open.see(t, next)
				}
				if start < 0 {
					start = t.start
				}
				end = t.end
				continue
			}
			if start >= 0 && !yield(start, script[start:end]) || t.kind == endOfInput {
				return
			}
			start, open = -1, blocks{}
		}
	}
}

// blocks counts the open blocks. BEGIN and END may be columns too, so each
// counts only where a statement can start.
type blocks struct {
	depth     int
	previous  token
	inHandler bool // between HANDLER and its body
	opened    bool // previous opened a block
}

func (b *blocks) see(t, next token) {
	opens := t.key == "BEGIN" && (b.depth == 0 || b.opened || b.inHandler || b.previous.in(";", ":", "THEN", "ELSE", "DO", "LOOP", "REPEAT")) &&
		(next.isIdentifier() || next.key == "(") && !next.in("ELSE", "WHEN", "AND", "OR", "IS", "IN", "AS", "TRANSACTION", "WORK")
	switch {
	case opens:
		b.depth, b.inHandler = b.depth+1, false
	case t.key == "END" && (b.opened || b.previous.in(";", "ATOMIC")) && !next.in("IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR"):
		b.depth--
	case t.key == "HANDLER" && next.key == "FOR":
		b.inHandler = true
	case t.in(";", "SELECT", "SET"):
		b.inHandler = false
	}
	b.previous, b.opened = t, opens
}
