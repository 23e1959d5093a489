package shell

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/parser"
)

// completionTime bounds the look at tables, whose files may be many or far away.
const completionTime = 2 * time.Second

// Complete offers what suits the place: names from the statement's own tables
// first, and then keywords and functions.
func (l *language) Complete(ctx context.Context, text string, cursor int) (start int, candidates []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	if name, argument, spaced := strings.Cut(text[:cursor], " "); strings.HasPrefix(name, ".") && name != ".describe" {
		if !spaced {
			return 0, matching(name, commandNames())
		}
		return l.completeArgument(ctx, name, argument, cursor)
	}

	words, at := statementAround(text, cursor)
	typed, start := "", cursor
	if word := words.at(at); word.Kind != 0 && word.Start < cursor {
		typed, start = text[word.Start:cursor], word.Start
		switch inside := word.Unclosed || cursor < word.End(); {
		case inside && (word.Kind == parser.LexString || word.Kind == parser.LexQuotedName && words.is(at-1, ".")):
			return completeQuotedPath(word, cursor)
		case word.Kind == parser.LexSymbol:
			typed, start, at = "", cursor, at+1
		case !words.isName(at):
			return cursor, nil
		}
	}
	first := at
	for words.is(first-1, ".") && words.isName(first-2) {
		first -= 2
	}
	qualifier := ""
	if first < at {
		qualifier = text[words[first].Start:words[at-2].End()]
	}
	var groups [][]string
	switch wantsTable := words.startsTable(first); {
	case wantsTable && qualifier != "":
		groups = [][]string{quoted(l.list(ctx, "SHOW TABLES IN "+qualifier, 1))}
	case wantsTable:
		groups = [][]string{quoted(l.list(ctx, "SHOW TABLES", 1)), suffixed(quoted(l.list(ctx, "SHOW DATABASES", 0)), "."),
			suffixed(strings.Fields("avro csv json orc parquet text xml"), ".`"), l.namesIn(words, at, typed)}
	case words.is(at-1, "USE"):
		groups = [][]string{quoted(l.list(ctx, "SHOW DATABASES", 0))}
	case qualifier != "":
		groups = [][]string{l.columns(ctx, text, words, qualifier+".*")}
	case at == 0:
		groups = [][]string{inCaseOf(typed, strings.Fields(statementKeywords))}
	default:
		groups = [][]string{l.columns(ctx, text, words, "*"), l.namesIn(words, at, typed)}
		if typed != "" || len(groups[0]) == 0 {
			functions := slices.DeleteFunc(l.list(ctx, "SHOW FUNCTIONS", 0), func(name string) bool { return !isBare(name) })
			groups = append(groups, inCaseOf(typed, slices.Sorted(maps.Keys(l.keywords))), inCaseOf(typed, functions))
		}
	}
	return start, matching(typed, slices.Concat(groups...))
}

const statementKeywords = "SELECT WITH FROM VALUES TABLE CREATE INSERT ALTER DROP TRUNCATE SHOW DESCRIBE EXPLAIN " +
	"USE SET RESET CACHE UNCACHE CLEAR REFRESH ANALYZE DECLARE EXECUTE BEGIN"

func commandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func (l *language) completeArgument(ctx context.Context, command, typed string, cursor int) (start int, candidates []string) {
	switch command {
	case ".read":
		name, entries := completePath(typed)
		return cursor - len(name), entries
	case ".mode":
		candidates = modes()
	case ".timer":
		candidates = []string{"on", "off"}
	case ".tables":
		candidates = quoted(l.list(ctx, "SHOW DATABASES", 0))
	}
	return cursor - len(typed), matching(typed, candidates)
}

// statementAround returns the lexemes between the semicolons either side of the
// cursor, and the index of the first that reaches it. Other comments are left out.
func statementAround(text string, cursor int) (words lexemes, at int) {
	for _, word := range parser.Lexemes(text) {
		switch {
		case word.Text == ";" && word.Start >= cursor:
			return words, at
		case word.Text == ";":
			words, at = nil, 0
		case word.Kind != parser.LexComment || word.Start < cursor && cursor <= word.End():
			if words = append(words, word); word.End() < cursor {
				at++
			}
		}
	}
	return words, at
}

// startsTable reports whether the name of a table belongs at a place.
func (s lexemes) startsTable(at int) bool {
	if !s.is(at-1, ",") {
		return s.is(at-1, "FROM", "JOIN", "INTO", "OVERWRITE", "TABLE", "VIEW", "DESCRIBE") || at == 1 && s.is(0, "DESC")
	}
	for i, depth := at-1, 0; i >= 0 && depth >= 0; i-- {
		switch {
		case s.is(i, ")"):
			depth++
		case s.is(i, "("):
			depth--
		case depth == 0 && s.is(i, "FROM", "SELECT", "BY", "WHERE", "VALUES", "LATERAL", "WINDOW", "|>"):
			return s.is(i, "FROM")
		}
	}
	return false
}

// tableEnd returns the place after the table, call or subquery at start, and any alias.
func (l *language) tableEnd(s lexemes, start int) int {
	end := start
	for s.isName(end) && (end == start || s.is(end-1, ".")) || s.is(end, ".") && s.isName(end+1) {
		end++
	}
	for depth := 0; end < len(s) && (depth > 0 || s.is(end, "(")); end++ {
		if s.is(end, "(") {
			depth++
		} else if s.is(end, ")") {
			depth--
		}
	}
	if s.is(end, "AS") && s.isName(end+1) {
		return end + 2
	} else if s.isName(end) && !l.isKeyword(s[end]) {
		return end + 1
	}
	return end
}

// columns returns the names that a star gives for each of the statement's tables.
func (l *language) columns(ctx context.Context, text string, words lexemes, star string) (names []string) {
	for i := range words {
		if !words.startsTable(i) || ctx.Err() != nil {
			continue
		}
		table := text[words[i].Start:max(words[i].Start, words[l.tableEnd(words, i)-1].End())]
		if prepared := l.prepare(ctx, "SELECT "+star+" FROM "+table); prepared != nil {
			for _, field := range prepared.Schema {
				names = append(names, field.Name)
			}
		}
	}
	return quoted(names)
}

// namesIn returns what the statement itself names, such as aliases and common
// table expressions, once something is typed.
func (l *language) namesIn(words lexemes, except int, typed string) (names []string) {
	for i, word := range words {
		if typed != "" && i != except && words.isName(i) && !word.Unclosed && !l.isKeyword(word) &&
			(words.is(i-1, "AS") || words.is(i+1, "AS") && words.is(i+2, "(")) {
			names = append(names, word.Text)
		}
	}
	return names
}

func completeQuotedPath(word parser.Lexeme, cursor int) (start int, candidates []string) {
	quote := word.Text[:1]
	escape := strings.NewReplacer(`\`, `\\`, quote, `\`+quote)
	if word.Kind == parser.LexQuotedName {
		escape = strings.NewReplacer(quote, quote+quote)
	}
	name, entries := completePath(word.Text[1 : cursor-word.Start])
	for _, entry := range entries {
		if entry = escape.Replace(entry); word.Unclosed && word.End() == cursor && !strings.HasSuffix(entry, "/") {
			entry += quote
		}
		candidates = append(candidates, entry)
	}
	return cursor - len(name), candidates
}

// completePath returns the last part of a local path, and the entries that start with it.
func completePath(typed string) (name string, candidates []string) {
	folder, name := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // what is no folder has no candidates
	for _, entry := range entries {
		if candidate := entry.Name(); strings.HasPrefix(candidate, name) && (name != "" || candidate[0] != '.') {
			if info, err := os.Stat(filepath.Join(folder, candidate)); err == nil && info.IsDir() {
				candidate += "/"
			}
			candidates = append(candidates, candidate)
		}
	}
	return name, candidates
}

// matching keeps the first of each name that starts as typed, whatever its case and quotes.
func matching(typed string, names []string) (matches []string) {
	plain := func(name string) string { return strings.ToLower(strings.TrimPrefix(name, "`")) }
	seen := map[string]bool{}
	for _, name := range names {
		if key := plain(name); strings.HasPrefix(key, plain(typed)) && !seen[key] {
			matches, seen[key] = append(matches, name), true
		}
	}
	return matches
}

func inCaseOf(typed string, words []string) []string {
	if typed == strings.ToLower(typed) {
		return mapped(words, strings.ToLower)
	}
	return mapped(words, strings.ToUpper)
}

func isBare(name string) bool {
	words := parser.Lexemes(name)
	return len(words) == 1 && words[0].Kind == parser.LexWord && words[0].Text == name &&
		!strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) // Spark wants other letters quoted
}

func quoted(names []string) []string {
	return mapped(names, func(name string) string {
		if isBare(name) {
			return name
		}
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	})
}

func suffixed(names []string, suffix string) []string {
	return mapped(names, func(name string) string { return name + suffix })
}

func mapped(names []string, change func(string) string) []string {
	for i, name := range names {
		names[i] = change(name)
	}
	return names
}
