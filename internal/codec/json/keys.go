package json

import (
	"bytes"
	"encoding/binary"
)

// keys finds what stands for each member of the objects at one place in the
// records. Those mostly repeat their members in one order and one spelling, so it
// compares the text with what came next last time, and seldom looks a name up.
type keys[T any] struct {
	first  key[T] // stands before the first member
	byName map[string]*key[T]
	other  key[T] // stands for the names that byName has no room for
	limit  int
}

// key is one name.
type key[T any] struct {
	// The first words of lead, with masks for where it is shorter.
	words, masks [2]uint64
	next         *key[T]
	value        T
	// lead is the text from after a comma or brace to the value, as last seen.
	lead []byte
}

// lookahead is how many expected members may be missing before a name is looked up.
const lookahead = 4

func newKeys[T any](limit int) *keys[T] { return &keys[T]{byName: map[string]*key[T]{}, limit: limit} }

func (k *keys[T]) add(name string) *key[T] {
	k.byName[name] = new(key[T])
	return k.byName[name]
}

// startsAt reports whether the first 16 bytes of the key's lead are at i.
func (k *key[T]) startsAt(s *scanner, i int) bool {
	return (s.word(i)^k.words[0])&k.masks[0]|(s.word(i+8)^k.words[1])&k.masks[1] == 0
}

// find reads the name at i, which follows that of previous. It returns its key and
// the start of its value or, after a syntax error, nil.
func (k *keys[T]) find(s *scanner, previous *key[T], i int) (*key[T], int) {
	for guess, tries := previous.next, 0; guess != nil && tries < lookahead; guess, tries = guess.next, tries+1 {
		if guess.startsAt(s, i) && bytes.HasPrefix(s.text[i:s.end], guess.lead) {
			return guess, i + len(guess.lead)
		}
	}
	name, next := s.name(s.space(i))
	if s.broken || next == s.end {
		return nil, s.fail()
	}
	found := k.byName[string(name)]
	if found == nil && len(k.byName) >= k.limit {
		return &k.other, next
	} else if found == nil {
		found = k.add(string(name))
	}
	if lead := s.text[i:next]; bytes.IndexByte(lead, 0) < 0 { // a zero would match the record's end
		found.learn(lead)
		previous.next = found
	}
	return found, next
}

func (k *key[T]) learn(lead []byte) {
	var head [16]byte
	copy(head[:], lead)
	k.lead = append(k.lead[:0], lead...)
	for w := range k.words {
		k.words[w], k.masks[w] = binary.LittleEndian.Uint64(head[8*w:]), 1<<(8*max(0, len(lead)-8*w))-1
	}
}

// enter is [scanner.open] for an object whose names keys will read: it leaves the
// white space before the first, which is part of a lead.
func (s *scanner) enter(i int) (next int, more bool) {
	if s.at(i+1) == '"' && s.depth < s.maxDepth {
		s.depth++
		return i + 1, true
	}
	if next, more = s.open(i); more {
		return i + 1, true
	}
	return next, false
}
