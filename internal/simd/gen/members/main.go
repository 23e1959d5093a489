// Command members generates the kernel that tests integers against a bitmap.
// AVX2 has no form of it: without a 64-bit multiply or a compress it gains nothing.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func broadcast(param string) reg.VecVirtual {
	lanes := ZMM()
	VPBROADCASTQ(Load(Param(param), GP64()), lanes)
	return lanes
}

func main() {
	ConstraintExpr("amd64")
	lanes := GLOBL("memberLanes", RODATA|NOPTR)
	for i := range 16 {
		DATA(4*i, U32(i))
	}
	TEXT("selectMembersAVX512", NOSPLIT,
		"func(dst *uint32, values *int64, groups int, bits *uint64, base int64, multiplier, shift, limit uint64) int")
	Pragma("noescape")
	dst, values := Load(Param("dst"), GP64()), Load(Param("values"), GP64())
	groups, bits := Load(Param("groups"), GP64()), Load(Param("bits"), GP64())
	base, multiplier, shift, limit := broadcast("base"), broadcast("multiplier"), broadcast("shift"), broadcast("limit")
	n, count, rows, sixteen, ones := GP64(), GP64(), ZMM(), ZMM(), ZMM()
	VMOVDQU32(lanes, rows)
	MOVQ(U32(16), n)
	VPBROADCASTD(n.As32(), sixteen)
	MOVQ(U32(1), n)
	VPBROADCASTQ(n, ones)
	XORQ(n, n)

	Label("loop")
	found := [2]reg.OpmaskVirtual{K(), K()}
	for half, mask := range found {
		bit, index, word := ZMM(), ZMM(), ZMM()
		VMOVDQU64(Mem{Base: values, Disp: 64 * half}, bit)
		VPSUBQ(base, bit, bit)
		VPMULLQ(multiplier, bit, bit)
		VPSRLVQ(shift, bit, bit)
		VPMINUQ(limit, bit, bit)
		VPSRLQ(U8(6), bit, index)
		VMOVDQA64(ones, word) // ends the gather's dependence on the last round
		KXNORB(mask, mask, mask)
		VPGATHERQQ(Mem{Base: bits, Index: index, Scale: 8}, mask, word)
		VPRORVQ(bit, word, word)
		VPTESTMQ(ones, word, mask)
	}
	both, passed := K(), ZMM()
	KUNPCKBW(found[0], found[1], both)
	VPCOMPRESSD_Z(rows, both, passed)
	VMOVDQU32(passed, Mem{Base: dst, Index: n, Scale: 4})
	KMOVW(both, count.As32())
	POPCNTL(count.As32(), count.As32())
	ADDQ(count, n)
	VPADDD(sixteen, rows, rows)
	ADDQ(U32(128), values)
	DECQ(groups)
	JNZ(LabelRef("loop"))
	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
	Generate()
}
