// Package editor reads an input of many lines from a terminal, with Emacs keys,
// history, highlighting and completion. It knows nothing of SQL.
//
// The cursor moves by whole characters, as people see them. An input taller than
// the screen scrolls. The editor never asks the terminal a question, so keys
// that are typed ahead are all kept.
package editor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/firesteel-sql/firesteel/internal/termtext"
)

// Language is what is being typed.
type Language interface {
	// Finished reports whether Enter hands the text over, or starts a new line.
	Finished(text string) bool
	// Highlight returns the styled parts of text, in order.
	Highlight(text string) []Span
	// Complete returns what may take the place of text[start:cursor].
	Complete(ctx context.Context, text string, cursor int) (start int, candidates []string)
}

// Span is a styled range of bytes.
type Span struct {
	Start, End int
	Style      termtext.Style
}

// Editor edits one input after another. It is for one goroutine.
type Editor struct {
	// History is what Up and Ctrl-R offer, oldest first.
	History []string

	language Language
	keyboard keyboard
	screen   screen
	killed   string
	input
}

// input is the state of one [Editor.Read].
type input struct {
	buffer
	undo     []buffer
	typing   bool           // the last key added to a word, so undo takes them together
	recalled int            // the place in History; its length for the new input
	drafts   map[int]string // edits to the entries that were visited
	menu     *menu
	search   *search
}

// ErrInterrupted is the result of Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// New returns an editor that reads from one terminal file and draws on another.
func New(in, out *os.File, palette termtext.Palette, language Language) *Editor {
	return &Editor{language: language, keyboard: keyboard{file: in}, screen: screen{file: out, palette: palette}}
}

// Read returns the next input, or io.EOF after Ctrl-D. It leaves the terminal
// as it found it. Once ctx has ended, the editor is of no further use.
func (e *Editor) Read(ctx context.Context, prompt string) (string, error) {
	leave, err := e.enter()
	if err != nil {
		return "", err
	}
	defer func() { leave() }()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	e.input = input{recalled: len(e.History), drafts: map[int]string{}}
	e.screen.begin(prompt)
	for {
		key, ok := e.keyboard.next()
		done := false
		switch {
		case !ok:
			e.screen.draw(e.buffer, e.language.Highlight(e.text), e.footer())
			err = e.keyboard.wait(ctx, resized)
		case key.name == "ctrl-z":
			e.finish()
			leave()
			suspend()
			leave, err = e.enter()
		default:
			done, err = e.press(ctx, key)
		}
		if done || err != nil {
			e.finish()
			return e.text, err
		}
	}
}

// enter makes the terminal pass on each key, and mark what is pasted.
func (e *Editor) enter() (leave func(), err error) {
	fd := int(e.keyboard.file.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return func() {}, err
	}
	e.screen.write(markPastes)
	return func() {
		e.screen.write(unmarkPastes)
		_ = term.Restore(fd, before) // it fails only if the terminal is gone
	}, nil
}

// suspend stops the job, as Ctrl-Z does outside raw mode, and returns when it goes on.
func suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-resumed:
		case <-time.After(100 * time.Millisecond): // without job control, nothing stops
		}
	}
}

func (e *Editor) finish() { e.screen.finish(e.text, e.language.Highlight(e.text)) }

func (e *Editor) footer() []string {
	switch width, height := e.screen.size(); {
	case e.search != nil:
		return []string{termtext.Cut(e.search.String(), width-1)}
	case e.menu != nil:
		return e.menu.rows(width-1, min(height/2, menuRows), e.screen.palette)
	}
	return nil
}

// press acts on a key, and reports whether the input is done.
func (e *Editor) press(ctx context.Context, k key) (done bool, err error) {
	if e.search != nil && e.searchKey(k) || e.menu != nil && e.menuKey(k) {
		return false, nil
	}
	before := e.buffer
	switch k.name {
	case "enter":
		if e.language.Finished(e.text) {
			return true, nil
		}
		e.insert("\n")
	case "ctrl-c":
		return false, ErrInterrupted
	case "ctrl-d":
		if e.text == "" {
			return false, io.EOF
		}
		e.remove(e.right())
	case "tab":
		// Other keys follow at once if the terminal does not mark what is pasted.
		if len(bytes.TrimLeft(e.keyboard.pending, "\t")) > 0 || e.text != "" && strings.TrimSpace(e.text[e.lineStart():e.cursor]) == "" {
			e.insert("\t")
		} else {
			e.complete(ctx)
		}
	case "ctrl-_":
		if last := len(e.undo) - 1; last >= 0 {
			e.buffer, e.undo, e.typing = e.undo[last], e.undo[:last], false
		}
		return false, nil
	default:
		e.edit(k)
	}
	const undoDepth = 200
	typing := k.text != "" && !strings.ContainsAny(k.text, " \n")
	if e.text != before.text && (!typing || !e.typing) {
		e.undo = append(e.undo[max(0, len(e.undo)-undoDepth):], before)
	}
	e.typing = typing
	return false, nil
}

func (e *Editor) edit(k key) {
	switch k.name {
	case "":
		e.insert(k.text)
	case "alt-enter":
		e.insert("\n")
	case "left", "ctrl-b":
		e.cursor = e.left()
	case "right", "ctrl-f":
		e.cursor = e.right()
	case "word-left", "alt-b":
		e.cursor = e.wordLeft(inWord)
	case "word-right", "alt-f":
		e.cursor = e.wordRight()
	case "home", "ctrl-a":
		e.cursor = e.lineStart()
	case "end", "ctrl-e":
		e.cursor = e.lineEnd()
	case "alt-<":
		e.cursor = 0
	case "alt->":
		e.cursor = len(e.text)
	case "up":
		if !e.lineUp() {
			e.recall(e.recalled - 1)
		}
	case "down":
		if !e.lineDown() {
			e.recall(e.recalled + 1)
		}
	case "ctrl-p":
		e.recall(e.recalled - 1)
	case "ctrl-n":
		e.recall(e.recalled + 1)
	case "ctrl-r":
		e.search = &search{found: len(e.History), before: e.buffer}
	case "backspace":
		e.remove(e.left())
	case "delete":
		e.remove(e.right())
	case "ctrl-w":
		e.kill(e.wordLeft(notSpace))
	case "alt-backspace":
		e.kill(e.wordLeft(inWord))
	case "alt-d":
		e.kill(e.wordRight())
	case "ctrl-u":
		e.kill(min(e.lineStart(), e.left()))
	case "ctrl-k":
		e.kill(max(e.lineEnd(), e.right()))
	case "ctrl-y":
		e.insert(e.killed)
	case "ctrl-l":
		e.screen.clear()
	}
}

func (e *Editor) kill(to int) {
	if to != e.cursor {
		e.killed = e.remove(to)
	}
}
