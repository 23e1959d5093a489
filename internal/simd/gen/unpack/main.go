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
	returnGreatest(halved(greatest))
}

func halved(lanes reg.VecVirtual) reg.VecVirtual {
	upper := YMM()
	VEXTRACTI64X4(U8(1), lanes, upper)
	VPMAXUD(lanes.AsY(), upper, upper)
	return upper
}

// runs has no branch on a run's kind: a repeated run is unpacked too, with the
// plan for no bits, which gives each lane the first bytes.
func runs() {
	TEXT("unpackRunsAVX512", NOSPLIT,
		"func(dst *uint32, room int, src *byte, size, width int, plan, repeat *[128]byte) (greatest uint32, roomLeft, sizeLeft int)")
	Pragma("noescape")
	dst, room := Load(Param("dst"), GP64()), Load(Param("room"), GP64())
	src, size, width := Load(Param("src"), GP64()), Load(Param("size"), GP64()), Load(Param("width"), GP64())
	mask, greatest, ones, count, bytes := ZMM(), ZMM(), GP64(), GP64(), GP64()
	MOVQ(I32(-1), ones)
	BZHIQ(width, ones, count)
	VPBROADCASTD(count.As32(), mask)
	VPXORD(greatest, greatest, greatest)

	Label("run")
	header, plan, stride, from := GP64(), GP64(), GP64(), GP64()
	MOVBLSX(Mem{Base: src}, header.As32())
	TESTL(header.As32(), header.As32())
	JS(LabelRef("done")) // a long run
	MOVQ(header, count)
	SHRQ(U8(1), count)
	MOVQ(count, bytes)
	IMULQ(width, bytes)
	LEAQ(Mem{Base: width, Disp: 7}, from)
	SHRQ(U8(3), from)
	Load(Param("plan"), plan)
	XORL(stride.As32(), stride.As32())
	TESTB(U8(1), header.As8())
	CMOVQEQ(from, bytes)
	CMOVQEQ(Load(Param("repeat"), from), plan)
	CMOVQNE(width, stride)
	MOVQ(U32(0), from)
	LEAQ(Mem{Base: from, Index: count, Scale: 8}, from)
	CMOVQNE(from, count)
	CMPQ(bytes, size)
	JAE(LabelRef("done"))
	CMPQ(count, room)
	JA(LabelRef("done"))
	LEAQ(Mem{Base: src, Disp: 1}, from)
	LEAQ(Mem{Base: src, Index: bytes, Scale: 1, Disp: 1}, src)
	NOTQ(bytes)
	ADDQ(bytes, size)
	SUBQ(count, room)
	shuffle, shifts := ZMM(), ZMM()
	VMOVDQU32(Mem{Base: plan}, shuffle)
	VMOVDQU32(Mem{Base: plan, Disp: 64}, shifts)

	Label("values")
	wanted := K()
	MOVQ(U32(64), header)
	CMPQ(count, header)
	CMOVQLT(count, header)
	BZHIQ(header, ones, bytes)
	KMOVQ(bytes, wanted)
	for i := range 4 {
		values := ZMM()
		VPERMB(Mem{Base: from}, shuffle, values)
		VPSRLVD(shifts, values, values)
		VPANDD_Z(mask, values, wanted, values)
		VPMAXUD(values, greatest, greatest)
		VMOVDQU32(values, wanted, Mem{Base: dst, Disp: 64 * i})
		KSHIFTRQ(U8(16), wanted, wanted)
		LEAQ(Mem{Base: from, Index: stride, Scale: 2}, from)
	}
	LEAQ(Mem{Base: dst, Index: header, Scale: 4}, dst)
	SUBQ(header, count)
	JNZ(LabelRef("values"))
	JMP(LabelRef("run"))

	Label("done")
	Store(room, Return("roomLeft"))
	Store(size, Return("sizeLeft"))
	returnGreatest(halved(greatest))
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
	runs()
	Generate()
}
