// Command mask generates the kernels that compare values into masks, and that
// turn a mask into a selection.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// shape is a kernel's instruction set and the bytes in one of its values.
type shape struct {
	avx512 bool
	width  int
}

func (s shape) vector() reg.VecVirtual {
	if s.avx512 {
		return ZMM()
	}
	return YMM()
}

func (s shape) lanes() int { return int(s.vector().Size()) / s.width }

func (s shape) load(from Mem) reg.VecVirtual {
	v := s.vector()
	if s.avx512 {
		VMOVDQU64(from, v)
	} else {
		VMOVDQU(from, v)
	}
	return v
}

func (s shape) broadcast(from Op) reg.VecVirtual {
	v := s.vector()
	map[int]func(...Op){4: VPBROADCASTD, 8: VPBROADCASTQ}[s.width](from, v)
	return v
}

func (s shape) broadcastRegister(r reg.Register) reg.VecVirtual {
	x := XMM()
	VMOVQ(r, x)
	return s.broadcast(x)
}

func (s shape) constant(value uint32) reg.VecVirtual {
	r := GP64()
	MOVQ(U32(value), r)
	return s.broadcastRegister(r)
}

// signs returns the top bit of each lane.
func (s shape) signs(v reg.VecVirtual) reg.GPVirtual {
	bits := GP64()
	switch {
	case s.avx512:
		k := K()
		VPMOVD2M(v, k)
		KMOVW(k, bits.As32())
	case s.width == 4:
		VMOVMSKPS(v, bits.As32())
	default:
		VMOVMSKPD(v, bits.As32())
	}
	return bits
}

type comparison map[int]func(...Op)

var (
	greater = comparison{4: VPCMPGTD, 8: VPCMPGTQ}
	equal   = comparison{4: VPCMPEQD, 8: VPCMPEQQ}
)

// compare returns a bit for each lane of x against y.
func (s shape) compare(c comparison, x, y reg.VecVirtual) reg.GPVirtual {
	if !s.avx512 {
		result := YMM()
		c[s.width](y, x, result)
		return s.signs(result)
	}
	k, bits := K(), GP64()
	c[s.width](y, x, k)
	KMOVW(k, bits.As32())
	return bits
}

// lanesTest returns a bit for each lane of x, the values that lie offset bytes
// into the current word's.
type lanesTest func(x reg.VecVirtual, offset int) reg.GPVirtual

type options struct{ stepB, invert bool }

func maskKernel(name string, s shape, o options, prepare func(b reg.Register) lanesTest) {
	TEXT(name+map[bool]string{false: "AVX2", true: "AVX512"}[s.avx512], NOSPLIT,
		"func(mask *uint64, words int, a, b *byte, size int)")
	Pragma("noescape")
	mask, words := Load(Param("mask"), GP64()), Load(Param("words"), GP64())
	a, b := Load(Param("a"), GP64()), Load(Param("b"), GP64())
	test := prepare(b)
	Label("loop")
	word := GP64()
	XORL(word.As32(), word.As32())
	for lane := 0; lane < 64; lane += s.lanes() {
		bits := test(s.load(Mem{Base: a, Disp: lane * s.width}), lane*s.width)
		if lane > 0 {
			SHLQ(U8(lane), bits)
		}
		ORQ(bits, word)
	}
	if o.invert {
		NOTQ(word)
	}
	MOVQ(word, Mem{Base: mask})
	ADDQ(U8(8), mask)
	ADDQ(U32(64*s.width), a)
	if o.stepB {
		ADDQ(U32(64*s.width), b)
	}
	DECQ(words)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func comparisons(s shape) {
	name := func(kind string) string { return fmt.Sprint(kind, 8*s.width) }
	maskKernel(name("between"), s, options{invert: true}, func(b reg.Register) lanesTest {
		low, high := s.broadcast(Mem{Base: b}), s.broadcast(Mem{Base: b, Disp: s.width})
		return func(x reg.VecVirtual, _ int) reg.GPVirtual {
			outside := s.compare(greater, low, x)
			ORQ(s.compare(greater, x, high), outside)
			return outside
		}
	})
	for _, kind := range []string{"less", "equal"} {
		maskKernel(name(kind), s, options{stepB: true}, func(b reg.Register) lanesTest {
			return func(x reg.VecVirtual, offset int) reg.GPVirtual {
				return s.compare(map[string]comparison{"less": greater, "equal": equal}[kind], s.load(Mem{Base: b, Disp: offset}), x)
			}
		})
	}
}

// members tests each code's bit in the 32 bits that fetch finds for it.
func members(name string, s shape, prepare func(set reg.Register) func(index reg.VecVirtual) reg.VecVirtual) {
	maskKernel(name, s, options{}, func(set reg.Register) lanesTest {
		fetch, low5 := prepare(set), s.constant(31)
		return func(codes reg.VecVirtual, _ int) reg.GPVirtual {
			index := s.vector()
			VPSRLD(U8(5), codes, index)
			bits := fetch(index)
			if s.avx512 {
				VPANDND(low5, codes, codes)
			} else {
				VPANDN(low5, codes, codes)
			}
			VPSLLVD(codes, bits, bits)
			return s.signs(bits)
		}
	})
}

func gatheredMembers(s shape) {
	members("members", s, func(set reg.Register) func(reg.VecVirtual) reg.VecVirtual {
		last := s.broadcastRegister(Load(Param("size"), GP64()))
		return func(index reg.VecVirtual) reg.VecVirtual {
			VPMINUD(last, index, index)
			bits, from := s.vector(), Mem{Base: set, Index: index, Scale: 4}
			VPXOR(bits.AsX(), bits.AsX(), bits.AsX())
			if s.avx512 {
				all := K()
				KXNORW(reg.K0, reg.K0, all)
				VPGATHERDD(from, all, bits)
			} else {
				all := YMM()
				VPCMPEQD(last, last, all)
				VPGATHERDD(all, from, bits)
			}
			return bits
		}
	})
}

// registerMembers holds a set of 4,096 bits in four pairs of registers.
func registerMembers() {
	s := shape{true, 4}
	members("registerMembers", s, func(set reg.Register) func(reg.VecVirtual) reg.VecVirtual {
		var table [8]reg.VecVirtual
		for i := range table {
			table[i] = s.load(Mem{Base: set, Disp: 64 * i})
		}
		oddPair, upperHalf := s.constant(32), s.constant(64)
		return func(index reg.VecVirtual) reg.VecVirtual {
			var found [4]reg.VecVirtual
			for i := range found {
				found[i] = ZMM()
				VMOVDQA32(index, found[i])
				VPERMI2D(table[2*i+1], table[2*i], found[i])
			}
			odd, upper := K(), K()
			VPTESTMD(oddPair, index, odd)
			VPTESTMD(upperHalf, index, upper)
			VMOVDQA32(found[1], odd, found[0])
			VMOVDQA32(found[3], odd, found[2])
			VMOVDQA32(found[2], upper, found[0])
			return found[0]
		}
	})
}

// laneOrders lists, for each 8 bits, the positions of those that are set.
func laneOrders() Mem {
	orders := GLOBL("laneOrders", RODATA|NOPTR)
	for mask := range 256 {
		var order uint64
		for lane := 7; lane >= 0; lane-- {
			if mask>>lane&1 != 0 {
				order = order<<8 | uint64(lane)
			}
		}
		DATA(8*mask, U64(order))
	}
	return orders
}

func selectMasked(name string, s shape, orders Mem) {
	TEXT(name, NOSPLIT, "func(dst, rows *uint32, mask *uint64, words int) int")
	Pragma("noescape")
	dst, rows := Load(Param("dst"), GP64()), Load(Param("rows"), GP64())
	mask, words := Load(Param("mask"), GP64()), Load(Param("words"), GP64())
	n, table := GP64(), GP64()
	XORL(n.As32(), n.As32())
	if !s.avx512 {
		LEAQ(orders, table)
	}
	Label("loop")
	CMPQ(Mem{Base: mask}, U8(0))
	JE(LabelRef("next"))
	for lane := 0; lane < 64; lane += s.lanes() {
		bits, packed, to := GP64(), s.vector(), Mem{Base: dst, Index: n, Scale: 4}
		values := s.load(Mem{Base: rows, Disp: 4 * lane})
		if s.avx512 {
			k := K()
			MOVWLZX(Mem{Base: mask, Disp: lane / 8}, bits.As32())
			KMOVW(bits.As32(), k)
			VPCOMPRESSD(values, k, values)
			VMOVDQU32(values, to)
		} else {
			MOVBLZX(Mem{Base: mask, Disp: lane / 8}, bits.As32())
			VPMOVZXBD(Mem{Base: table, Index: bits, Scale: 8}, packed)
			VPERMD(values, packed, packed)
			VMOVDQU(packed, to)
		}
		POPCNTQ(bits, bits)
		ADDQ(bits, n)
	}
	Label("next")
	ADDQ(U8(8), mask)
	ADDQ(U32(256), rows)
	DECQ(words)
	JNZ(LabelRef("loop"))
	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// laneRanks gives, for each 8 bits, how many are set before each, or -1 where it is clear.
func laneRanks() Mem {
	ranks := GLOBL("laneRanks", RODATA|NOPTR)
	for mask := range 256 {
		var word, rank uint64
		for lane := range 8 {
			if mask>>lane&1 == 0 {
				word |= 0xff << (8 * lane)
			} else {
				word, rank = word|rank<<(8*lane), rank+1
			}
		}
		DATA(8*mask, U64(word))
	}
	return ranks
}

func spread(name string, s shape, ranks Mem) {
	TEXT(name, NOSPLIT, "func(dst, values *uint32, mask *uint64, words int, absent uint32)")
	Pragma("noescape")
	dst, values := Load(Param("dst"), GP64()), Load(Param("values"), GP64())
	mask, words := Load(Param("mask"), GP64()), Load(Param("words"), GP64())
	absent, table := s.vector(), GP64()
	VMOVD(Load(Param("absent"), GP32()), absent.AsX())
	VPBROADCASTD(absent.AsX(), absent)
	if !s.avx512 {
		LEAQ(ranks, table)
	}
	Label("loop")
	for lane := 0; lane < 64; lane += s.lanes() {
		bits, out, next := GP64(), s.vector(), s.load(Mem{Base: values})
		if s.avx512 {
			k := K()
			MOVWLZX(Mem{Base: mask, Disp: lane / 8}, bits.As32())
			KMOVW(bits.As32(), k)
			VMOVDQA32(absent, out)
			VPEXPANDD(next, k, out)
			VMOVDQU32(out, Mem{Base: dst, Disp: 4 * lane})
		} else {
			MOVBLZX(Mem{Base: mask, Disp: lane / 8}, bits.As32())
			VPMOVSXBD(Mem{Base: table, Index: bits, Scale: 8}, out)
			VPERMD(next, out, next)
			VBLENDVPS(out, absent, next, next)
			VMOVDQU(next, Mem{Base: dst, Disp: 4 * lane})
		}
		POPCNTQ(bits, bits)
		LEAQ(Mem{Base: values, Index: bits, Scale: 4}, values)
	}
	ADDQ(U8(8), mask)
	ADDQ(U32(256), dst)
	DECQ(words)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func main() {
	for _, avx512 := range []bool{false, true} {
		comparisons(shape{avx512, 4})
		comparisons(shape{avx512, 8})
		gatheredMembers(shape{avx512, 4})
	}
	registerMembers()
	orders := laneOrders()
	selectMasked("selectMaskedAVX2", shape{false, 4}, orders)
	selectMasked("selectMaskedAVX512", shape{true, 4}, orders)
	ranks := laneRanks()
	spread("spreadAVX2", shape{false, 4}, ranks)
	spread("spreadAVX512", shape{true, 4}, ranks)
	Generate()
}
