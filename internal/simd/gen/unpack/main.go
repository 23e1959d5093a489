// Command unpack generates the kernels that unpack bit-packed integers.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const signature = "func(dst *uint32, src *byte, groups, width int, plan *[128]byte) uint32"

type arguments struct{ dst, src, groups, width, plan, mask reg.Register }

func load() arguments {
	a := arguments{
		dst: Load(Param("dst"), GP64()), src: Load(Param("src"), GP64()), groups: Load(Param("groups"), GP64()),
		width: Load(Param("width"), GP64()), plan: Load(Param("plan"), GP64()),
	}
	mask := GP64()
	MOVQ(I32(-1), mask)
	BZHIQ(a.width, mask, mask)
	a.mask = mask.As32()
	return a
}

func returnGreatest(lanes reg.VecVirtual) {
	other, result := XMM(), GP32()
	VEXTRACTI128(U8(1), lanes.AsY(), other)
	VPMAXUD(other, lanes.AsX(), lanes.AsX())
	for _, order := range []U8{0x4e, 0xb1} {
		VPSHUFD(order, lanes.AsX(), other)
		VPMAXUD(other, lanes.AsX(), lanes.AsX())
	}
	VMOVD(lanes.AsX(), result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func avx512() {
	TEXT("unpackAVX512", NOSPLIT, signature)
	Pragma("noescape")
	a := load()
	bytes, shifts, mask, greatest, values := ZMM(), ZMM(), ZMM(), ZMM(), ZMM()
	VMOVDQU32(Mem{Base: a.plan}, bytes)
	VMOVDQU32(Mem{Base: a.plan, Disp: 64}, shifts)
	VPBROADCASTD(a.mask, mask)
	VPXORD(greatest, greatest, greatest)
	Label("loop")
	VPERMB(Mem{Base: a.src}, bytes, values)
	VPSRLVD(shifts, values, values)
	VPANDD(mask, values, values)
	VPMAXUD(values, greatest, greatest)
	VMOVDQU32(values, Mem{Base: a.dst})
	LEAQ(Mem{Base: a.src, Index: a.width, Scale: 2}, a.src)
	ADDQ(U8(64), a.dst)
	DECQ(a.groups)
	JNZ(LabelRef("loop"))
	VEXTRACTI64X4(U8(1), greatest, values.AsY())
	VPMAXUD(values.AsY(), greatest.AsY(), greatest.AsY())
	returnGreatest(greatest)
}

func avx2() {
	TEXT("unpackAVX2", NOSPLIT, signature)
	Pragma("noescape")
	a := load()
	bytes, shifts, mask, greatest, values, half := YMM(), YMM(), YMM(), YMM(), YMM(), GP64()
	VMOVDQU(Mem{Base: a.plan}, bytes)
	VMOVDQU(Mem{Base: a.plan, Disp: 64}, shifts)
	VMOVD(a.mask, mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	VPXOR(greatest, greatest, greatest)
	MOVQ(a.width, half)
	SHRQ(U8(1), half)
	Label("loop")
	VMOVDQU(Mem{Base: a.src}, values.AsX())
	VINSERTI128(U8(1), Mem{Base: a.src, Index: half, Scale: 1}, values, values)
	VPSHUFB(bytes, values, values)
	VPSRLVD(shifts, values, values)
	VPAND(mask, values, values)
	VPMAXUD(values, greatest, greatest)
	VMOVDQU(values, Mem{Base: a.dst})
	ADDQ(a.width, a.src)
	ADDQ(U8(32), a.dst)
	DECQ(a.groups)
	JNZ(LabelRef("loop"))
	returnGreatest(greatest)
}

func main() {
	avx2()
	avx512()
	Generate()
}
