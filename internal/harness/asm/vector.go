package main

import (
	"math"
	"strconv"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// vector is a register of four float64s, or of two. Each function below writes one
// operation on every lane, and most return a new register as wide as their first
// argument. An Op may also be memory.
type vector = reg.Register

func like(v vector) vector {
	if v.Size() == vectorSize {
		return YMM()
	}
	return XMM()
}

// apply writes "a op b". Go's assembler lists the operands the other way round.
func apply(op func(...Op), a vector, b Op) vector {
	result := like(a)
	op(b, a, result)
	return result
}

func add(a vector, b Op) vector { return apply(VADDPD, a, b) }
func sub(a vector, b Op) vector { return apply(VSUBPD, a, b) }
func mul(a vector, b Op) vector { return apply(VMULPD, a, b) }
func div(a vector, b Op) vector { return apply(VDIVPD, a, b) }
func and(a vector, b Op) vector { return apply(VANDPD, a, b) }
func or(a vector, b Op) vector  { return apply(VORPD, a, b) }
func xor(a vector, b Op) vector { return apply(VXORPD, a, b) }

// except gives the lanes of a mask that are not among those of another.
func except(mask Op, other vector) vector { return apply(VANDNPD, other, mask) }

// lower and higher give b on a tie, and where either is NaN.
func lower(a vector, b Op) vector  { return apply(VMINPD, a, b) }
func higher(a vector, b Op) vector { return apply(VMAXPD, a, b) }

// addTo and lowerTo change a register, as a loop must to carry it round.
func addTo(sum vector, x Op)     { VADDPD(x, sum, sum) }
func lowerTo(least vector, x Op) { VMINPD(x, least, least) }

func abs(x vector) vector { return and(x, allButSign()) }

func sqrt(x vector) vector {
	root := like(x)
	VSQRTPD(x, root)
	return root
}

// relation is what a comparison tests. Only the last three hold for a NaN.
type relation uint8

const (
	equal        relation = 0
	less         relation = 1
	atMost       relation = 2
	atLeast      relation = 13
	greater      relation = 14
	unordered    relation = 3
	unequal      relation = 4
	greaterOrNaN relation = 6
)

// where returns a mask, with all bits set in the lanes in which the relation holds.
func where(a vector, r relation, b Op) vector {
	mask := like(a)
	VCMPPD(U8(r), b, a, mask)
	return mask
}

func isNaN(x vector) vector { return where(x, unordered, x) }

// choose gives yes in the lanes of the mask, and no in the others.
func choose(mask vector, yes Op, no vector) vector {
	result := like(mask)
	VBLENDVPD(mask, yes, no, result)
	return result
}

// bitsOf returns a register with one bit for each lane of a mask.
func bitsOf(mask vector) reg.Register {
	bits := GP32()
	VMOVMSKPD(mask, bits)
	return bits
}

// jumpIfAny jumps if the mask has any lane.
func jumpIfAny(mask vector, to LabelRef) {
	bits := bitsOf(mask)
	TESTL(bits, bits)
	JNZ(to)
}

func cleared(v vector) vector {
	VXORPD(v, v, v)
	return v
}

func zeros() vector { return cleared(YMM()) }

func loadInto(v vector, from Op) vector {
	VMOVUPD(from, v)
	return v
}

// load and loadTwo read four numbers, and two.
func load(from Op) vector    { return loadInto(YMM(), from) }
func loadTwo(from Op) vector { return loadInto(XMM(), from) }

// loadOne reads a number into the first of two lanes.
func loadOne(from Mem) vector {
	v := XMM()
	VMOVSD(from, v)
	return v
}

// loadApart reads two numbers that are not neighbours, or were not stored together.
func loadApart(first, second Mem) vector {
	v := loadOne(first)
	VMOVHPD(second, v, v)
	return v
}

func store(v vector, to Mem) { VMOVUPD(v, to) }

// broadcast puts one number in every lane.
func broadcast(from Op) vector {
	v := YMM()
	VBROADCASTSD(from, v)
	return v
}

// asFloats puts an integer in every lane, as a float64.
func asFloats(n reg.Register) vector {
	v := cleared(XMM())
	VCVTSI2SDQ(n, v, v)
	return broadcast(v)
}

// lowHalf is the first two lanes of v, in the same register.
func lowHalf(v vector) vector { return v.(reg.Vec).AsX() }

func highHalf(v vector) vector {
	half := XMM()
	VEXTRACTF128(U8(1), v, half)
	return half
}

// joinHalves gives the first two lanes of low, and then two more numbers.
func joinHalves(low vector, high Op) vector {
	v := YMM()
	insert, err := x86.VINSERTF128(U8(1), high, low.(reg.Vec).AsY(), v)
	check(err)
	insert.Inputs = []Op{high, lowHalf(low)} // or avo would keep a register for the half that is replaced
	Instruction(insert)
	return v
}

// highHalves gives a₂ a₃ b₂ b₃.
func highHalves(a, b vector) vector {
	v := YMM()
	VPERM2F128(U8(0x31), b, a, v)
	return v
}

// transposed swaps the rows and columns of a square.
func transposed(v [lanes]vector) [lanes]vector {
	a, b, c, d := evens(v[0], v[1]), odds(v[0], v[1]), evens(v[2], v[3]), odds(v[2], v[3])
	return [lanes]vector{joinHalves(a, lowHalf(c)), joinHalves(b, lowHalf(d)), highHalves(a, c), highHalves(b, d)}
}

// evens gives a₀ b₀ a₂ b₂, and odds gives a₁ b₁ a₃ b₃.
func evens(a, b vector) vector { return apply(VUNPCKLPD, a, b) }
func odds(a, b vector) vector  { return apply(VUNPCKHPD, a, b) }

// swapNeighbours gives x₁ x₀ x₃ x₂.
func swapNeighbours(x vector) vector {
	v := like(x)
	VPERMILPD(U8(0b0101), x, v)
	return v
}

// swapHalves gives x₂ x₃ x₀ x₁.
func swapHalves(x vector) vector {
	v := YMM()
	VPERM2F128(U8(0x01), x, x, v)
	return v
}

// permute gives the lanes a, b, c and d of x.
func permute(x Op, a, b, c, d uint8) vector {
	v := YMM()
	VPERMPD(U8(a|b<<2|c<<4|d<<6), x, v)
	return v
}

// blend takes lane k from b if bit k is set, and else from a.
func blend(a, b vector, bits uint8) vector {
	v := like(a)
	VBLENDPD(U8(bits), b, a, v)
	return v
}

// constants holds those that the file has so far, by name.
var constants = map[string]Mem{}

// constant returns memory with x in every lane.
func constant(name string, x float64) Mem {
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for lane := range lanes {
			DATA(lane*floatSize, U64(math.Float64bits(x)))
		}
	}
	return constants[name]
}

// whole is the constant of a small whole number.
func whole(n int) Mem { return constant("whole"+strconv.Itoa(n), float64(n)) }

func one() Mem        { return constant("one", 1) }
func nan() Mem        { return constant("nan", math.NaN()) }
func infinity() Mem   { return constant("infinity", math.Inf(1)) }
func signBit() Mem    { return constant("signBit", math.Copysign(0, -1)) }
func allButSign() Mem { return constant("allButSign", math.Float64frombits(math.MaxInt64)) }
