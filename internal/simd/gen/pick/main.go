// Command pick generates the kernels that look values up in a table.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func small() {
	TEXT("pickAVX512", NOSPLIT, "func(dst *uint64, table *[16]uint64, codes *uint32, groups int)")
	Pragma("noescape")
	dst, table := Load(Param("dst"), GP64()), Load(Param("table"), GP64())
	codes, groups := Load(Param("codes"), GP64()), Load(Param("groups"), GP64())
	low, high, values := ZMM(), ZMM(), ZMM()
	VMOVDQU64(Mem{Base: table}, low)
	VMOVDQU64(Mem{Base: table, Disp: 64}, high)
	Label("loop")
	VPMOVZXDQ(Mem{Base: codes}, values)
	VPERMI2Q(high, low, values)
	VMOVDQU64(values, Mem{Base: dst})
	ADDQ(U8(32), codes)
	ADDQ(U8(64), dst)
	DECQ(groups)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// loadGroup loads 16 codes, and leaves the loop unless all are below size.
func loadGroup(codes, done, count, size reg.Register) reg.VecVirtual {
	group, outside := ZMM(), K()
	CMPQ(done, count)
	JAE(LabelRef("done"))
	VMOVDQU32(Mem{Base: codes, Index: done, Scale: 4}, group)
	VPCMPUD(U8(5), size, group, outside)
	KORTESTW(outside, outside)
	JNZ(LabelRef("done"))
	return group
}

// large takes each group from 16 neighbouring entries while it can, as it can
// from a sorted column's dictionary, and then one value at a time.
func large() {
	TEXT("pickLargeAVX512", NOSPLIT, "func(dst, table *uint64, size uint32, codes *uint32, count int) (done int)")
	Pragma("noescape")
	dst, table := Load(Param("dst"), GP64()), Load(Param("table"), GP64())
	codes, count, last := Load(Param("codes"), GP64()), Load(Param("count"), GP64()), Load(Param("size"), GP32())
	size, reach, done, first := ZMM(), ZMM(), GP64(), GP64()
	VPBROADCASTD(last, size)
	SUBL(U8(16), last)
	MOVL(U32(16), first.As32())
	VPBROADCASTD(first.As32(), reach)
	XORL(done.As32(), done.As32())

	Label("near")
	group, far := loadGroup(codes, done, count, size), K()
	MOVL(Mem{Base: codes, Index: done, Scale: 4}, first.As32())
	CMPL(first.As32(), last)
	JA(LabelRef("scattered"))
	VPSUBD_BCST(Mem{Base: codes, Index: done, Scale: 4}, group, group)
	VPCMPUD(U8(5), reach, group, far)
	KORTESTW(far, far)
	JNZ(LabelRef("scattered"))
	low, high := ZMM(), ZMM()
	VMOVDQU64(Mem{Base: table, Index: first, Scale: 8}, low)
	VMOVDQU64(Mem{Base: table, Index: first, Scale: 8, Disp: 64}, high)
	for half := range 2 {
		values := ZMM()
		VEXTRACTI64X4(U8(half), group, values.AsY())
		VPMOVZXDQ(values.AsY(), values)
		VPERMI2Q(high, low, values)
		VMOVDQU64(values, Mem{Base: dst, Index: done, Scale: 8, Disp: 64 * half})
	}
	ADDQ(U8(16), done)
	JMP(LabelRef("near"))

	Label("scattered")
	loadGroup(codes, done, count, size)
	for i := range 16 {
		value := GP64()
		MOVL(Mem{Base: codes, Index: done, Scale: 4, Disp: 4 * i}, value.As32())
		MOVQ(Mem{Base: table, Index: value, Scale: 8}, value)
		MOVQ(value, Mem{Base: dst, Index: done, Scale: 8, Disp: 8 * i})
	}
	ADDQ(U8(16), done)
	JMP(LabelRef("scattered"))

	Label("done")
	Store(done, Return("done"))
	VZEROUPPER()
	RET()
}

func main() {
	small()
	large()
	Generate()
}
