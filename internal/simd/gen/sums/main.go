// Command sums generates the kernels that add up integers for four groups at
// once, in registers.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const groups = 4

// generate writes a kernel that leaves in lanes, eight words apart, each group's
// sums and then the union of the bits of the biased values.
func generate(name string, width int, vector func() reg.VecVirtual) {
	TEXT(name, NOSPLIT, "func(lanes *[5][8]int64, values *int64, ids *uint32, n int, first, bias int64)")
	Pragma("noescape")
	lanes, values, ids := Load(Param("lanes"), GP64()), Load(Param("values"), GP64()), Load(Param("ids"), GP64())
	n, first := Load(Param("n"), GP64()), Load(Param("first"), GP64())
	broadcast := func(word reg.Register) reg.VecVirtual {
		all := vector()
		VMOVQ(word, all.AsX())
		VPBROADCASTQ(all.AsX(), all)
		return all
	}
	bias, i := broadcast(Load(Param("bias"), GP64())), GP64()
	XORQ(i, i)
	var wanted, sums [groups]reg.VecVirtual
	for g := range groups {
		wanted[g], sums[g] = broadcast(first), broadcast(i)
		INCQ(first)
	}
	bits := broadcast(i)

	Label("loop")
	x, id := vector(), vector()
	VMOVUPS(Mem{Base: values, Index: i, Scale: 8}, x)
	VPMOVZXDQ(Mem{Base: ids, Index: i, Scale: 4}, id)
	for g := range groups {
		if width == 8 {
			mask := K()
			VPCMPEQQ(wanted[g], id, mask)
			VPADDQ(x, sums[g], mask, sums[g])
		} else {
			mask := vector()
			VPCMPEQQ(wanted[g], id, mask)
			VPAND(x, mask, mask)
			VPADDQ(mask, sums[g], sums[g])
		}
	}
	VPADDQ(bias, x, x)
	VORPS(x, bits, bits)
	ADDQ(U8(width), i)
	CMPQ(i, n)
	JL(LabelRef("loop"))

	for g, sum := range append(sums[:], bits) {
		VMOVUPS(sum, Mem{Base: lanes, Disp: 64 * g})
	}
	VZEROUPPER()
	RET()
}

func main() {
	ConstraintExpr("amd64")
	generate("sumFourAVX2", 4, YMM)
	generate("sumFourAVX512", 8, ZMM)
	Generate()
}
