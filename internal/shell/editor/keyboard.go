package editor

import (
	"bytes"
	"context"
	"os"
	"strings"
	"time"
	"unicode/utf8"
)

// key is a named key, or else text that was typed or pasted.
type key struct{ name, text string }

// keyboard decodes what an xterm sends.
type keyboard struct {
	file    *os.File
	pending []byte
	reading chan chunk // not nil while a read is under way
}

type chunk struct {
	bytes []byte
	err   error
}

const (
	escape     = "\x1b"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// escapeDelay tells the Esc key from the start of a sequence.
	escapeDelay = 100 * time.Millisecond
)

// wait returns when there is more input, or a signal. No read is left under way
// once it has given a key, so a running statement has the terminal to itself.
func (k *keyboard) wait(ctx context.Context, wake <-chan os.Signal) error {
	if k.reading == nil {
		k.reading = make(chan chunk, 1)
		go func(result chan<- chunk) {
			space := make([]byte, 4096)
			n, err := k.file.Read(space)
			result <- chunk{space[:n], err}
		}(k.reading)
	}
	var alone <-chan time.Time
	if string(k.pending) == escape {
		alone = time.After(escapeDelay)
	}
	select {
	case c := <-k.reading:
		k.reading, k.pending = nil, append(k.pending, c.bytes...)
		return c.err
	case <-alone:
		k.pending = []byte{'\a'} // Ctrl-G, which does the same
	case <-wake:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// next takes a key from what has been read, if a whole one is there.
func (k *keyboard) next() (key, bool) {
	decoded, size := decode(k.pending)
	k.pending = k.pending[size:]
	return decoded, size > 0
}

// decode returns the first key and its size, which is 0 if it has not all come.
func decode(input []byte) (key, int) {
	switch {
	case !utf8.FullRune(input) || string(input) == escape:
		return key{}, 0
	case bytes.HasPrefix(input, []byte(pasteStart)):
		pasted, _, whole := bytes.Cut(input[len(pasteStart):], []byte(pasteEnd))
		if !whole {
			return key{}, 0
		}
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(pasted))
		return key{text: text}, len(pasteStart) + len(pasted) + len(pasteEnd)
	case input[0] == escape[0] && (input[1] == '[' || input[1] == 'O'):
		final := bytes.IndexFunc(input[2:], func(r rune) bool { return r < '0' || r > '?' })
		if final < 0 {
			return key{}, 0
		}
		return key{name: sequenceName(string(input[2 : final+3]))}, final + 3
	case input[0] == escape[0]:
		k, size := decode(input[1:])
		if size == 0 {
			return key{}, 0
		}
		return key{name: "alt-" + k.name + k.text}, size + 1
	}
	switch r, size := utf8.DecodeRune(input); {
	case r == '\r' || r == '\n':
		return key{name: "enter"}, 1
	case r == '\t':
		return key{name: "tab"}, 1
	case r == '\b' || r == 0x7f:
		return key{name: "backspace"}, 1
	case r < ' ':
		return key{name: "ctrl-" + strings.ToLower(string(r+'@'))}, 1
	default:
		return key{text: string(input[:size])}, size
	}
}

func sequenceName(sequence string) string {
	switch sequence {
	case "A":
		return "up"
	case "B":
		return "down"
	case "C":
		return "right"
	case "D":
		return "left"
	case "1;5C", "1;3C":
		return "word-right"
	case "1;5D", "1;3D":
		return "word-left"
	case "H", "1~", "7~":
		return "home"
	case "F", "4~", "8~":
		return "end"
	case "3~":
		return "delete"
	case "Z":
		return "shift-tab"
	}
	return "unknown"
}
