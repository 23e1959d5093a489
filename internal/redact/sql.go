package redact

import (
	"cmp"
	"slices"
	"strings"
)

// span is a range of bytes.
type span struct{ start, end int }

// merged orders spans, and joins those that overlap.
func merged(spans []span) (all []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		if last := len(all) - 1; last >= 0 && s.start < all[last].end {
			all[last].end = max(all[last].end, s.end)
		} else if s.start < s.end {
			all = append(all, s)
		}
	}
	return all
}

// starred keeps the line breaks, by which errors count lines.
func starred(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	shown := []byte(text)
	for _, s := range secrets {
		for i := s.start; i < s.end; i++ {
			if shown[i] != '\n' {
				shown[i] = '*'
			}
		}
	}
	return string(shown)
}

// inSQL finds the secrets among the values of SET statements and of options. It does not use
// the parser, because a statement that the parser refuses is the likeliest to be quoted.
func (r *Rules) inSQL(sql string) []span {
	secrets := r.inText(sql)
	var (
		key       string // the last word or quoted text
		assigned  bool   // an equals sign follows key
		setting   bool   // key follows SET
		inOptions bool   // the statement has named a list of options
		value     optionValue
	)
	for at := 0; at < len(sql); {
		token, inner := scan(sql, at)
		start, text := at, sql[inner.start:inner.end]
		at = inner.end
		if token == quoted {
			at = min(at+1, len(sql))
		}
		if token == mark {
			value.follow(text)
		}
		switch {
		case token == blank:
		case token == quoted && value.secretAt > 0 && sql[start] != '`':
			secrets = append(secrets, inner)
		case token == mark && text == "=" && setting:
			rest, _, _ := strings.Cut(sql[at:], ";")
			rest, _, _ = strings.Cut(rest, "\n")
			if assigned, setting = true, false; r.isSecret(key, "") || strings.Contains(key, ".") && r.isSecret("", rest) {
				secrets = append(secrets, span{at + len(rest) - len(strings.TrimLeft(rest, " ")), at + len(rest)})
			}
			inOptions = true // a quoted value may go on past either end
		case token == mark && (text == "=" || text == ">" && assigned):
			assigned = true
		case token == mark:
			key, assigned, setting, inOptions = "", false, false, inOptions && text != ";"
		case token == word && strings.EqualFold(text, "r") && strings.IndexAny(sql[at:min(at+1, len(sql))], `'"`) == 0: // a raw string's prefix
		case key != "" && sql[start] != '`' && (token == quoted || assigned) && isOption(key, assigned, inOptions) && r.isSecret(key, valueIf(inOptions, text)):
			secrets = append(secrets, inner)
			assigned = false // the key stays, for a literal that continues this one
			if inOptions && value.secretAt == 0 {
				value.secretAt = value.depth
			}
		default:
			inOptions = inOptions || token == word && namesOptions(text, sql[at:])
			setting = strings.EqualFold(key, "set") || setting && !assigned
			key, assigned = text, false
		}
	}
	return secrets
}

// optionValue finds the end of a secret that is an expression, all of whose strings are secret.
type optionValue struct {
	depth    int // of brackets
	secretAt int // the depth of the secret option in hand, or 0
}

func (v *optionValue) follow(mark string) {
	switch mark {
	case "(":
		v.depth++
	case ")":
		v.depth--
	case ";":
		v.depth = 0
	}
	if v.depth < v.secretAt || v.depth == v.secretAt && mark == "," {
		v.secretAt = 0
	}
}

// isOption tells an option from a comparison such as WHERE token = 'a'.
func isOption(key string, assigned, inOptions bool) bool {
	return inOptions || !assigned || strings.Count(key, ".") > 1
}

func valueIf(inOptions bool, value string) string {
	if inOptions {
		return value
	}
	return ""
}

func namesOptions(word, rest string) bool {
	word = strings.ToLower(word)
	return word == "options" || strings.HasSuffix(word, "properties") || word == "with" && strings.HasPrefix(strings.TrimSpace(rest), "(")
}

type tokenKind uint8

const (
	blank  tokenKind = iota // a space or a comment
	word                    // with any dots and hyphens, as keys have them
	quoted                  // a string or a name in backticks, which need not be closed
	mark
)

// scan returns the token that starts at a byte, and its text without quotes.
func scan(sql string, at int) (tokenKind, span) {
	until := func(closer string) span {
		if end := strings.Index(sql[at:], closer); end >= 0 {
			return span{at, at + end + len(closer)}
		}
		return span{at, len(sql)}
	}
	end := at + 1
	switch c := sql[at]; {
	case c <= ' ':
		return blank, span{at, end}
	case strings.HasPrefix(sql[at:], "--"):
		return blank, until("\n")
	case strings.HasPrefix(sql[at:], "/*"):
		return blank, until("*/")
	case c == '\'' || c == '"' || c == '`':
		for ; end < len(sql) && sql[end] != c; end++ {
			if sql[end] == '\\' && c != '`' {
				end++
			}
		}
		return quoted, span{at + 1, min(end, len(sql))}
	case isWordByte(c):
		for end < len(sql) && (isWordByte(sql[end]) || sql[end] == '.' || sql[end] == '-' && !strings.HasPrefix(sql[end:], "--")) {
			end++
		}
		return word, span{at, end}
	}
	return mark, span{at, end}
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}
