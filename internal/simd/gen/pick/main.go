// Command pick generates the kernel that looks values up in a table held in registers.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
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
	Generate()
}
