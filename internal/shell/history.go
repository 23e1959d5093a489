package shell

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/redact"
)

const (
	historyEntries = 1000
	longestEntry   = 64 << 10
)

// historyFile is the path of a file with a quoted entry on each line, or "" for
// none. Each entry is one append, so several shells can share it.
type historyFile string

func openHistory() (historyFile, error) {
	if path, chosen := os.LookupEnv("FIRESTEEL_HISTORY"); chosen {
		return historyFile(path), nil
	}
	home, err := os.UserHomeDir()
	return historyFile(filepath.Join(home, ".firesteel_history")), err
}

// load returns the latest entries, and drops the others once they are as many.
func (h historyFile) load() ([]string, error) {
	content, err := os.ReadFile(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var entries, lines []string
	for line := range strings.Lines(string(content)) {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries, lines = append(entries, entry), append(lines, line)
		}
	}
	old := max(0, len(entries)-historyEntries)
	if old >= historyEntries {
		err = os.WriteFile(string(h), []byte(strings.Join(lines[old:], "")), 0o600)
	}
	return entries[old:], err
}

func (h historyFile) add(entry string) error {
	if h == "" || len(entry) > longestEntry {
		return nil
	}
	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, statErr := file.Stat(); statErr == nil && info.Mode().IsRegular() && info.Mode().Perm() != 0o600 {
		err = file.Chmod(0o600)
	}
	if err == nil {
		_, err = file.WriteString(strconv.Quote(entry) + "\n")
	}
	return errors.Join(err, file.Close())
}

// isPrivate reports whether an entry must stay off the disk. One with its
// secrets starred out would be worse than none: it could be run again.
func isPrivate(rules *redact.Rules, entry string) bool {
	takesKey := func(l parser.Lexeme) bool {
		return l.Kind == parser.LexWord && strings.Contains(strings.ToLower(l.Text), "aes_")
	}
	return strings.HasPrefix(entry, " ") || rules.SQL(entry) != entry || slices.ContainsFunc(parser.Lexemes(entry), takesKey)
}
