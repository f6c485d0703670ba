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
	return float64(bit(holds))
}

// GreaterThan emits 1 where a > b, NaN where either is NaN, and 0 elsewhere.
func GreaterThan[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("GreaterThan", a, b, func(x, y float64) float64 { return mask(x, y, x > y) })
}

// LessThan emits 1 where a < b, NaN where either is NaN, and 0 elsewhere.
func LessThan[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("LessThan", a, b, func(x, y float64) float64 { return mask(x, y, x < y) })
}

// GreaterEqual emits 1 where a >= b, NaN where either is NaN, and 0 elsewhere.
func GreaterEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("GreaterEqual", a, b, func(x, y float64) float64 { return mask(x, y, x >= y) })
}

// LessEqual emits 1 where a <= b, NaN where either is NaN, and 0 elsewhere.
func LessEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("LessEqual", a, b, func(x, y float64) float64 { return mask(x, y, x <= y) })
}

// Equal emits 1 where a equals b, NaN where either is NaN, and 0 elsewhere.
func Equal[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("Equal", a, b, func(x, y float64) float64 { return mask(x, y, x == y) })
}

// NotEqual emits 1 where a differs from b, NaN where either is NaN, and 0 elsewhere.
func NotEqual[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("NotEqual", a, b, func(x, y float64) float64 { return mask(x, y, x != y) })
}

// And emits NaN where either mask is NaN, 1 where neither is 0, and 0 elsewhere.
func And(a, b stage.Stream[float64]) stage.Stream[float64] {
	return binary("And", a, b, func(x, y float64) float64 { return mask(x, y, x != 0 && y != 0) })
}

// Or emits NaN where either mask is NaN, 0 where both are 0, and 1 elsewhere.
func Or(a, b stage.Stream[float64]) stage.Stream[float64] {
	return binary("Or", a, b, func(x, y float64) float64 { return mask(x, y, x != 0 || y != 0) })
}

// Not emits 1 where s is 0, NaN where it is NaN, and 0 elsewhere.
func Not(s stage.Stream[float64]) stage.Stream[float64] {
	return mapped(s, stage.Spec{Name: "Not"}, func(x float64) float64 { return mask(x, x, x == 0) })
}

// IsNan emits 1 where s is NaN, and 0 elsewhere.
func IsNan(s stage.Stream[float64]) stage.Stream[float64] {
	return mapped(s, stage.Spec{Name: "IsNan"}, func(x float64) float64 { return float64(bit(math.IsNaN(x))) })
}

// IsFinite emits 0 where s is NaN or infinite, and 1 elsewhere.
func IsFinite(s stage.Stream[float64]) stage.Stream[float64] {
	return mapped(s, stage.Spec{Name: "IsFinite"}, func(x float64) float64 { return float64(bit(math.Abs(x) <= math.MaxFloat64)) })
}

// Where emits b where the mask is 0, NaN where it is NaN, and a elsewhere.
func Where[A, B Operand](mask stage.Stream[float64], a A, b B) stage.Stream[float64] {
	return elementwise("Where", mask, []operand{operandOf(a), operandOf(b)}, func(out []float64, in [3][]float64) {
		for i, m := range in[0][:len(out)] {
			if out[i] = math.NaN(); !math.IsNaN(m) {
				out[i] = in[1+bit(m == 0)][i]
			}
		}
	})
}
