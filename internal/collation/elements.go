package collation

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/hot"
)

// element is the weights of a letter or an accent:
//
//	| primary: the letter (32) | secondary: accents (16) | case (2) | tertiary: variants (14) |
//
// A weight of 0 does not count. No primary weight starts with another, once
// the zero bytes at its end are dropped, and none has a byte of 1.
type element uint64

func (e element) primary() uint32   { return uint32(e >> 32) }
func (e element) secondary() uint16 { return uint16(e >> 16) }

const (
	caseBits     = 0xc000
	tertiaryBits = 0x3f3f
	// common is the secondary and tertiary weight of a plain small letter.
	common = 0x0500
	// separator is the primary weight of U+FFFE, which parts the fields of a text.
	separator = 0x02000000
)

const firstSyllable, syllables, vowels, finals = 0xac00, 11172, 21, 28 // Hangul's

// appendElements appends those of s. If ends is not nil, it gets for each element
// the offset in s after the characters that gave it; s must then be valid.
func (t *table) appendElements(dst []element, s string, ends *[]int) []element {
	own := false // whether s is a copy, which may be changed
	for i := 0; i < len(s); {
		if ends == nil {
			if dst, i = t.appendPlain(dst, s, i); i == len(s) {
				break
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 {
			s, own = s[:i]+Valid(s[i:]), false
			continue
		}
		switch b := t.blocks[r/blockSize]; {
		case r >= firstSyllable && r < firstSyllable+syllables:
			r -= firstSyllable
			dst = append(append(dst, t.alone(0x1100+r/(vowels*finals))...), t.alone(0x1161+r/finals%vowels)...)
			if r%finals > 0 {
				dst = append(dst, t.alone(0x11a7+r%finals)...)
			}
		case b == nil || b.cells[r%blockSize].to == 0:
			dst = append(dst, unassigned(r))
		case b.cells[r%blockSize].contextual:
			match := t.inContext(r, s[:i], s[i+size:])
			size += len(match.after)
			for from, to := t.extend(r, &match, s[:i], s[i+size:]); from < to; from, to = t.extend(r, &match, s[:i], s[i+size:]) {
				if !own {
					s, own = strings.Clone(s), true
				}
				moveToFront(hot.Bytes(s)[i+size:], from, to)
				size += to - from
			}
			dst = append(dst, match.elements...)
		default:
			dst = append(dst, t.alone(r)...)
		}
		for i += size; ends != nil && len(*ends) < len(dst); {
			*ends = append(*ends, i)
		}
	}
	return dst
}

// appendPlain appends the elements of the plain ASCII at s[from:], and returns where that ends.
func (t *table) appendPlain(dst []element, s string, from int) ([]element, int) {
	to := from
	for ; to < len(s) && s[to] < utf8.RuneSelf && t.plain[s[to]] != 0; to++ {
		dst = append(dst, t.plain[s[to]])
	}
	if to > from && to < len(s) && t.blocks[0].cells[s[to-1]].contextual { // it may join what follows
		return dst[:len(dst)-1], to - 1
	}
	return dst, to
}

// unassigned puts a character after all that Unicode has assigned, by its code
// point. The tables have a few such weights, so the digits must be ICU's.
func unassigned(r rune) element {
	n := element(r + 1)
	return (0xfe<<24|(4+n/18/254)<<16|(2+n/18%254)<<8|(2+n%18*14))<<32 | common<<16 | common
}

func (t *table) alone(r rune) []element {
	b := t.blocks[r/blockSize]
	c := &b.cells[r%blockSize]
	return b.elements[c.from:c.to]
}

func (t *table) inContext(r rune, before, after string) context {
	for _, c := range t.contexts[r] {
		if strings.HasPrefix(after, c.after) && strings.HasSuffix(before, c.before) {
			return c
		}
	}
	return context{elements: t.alone(r)}
}

// extend adds to a match a combining mark of rest that other marks part from it,
// but do not block. It returns the mark's place, which is empty if there is none.
func (t *table) extend(r rune, match *context, before, rest string) (from, to int) {
	if rest == "" || rest[0] < utf8.RuneSelf {
		return 0, 0
	}
	const furthest = 1 << 10 // bounds the work on a text that is all marks
	var blocking uint8
	properties := characters()
	for at, mark := range rest {
		class := properties.of(mark)
		if class.firstClass == 0 || at > furthest {
			break
		}
		if end := at + utf8.RuneLen(mark); at > 0 && blocking < class.firstClass {
			for _, c := range t.contexts[r] {
				if tail, ok := strings.CutPrefix(c.after, match.after); ok && tail == rest[at:end] && strings.HasSuffix(before, c.before) {
					*match = c
					return at, end
				}
			}
		}
		blocking = class.lastClass
	}
	return 0, 0
}

func moveToFront(text []byte, from, to int) {
	var moved [utf8.UTFMax]byte
	n := copy(moved[:], text[from:to])
	copy(text[n:], text[:from])
	copy(text, moved[:n])
}

// normalized decomposes and orders each run of marks that is out of canonical
// order; the tables cover all others. If origins is not nil and s changes, it gets
// the offset in s of each offset in the result.
func (t *table) normalized(s string, origins *[]int) string {
	if !t.normalizes || isASCII(s) {
		return s
	}
	s = Valid(s)
	properties := characters()
	var out []byte
	keep := func(text string, origin, step int) {
		out = append(out, text...)
		for i := 0; origins != nil && i < len(text); i++ {
			*origins = append(*origins, origin+i*step)
		}
	}
	start, done, disordered, last := 0, 0, false, uint8(0)
	for at := 0; at <= len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		class := properties.of(r)
		if class.firstClass == 0 && disordered {
			keep(s[done:start], done, 1)
			keep(properties.decomposed(s[start:at]), start, 0)
			done, disordered = at, false
		}
		if class.firstClass == 0 {
			start = at
		} else if class.firstClass < last || r == 0xf73 || r == 0xf75 || r == 0xf81 { // Tibetan vowels of two classes
			disordered = true
		}
		at, last = at+max(size, 1), class.lastClass
	}
	if done == 0 {
		return s
	}
	keep(s[done:]+" ", done, 1)
	return string(out[:len(out)-1])
}

func (p *properties) decomposed(s string) string {
	var parts []rune
	for _, r := range s {
		parts = append(parts, []rune(cmp.Or(p.decompositions[r], string(r)))...)
	}
	marks := len(parts)
	for marks > 0 && p.of(parts[marks-1]).firstClass != 0 {
		marks--
	}
	slices.SortStableFunc(parts[marks:], func(a, b rune) int { return cmp.Compare(p.of(a).firstClass, p.of(b).firstClass) })
	return string(parts)
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

// dropIgnored clears the elements of punctuation, with its accents, where the locale ignores it.
func (t *table) dropIgnored(elements []element) {
	ignoring := false
	for i, e := range elements {
		if p := e.primary(); p != 0 {
			ignoring = p > separator && p <= t.lastIgnored
		}
		if ignoring {
			elements[i] = 0
		}
	}
}

// compareStarts orders two texts if their first difference is of plain letters, and else returns 0.
func (t *table) compareStarts(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i]|b[i] >= utf8.RuneSelf {
			break
		}
		x, y := t.plainFirst[a[i]], t.plainFirst[b[i]]
		if x == 0 || y == 0 {
			break
		}
		if x != y {
			if i+1 < len(a) && a[i+1] >= utf8.RuneSelf || i+1 < len(b) && b[i+1] >= utf8.RuneSelf {
				break
			}
			return cmp.Compare(x, y)
		}
	}
	return 0
}
