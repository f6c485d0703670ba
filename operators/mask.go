package operators

import (
	"math"

	"github.com/braid/braid/stage"
)

// mask is 1 or 0 for what holds of x and y, and NaN if either is.
func mask(x, y float64, holds bool) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	return oneIf(holds)
}

// oneIf is 1 or 0. It sets the bits of the float, since a branch would be guessed
// wrong and a conversion from an integer takes twice as long.
func oneIf(holds bool) float64 {
	const one = 0x3FF0000000000000
	return math.Float64frombits(-uint64(bit(holds)) & one)
}

// GreaterThan emits 1 where a > b, NaN where either is NaN, and 0 elsewhere.
func GreaterThan[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("GreaterThan", greaterThanKernel, a, operandOf(b))
}

func greaterThanKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x > y) })
}

// LessThan emits 1 where a < b, NaN where either is NaN, and 0 elsewhere.
func LessThan[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("LessThan", lessThanKernel, a, operandOf(b))
}

func lessThanKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x < y) })
}

// GreaterEqual emits 1 where a >= b, NaN where either is NaN, and 0 elsewhere.
func GreaterEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("GreaterEqual", greaterEqualKernel, a, operandOf(b))
}

func greaterEqualKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x >= y) })
}

// LessEqual emits 1 where a <= b, NaN where either is NaN, and 0 elsewhere.
func LessEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("LessEqual", lessEqualKernel, a, operandOf(b))
}

func lessEqualKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x <= y) })
}

// Equal emits 1 where a equals b, NaN where either is NaN, and 0 elsewhere.
func Equal[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("Equal", equalKernel, a, operandOf(b))
}

func equalKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x == y) })
}

// NotEqual emits 1 where a differs from b, NaN where either is NaN, and 0 elsewhere.
func NotEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("NotEqual", notEqualKernel, a, operandOf(b))
}

func notEqualKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, x != y) })
}

// And emits NaN where either mask is NaN, 1 where neither is 0, and 0 elsewhere.
func And(a, b stage.Stream[float64]) stage.Stream[float64] {
	return elementwise("And", andKernel, a, operandOf(b))
}

// Masks are often coin flips, so andKernel and orKernel avoid the branch of && and ||.
func andKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, bit(x != 0)&bit(y != 0) != 0) })
}

// Or emits NaN where either mask is NaN, 0 where both are 0, and 1 elsewhere.
func Or(a, b stage.Stream[float64]) stage.Stream[float64] {
	return elementwise("Or", orKernel, a, operandOf(b))
}

func orKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return mask(x, y, bit(x != 0)|bit(y != 0) != 0) })
}

// Not emits 1 where s is 0, NaN where it is NaN, and 0 elsewhere.
func Not(s stage.Stream[float64]) stage.Stream[float64] {
	return elementwise("Not", notKernel, s)
}

func notKernel(out, x, _, _ []float64) {
	pairwise(out, x, x, func(x, _ float64) float64 { return mask(x, x, x == 0) })
}

// IsNan emits 1 where s is NaN, and 0 elsewhere.
func IsNan(s stage.Stream[float64]) stage.Stream[float64] {
	return elementwise("IsNan", isNanKernel, s)
}

func isNanKernel(out, x, _, _ []float64) {
	pairwise(out, x, x, func(x, _ float64) float64 { return oneIf(math.IsNaN(x)) })
}

// IsFinite emits 0 where s is NaN or infinite, and 1 elsewhere.
func IsFinite(s stage.Stream[float64]) stage.Stream[float64] {
	return elementwise("IsFinite", isFiniteKernel, s)
}

func isFiniteKernel(out, x, _, _ []float64) {
	pairwise(out, x, x, func(x, _ float64) float64 { return oneIf(math.Abs(x) <= math.MaxFloat64) })
}

// Where emits b where the mask is 0, NaN where it is NaN, and a elsewhere.
func Where[A, B Operand](mask stage.Stream[float64], a A, b B) stage.Stream[float64] {
	return elementwise("Where", whereKernel, mask, operandOf(a), operandOf(b))
}

func whereKernel(out, mask, a, b []float64) {
	for i, m := range mask[:len(out)] {
		// A mask is often a coin flip, so it picks by index and not by a branch.
		choices := [2]float64{a[i], b[i]}
		out[i] = choices[bit(m == 0)&1]
		if math.IsNaN(m) {
			out[i] = math.NaN()
		}
	}
}
