// Command arith generates the kernels for checked 64-bit arithmetic.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// set is the instructions that differ between AVX2 and AVX-512.
type set struct {
	name         string
	bytes        int
	vector       func() reg.VecVirtual
	and, or, xor func(a, b, dst Op)
	move         func(src, dst Op)
	sign         func(x, dst Op)
	multiply     func(x, y, dst Op)
}

func three(f func(...Op)) func(a, b, dst Op) { return func(a, b, dst Op) { f(a, b, dst) } }

var avx512 = set{
	name: "AVX512", bytes: 64, vector: ZMM, and: three(VPANDQ), or: three(VPORQ), xor: three(VPXORQ),
	move:     func(src, dst Op) { VMOVDQU64(src, dst) },
	sign:     func(x, dst Op) { VPSRAQ(U8(63), x, dst) },
	multiply: three(VPMULLQ),
}

var avx2 = set{
	name: "AVX2", bytes: 32, vector: YMM, and: VPAND, or: VPOR, xor: VPXOR, move: VMOVDQU,
	sign: func(x, dst Op) {
		VPSRAD(U8(31), x, dst)
		VPSHUFD(U8(0xf5), dst, dst)
	},
	multiply: func(x, y, dst Op) {
		cross, other := YMM(), YMM()
		VPSRLQ(U8(32), x, cross)
		VPMULUDQ(y, cross, cross)
		VPSRLQ(U8(32), y, other)
		VPMULUDQ(x, other, other)
		VPADDQ(other, cross, cross)
		VPSLLQ(U8(32), cross, cross)
		VPMULUDQ(x, y, dst)
		VPADDQ(cross, dst, dst)
	},
}

// operation sets result from x and y, and adds to the two accumulators.
type operation func(s set, x, y, result, first, second reg.VecVirtual)

// noteOverflow adds (a ^ b) & (a ^ c) to flags.
func noteOverflow(s set, a, b, c, flags reg.VecVirtual) {
	left, right := s.vector(), s.vector()
	s.xor(a, b, left)
	s.xor(a, c, right)
	s.and(left, right, left)
	s.or(left, flags, flags)
}

func add(s set, x, y, result, first, _ reg.VecVirtual) {
	VPADDQ(y, x, result)
	noteOverflow(s, result, x, y, first)
}

func subtract(s set, x, y, result, first, _ reg.VecVirtual) {
	VPSUBQ(y, x, result)
	noteOverflow(s, x, y, result, first)
}

func multiply(s set, x, y, result, first, second reg.VecVirtual) {
	s.multiply(x, y, result)
	for _, pair := range [][2]reg.VecVirtual{{x, first}, {y, second}} {
		magnitude := s.vector()
		s.sign(pair[0], magnitude)
		s.xor(pair[0], magnitude, magnitude)
		s.or(magnitude, pair[1], pair[1])
	}
}

func kernel(name string, s set, op operation) {
	TEXT(name+s.name, NOSPLIT, "func(dst, a, b *int64, groups, aStep, bStep int) (first, second int64)")
	Pragma("noescape")
	dst, a, b := Load(Param("dst"), GP64()), Load(Param("a"), GP64()), Load(Param("b"), GP64())
	groups, aStep, bStep := Load(Param("groups"), GP64()), Load(Param("aStep"), GP64()), Load(Param("bStep"), GP64())
	x, y, first, second := s.vector(), s.vector(), s.vector(), s.vector()
	s.xor(first, first, first)
	s.xor(second, second, second)
	VPBROADCASTQ(Mem{Base: a}, x)
	VPBROADCASTQ(Mem{Base: b}, y)
	// There is a loop for each pair of shapes; a constant stays in its register.
	loop := func(label string, loadA, loadB bool) {
		Label(label)
		for offset := 0; offset < 64; offset += s.bytes {
			if loadA {
				s.move(Mem{Base: a, Disp: offset}, x)
			}
			if loadB {
				s.move(Mem{Base: b, Disp: offset}, y)
			}
			result := s.vector()
			op(s, x, y, result, first, second)
			s.move(result, Mem{Base: dst, Disp: offset})
		}
		ADDQ(aStep, a)
		ADDQ(bStep, b)
		ADDQ(U8(64), dst)
		DECQ(groups)
		JNZ(LabelRef(label))
		JMP(LabelRef("done"))
	}
	TESTQ(aStep, aStep)
	JZ(LabelRef("constant_a"))
	TESTQ(bStep, bStep)
	JZ(LabelRef("only_a"))
	loop("both", true, true)
	loop("only_a", true, false)
	Label("constant_a")
	TESTQ(bStep, bStep)
	JZ(LabelRef("neither"))
	loop("only_b", false, true)
	loop("neither", false, false)
	Label("done")
	for i, lanes := range []reg.VecVirtual{first, second} {
		Store(orLanes(s, lanes), ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

func orLanes(s set, lanes reg.VecVirtual) reg.Register {
	other, result := YMM(), GP64()
	if s.bytes == 64 {
		VEXTRACTI64X4(U8(1), lanes, other)
		VPOR(other, lanes.AsY(), lanes.AsY())
	}
	VEXTRACTI128(U8(1), lanes.AsY(), other.AsX())
	VPOR(other.AsX(), lanes.AsX(), lanes.AsX())
	VPSHUFD(U8(0x4e), lanes.AsX(), other.AsX())
	VPOR(other.AsX(), lanes.AsX(), lanes.AsX())
	VMOVQ(lanes.AsX(), result)
	return result
}

func main() {
	for _, s := range []set{avx2, avx512} {
		kernel("checkedAdd", s, add)
		kernel("checkedSub", s, subtract)
		kernel("checkedMul", s, multiply)
	}
	Generate()
}
