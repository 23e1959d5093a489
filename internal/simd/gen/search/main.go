// Command search generates the kernels that look for three bytes of a needle in
// each of many strings, 128 places at a time and with no branch on what they find.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// probe is the three bytes, and how far the second and third are from the first.
type probe struct {
	bytes        [3]reg.VecVirtual
	middle, last reg.Register
}

func (p probe) at(text reg.Register, disp int) [3]Mem {
	return [3]Mem{{Base: text, Disp: disp}, {Base: text, Index: p.middle, Scale: 1, Disp: disp}, {Base: text, Index: p.last, Scale: 1, Disp: disp}}
}

// places512 and places256 return which of 64 places have all three bytes.
func places512(p probe, text reg.Register, disp int) reg.GPVirtual {
	at, mask, found := p.at(text, disp), K(), GP64()
	VPCMPEQB(at[0], p.bytes[0], mask)
	VPCMPEQB(at[1], p.bytes[1], mask, mask)
	VPCMPEQB(at[2], p.bytes[2], mask, mask)
	KMOVQ(mask, found)
	return found
}

func places256(p probe, text reg.Register, disp int) reg.GPVirtual {
	found := [2]reg.GPVirtual{GP64(), GP64()}
	for half := range found {
		at, all, one := p.at(text, disp+32*half), YMM(), YMM()
		VPCMPEQB(at[0], p.bytes[0], all)
		for i := 1; i < 3; i++ {
			VPCMPEQB(at[i], p.bytes[i], one)
			VPAND(one, all, all)
		}
		VPMOVMSKB(all, found[half].As32())
	}
	SHLQ(U8(32), found[1])
	ORQ(found[1], found[0])
	return found[0]
}

func generate(name string, vector func() reg.VecVirtual, places func(probe, reg.Register, int) reg.GPVirtual) {
	TEXT(name, NOSPLIT, "func(rows []uint32, views [][4]uint32, buffers [][]byte, needle *byte, middle, last int) int")
	Pragma("noescape")
	needle := Load(Param("needle"), GP64())
	p := probe{middle: Load(Param("middle"), GP64()), last: Load(Param("last"), GP64())}
	for i, at := range p.at(needle, 0) {
		p.bytes[i] = vector()
		VPBROADCASTB(at, p.bytes[i])
	}
	rows, i, kept := Load(Param("rows").Base(), GP64()), GP64(), GP64()
	XORQ(i, i)
	XORQ(kept, kept)

	Label("row")
	view, left, buffer, text, room, scratch := GP64(), GP64(), GP64(), GP64(), GP64(), GP64()
	MOVL(Mem{Base: rows, Index: i, Scale: 4}, view.As32())
	MOVL(view.As32(), Mem{Base: rows, Index: kept, Scale: 4})
	CMPQ(view, Load(Param("views").Len(), scratch))
	JAE(LabelRef("keep"))
	SHLQ(U8(4), view)
	ADDQ(Load(Param("views").Base(), scratch), view)
	MOVL(Mem{Base: view}, left.As32())
	CMPQ(left, U8(12))
	JBE(LabelRef("keep"))
	MOVL(Mem{Base: view, Disp: 8}, buffer.As32())
	CMPQ(buffer, Load(Param("buffers").Len(), scratch))
	JAE(LabelRef("keep"))
	LEAQ(Mem{Base: buffer, Index: buffer, Scale: 2}, buffer)
	Load(Param("buffers").Base(), scratch)
	MOVL(Mem{Base: view, Disp: 12}, text.As32())
	MOVQ(Mem{Base: scratch, Index: buffer, Scale: 8, Disp: 8}, room)
	SUBQ(text, room)
	SUBQ(p.last, room)
	ADDQ(Mem{Base: scratch, Index: buffer, Scale: 8}, text)
	SUBQ(p.last, left)

	Label("step")
	SUBQ(U32(128), room)
	JL(LabelRef("keep"))
	first, second := places(p, text, 0), places(p, text, 64)
	TZCNTQ(second, second)
	ADDQ(U8(64), second)
	TZCNTQ(first, first)
	CMOVQCS(second, first)
	CMPQ(left, U32(128))
	JG(LabelRef("long"))
	XORL(scratch.As32(), scratch.As32())
	CMPQ(first, left)
	SETLT(scratch.As8())
	ADDQ(scratch, kept)

	Label("next")
	INCQ(i)
	CMPQ(i, Load(Param("rows").Len(), scratch))
	JL(LabelRef("row"))
	Store(kept, ReturnIndex(0))
	VZEROUPPER()
	RET()

	Label("long")
	ADDQ(U32(128), text)
	SUBQ(U32(128), left)
	CMPQ(first, U32(128))
	JE(LabelRef("step"))
	Label("keep")
	INCQ(kept)
	JMP(LabelRef("next"))
}

func main() {
	ConstraintExpr("amd64")
	generate("keepMayContainAVX2", YMM, places256)
	generate("keepMayContainAVX512", ZMM, places512)
	Generate()
}
