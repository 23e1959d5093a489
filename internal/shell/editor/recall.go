package editor

import (
	"regexp"

	"github.com/firesteel-sql/firesteel/internal/termtext"
)

// recall shows an entry of the history, or after the last one the new input.
func (e *Editor) recall(entry int) {
	if entry < 0 || entry > len(e.History) {
		return
	}
	e.drafts[e.recalled] = e.text
	text, edited := e.drafts[entry]
	if !edited {
		text = e.History[entry]
	}
	e.recalled, e.buffer = entry, buffer{text, len(text)}
}

// search is the state of Ctrl-R.
type search struct {
	query  buffer
	found  int // the entry that is shown
	failed bool
	before buffer
}

func (s *search) String() string {
	if s.failed {
		return "not in history: " + termtext.Printable(s.query.text)
	}
	return "search history: " + termtext.Printable(s.query.text)
}

// searchKey reports whether the search took the key. Any other key ends it, and
// acts on the entry found.
func (e *Editor) searchKey(k key) bool {
	s, from := e.search, len(e.History)-1
	switch k.name {
	case "":
		s.query.insert(k.text)
		from = min(from, s.found)
	case "backspace":
		s.query.remove(s.query.left())
	case "ctrl-r":
		from = s.found - 1
	case "ctrl-g", "ctrl-c":
		e.buffer, e.search = s.before, nil
		return true
	default:
		e.search = nil
		return k.name == "tab" || k.name == "enter" && s.failed
	}
	s.failed = true
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(s.query.text))
	for entry := from; err == nil && entry >= 0 && s.failed; entry-- {
		if at := pattern.FindStringIndex(e.History[entry]); at != nil {
			e.recall(entry)
			e.buffer, s.found, s.failed = buffer{e.History[entry], at[1]}, entry, false
		}
	}
	return true
}
