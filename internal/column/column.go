// Package column does the same arithmetic on every number of a column.
//
// Each function is a plain loop. Where the processor has AVX2, a twin in assembly
// that rounds alike takes the numbers four at a time, and the loop takes the rest.
// The columns of a call are equally long, and out may be one of the inputs.
package column

import "math"

// Subtract gives a - b.
func Subtract(a, b, out []float64) {
	for i := subtractFours(a, b[:len(a)], out[:len(a)]); i < len(a); i++ {
		out[i] = a[i] - b[i]
	}
}

// Change returns now/then - 1. It subtracts before it divides, so a small move
// keeps its digits.
func Change(now, then float64) float64 {
	if change := now - then; math.Abs(change) <= math.MaxFloat64 {
		return change / then
	}
	return now/then - 1
}

// Changes gives the [Change] of each number.
func Changes(now, then, out []float64) {
	then, out = then[:len(now)], out[:len(now)]
	for i := 0; i < len(now); {
		i += changeFours(now[i:], then[i:], out[i:])
		for end := min(i+plainRun, len(now)); i < end; i++ {
			out[i] = Change(now[i], then[i])
		}
	}
}

// plainRun is how many numbers a loop takes before it tries its twin again.
const plainRun = 8

// Percents gives 100·(part/whole), and NaN where whole is 0.
func Percents(part, whole, out []float64) {
	for i := percentFours(part, whole[:len(part)], out[:len(part)]); i < len(part); i++ {
		if whole[i] == 0 {
			out[i] = nan
		} else {
			out[i] = 100 * (part[i] / whole[i])
		}
	}
}

// Clip limits each number to the range from lower to upper. NaN stays NaN.
func Clip(in, out []float64, lower, upper float64) {
	for i := clipFours(in, out[:len(in)], lower, upper); i < len(in); i++ {
		switch x := in[i]; {
		case x < lower:
			out[i] = lower
		case x > upper:
			out[i] = upper
		default:
			out[i] = x
		}
	}
}

// Fill replaces each NaN.
func Fill(in, out []float64, with float64) {
	for i := fillFours(in, out[:len(in)], with); i < len(in); i++ {
		out[i] = in[i]
		if math.IsNaN(in[i]) {
			out[i] = with
		}
	}
}

var nan = math.NaN()
