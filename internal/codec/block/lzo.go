package block

import (
	"encoding/binary"
	"errors"
)

// An LZO1X block is instructions that copy literals or earlier output. The two
// low bits of a match count the literals after it.
//
//	0000LLLL            after no literals: L+3 literals
//	0000DDSS H          after some: a match of 2 bytes, or of 3 after a long run
//	0001HLLL DDDDDDSS D a match over 16 KiB back; exactly 16 KiB ends the block
//	001LLLLL DDDDDDSS D a match up to 16 KiB back
//	LLLDDDSS H          a match of 3 to 8 bytes, up to 2 KiB back
//
// A length of zero continues in the bytes that follow.

const lzoNear = 16 << 10

var errLZO = errors.New("it is not valid LZO")

// lzoInput yields ones past its end, which the caller tests for once an instruction.
type lzoInput struct {
	src []byte
	at  int
}

func (in *lzoInput) byte() int {
	if in.at++; in.at > len(in.src) {
		return 1
	}
	return int(in.src[in.at-1])
}

func (in *lzoInput) length(op, mask int) int {
	n := op & mask
	for extra := mask; n == 0; extra += 255 {
		if b := in.byte(); b != 0 {
			n = extra + b
		}
	}
	return n
}

func decompressLZO(dst, src []byte) (int, error) {
	in, out, literals := lzoInput{src: src}, 0, 0
	for first := true; ; {
		var length, distance int
		switch op := in.byte(); {
		case first && op > 17:
			literals = op - 17
		case op < 16 && literals == 0:
			literals = 3 + in.length(op, 15)
		case op < 16:
			if length, distance = 2, in.byte()<<2+op>>2+1; literals > 3 {
				length, distance = 3, distance+2048
			}
			literals = op & 3
		case op < 32:
			length = 2 + in.length(op, 7)
			word := in.byte() | in.byte()<<8
			if distance, literals = lzoNear+op&8<<11+word>>2, word&3; distance == lzoNear {
				if in.at == len(src) {
					return out, nil
				}
				first, literals = true, 0 // another block follows
				continue
			}
		case op < 64:
			length = 2 + in.length(op, 31)
			word := in.byte() | in.byte()<<8
			distance, literals = word>>2+1, word&3
		default:
			length, distance, literals = op>>5+1, in.byte()<<3+op>>2&7+1, op&3
		}
		if first = false; distance > out || length+literals > len(dst)-out || literals > len(src)-in.at {
			return 0, errLZO
		}
		for from, end := out-distance, out+length; out < end; {
			out += copy(dst[out:end], dst[from:out])
		}
		out += copy(dst[out:], src[in.at:in.at+literals])
		in.at += literals
	}
}

// compressLZO takes the first match that it finds within 16 KiB.
func compressLZO(buffer, src []byte) []byte {
	var seen [1 << 13]int32
	out, pending := buffer[:0], 0
	for at := 1; at+4 <= len(src); {
		word := binary.LittleEndian.Uint32(src[at:])
		slot := &seen[word*2654435761>>19]
		from := int(*slot)
		if *slot = int32(at); at-from > lzoNear || binary.LittleEndian.Uint32(src[from:]) != word {
			at += 1 + (at-pending)>>5
			continue
		}
		length := 4
		for at+length < len(src) && src[from+length] == src[at+length] {
			length++
		}
		out = appendLZOLength(appendLZOLiterals(out, src[pending:at]), 32, 31, length-2)
		out = binary.LittleEndian.AppendUint16(out, uint16(at-from-1)<<2)
		at += length
		pending = at
	}
	return append(appendLZOLiterals(out, src[pending:]), 17, 0, 0)
}

func appendLZOLiterals(out, literals []byte) []byte {
	switch n := len(literals); {
	case n > 3:
		out = appendLZOLength(out, 0, 15, n-3)
	case len(out) > 0:
		out[len(out)-2] |= byte(n)
	case n > 0:
		out = append(out, byte(17+n))
	}
	return append(out, literals...)
}

func appendLZOLength(out []byte, op byte, mask, n int) []byte {
	if n <= mask {
		return append(out, op|byte(n))
	}
	out = append(out, op)
	for n -= mask; n > 255; n -= 255 {
		out = append(out, 0)
	}
	return append(out, byte(n))
}
