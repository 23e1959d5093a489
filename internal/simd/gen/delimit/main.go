// Command delimit generates the kernels that find the punctuation of delimited text.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const needles = 5

func main() {
	ConstraintExpr("amd64")
	match("matchBytesAVX512", ZMM, func(text Mem, wanted []reg.VecVirtual, dst reg.Register) {
		bytes := ZMM()
		VMOVDQU8(text, bytes)
		for i, needle := range wanted {
			found := K()
			VPCMPEQB(needle, bytes, found)
			KMOVQ(found, Mem{Base: dst, Disp: 8 * i})
		}
	})
	match("matchBytesAVX2", YMM, func(text Mem, wanted []reg.VecVirtual, dst reg.Register) {
		for half := range 2 {
			bytes := YMM()
			VMOVDQU(text.Offset(32*half), bytes)
			for i, needle := range wanted {
				found, bits := YMM(), GP32()
				VPCMPEQB(needle, bytes, found)
				VPMOVMSKB(found, bits)
				MOVL(bits, Mem{Base: dst, Disp: 8*i + 4*half})
			}
		}
	})
	positions()
	Generate()
}

func match(name string, vec func() reg.VecVirtual, compare func(text Mem, wanted []reg.VecVirtual, dst reg.Register)) {
	TEXT(name, NOSPLIT, "func(dst *[5]uint64, text *byte, words int, needles *[5]byte)")
	Pragma("noescape")
	dst, text := Load(Param("dst"), GP64()), Load(Param("text"), GP64())
	words, given := Load(Param("words"), GP64()), Load(Param("needles"), GP64())
	var wanted []reg.VecVirtual
	for i := range needles {
		wanted = append(wanted, vec())
		VPBROADCASTB(Mem{Base: given, Disp: i}, wanted[i])
	}
	Label("loop")
	compare(Mem{Base: text}, wanted, dst)
	ADDQ(U8(64), text)
	ADDQ(U8(8*needles), dst)
	DECQ(words)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func positions() {
	lanes := GLOBL("byteLanes", RODATA|NOPTR)
	for i := range 64 {
		DATA(i, U8(i))
	}
	TEXT("bitPositionsAVX512", NOSPLIT, "func(dst *uint32, mask *uint64, words int, base uint32) int")
	Pragma("noescape")
	dst, mask, words := Load(Param("dst"), GP64()), Load(Param("mask"), GP64()), Load(Param("words"), GP64())
	n, word, base, step, ascending, packed := GP64(), GP64(), ZMM(), ZMM(), ZMM(), ZMM()
	VPBROADCASTD(Load(Param("base"), GP32()), base)
	MOVQ(U32(64), n)
	VPBROADCASTD(n.As32(), step)
	VMOVDQU8(lanes, ascending)
	XORQ(n, n)

	Label("loop")
	set := K()
	MOVQ(Mem{Base: mask}, word)
	KMOVQ(word, set)
	POPCNTQ(word, word)
	VMOVDQA64(ascending, packed) // merging, unlike zeroing, leaves no dependence on the last round
	VPCOMPRESSB(ascending, set, packed)
	for quarter := range 4 {
		if quarter > 0 {
			CMPQ(word, U8(16*quarter))
			JLE(LabelRef("next"))
			VALIGND(U8(4), packed, packed, packed)
		}
		wide := ZMM()
		VPMOVZXBD(packed.AsX(), wide)
		VPADDD(base, wide, wide)
		VMOVDQU32(wide, Mem{Base: dst, Index: n, Scale: 4, Disp: 64 * quarter})
	}
	Label("next")
	ADDQ(word, n)
	VPADDD(step, base, base)
	ADDQ(U8(8), mask)
	DECQ(words)
	JNZ(LabelRef("loop"))
	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
