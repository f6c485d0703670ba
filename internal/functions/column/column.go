// Package column does the same arithmetic on every number of a column.
//
// Each function is a plain loop. Where the processor has AVX2, a twin in assembly
// that rounds alike takes the numbers four at a time, and the loop takes the rest.
// The columns of a call are at least as long as the first, and out may be one of the inputs.
package column

import "math"

// Subtract gives a - b.
func Subtract(a, b, out []float64) {
	for i := subtractFours(a, b[:len(a)], out[:len(a)]); i < len(a); i++ {
		out[i] = a[i] - b[i]
	}
}

// Distances gives |a - b|.
func Distances(a, b, out []float64) {
	for i := distanceFours(a, b[:len(a)], out[:len(a)]); i < len(a); i++ {
		out[i] = math.Abs(a[i] - b[i])
	}
}

// Roots replaces each number with its square root.
func Roots(x []float64) {
	for i := rootFours(x); i < len(x); i++ {
		x[i] = math.Sqrt(x[i])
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

// LogChange returns ln(now/then).
func LogChange(now, then float64) float64 {
	switch r := Change(now, then); {
	case math.Abs(r) <= smallChange:
		// Most returns are this small. Eleven terms of the series leave an error far
		// below the last digit, and take a fifth of the time of Log1p.
		rr := float64(r * r)
		r4 := float64(rr * rr)
		pair := func(k int) float64 { return float64(r*logSeries[k+1]) + logSeries[k] }
		low, middle, high := pair(0)+float64(rr*pair(2)), pair(4)+float64(rr*pair(6)), pair(8)
		return r + float64(rr*(low+float64(r4*(middle+float64(r4*high)))))
	case math.Abs(r) < 0.5:
		return math.Log1p(r)
	}
	return math.Log(now / then)
}

// LogChanges gives the [LogChange] of each number.
func LogChanges(now, then, out []float64) {
	then, out = then[:len(now)], out[:len(now)]
	for i := 0; i < len(now); {
		i += logChangeFours(now[i:], then[i:], out[i:])
		for end := min(i+plainRun, len(now)); i < end; i++ {
			out[i] = LogChange(now[i], then[i])
		}
	}
}

// logSeries holds the coefficients of r² to r¹¹ in ln(1 + r), for r up to smallChange.
var (
	logSeries   = [...]float64{-1.0 / 2, 1.0 / 3, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8, 1.0 / 9, -1.0 / 10, 1.0 / 11}
	smallChange = 1.0 / 32
)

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
