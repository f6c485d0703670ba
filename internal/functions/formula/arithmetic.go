package formula

import "math"

var notANumber = math.NaN()

// Ratio returns x/y, and NaN if y is 0.
func Ratio(x, y float64) float64 {
	if y == 0 {
		return notANumber
	}
	return x / y
}

// Percent returns 100·x/y, and NaN if y is 0.
func Percent(x, y float64) float64 { return float64(100 * Ratio(x, y)) }

// Choose returns a if first, and otherwise b. The compiler chooses between
// integers without a branch, but not between floats, and a branch that depends
// on which way a price went cannot be predicted.
func Choose(first bool, a, b float64) float64 {
	chosen, other := math.Float64bits(b), math.Float64bits(a)
	if first {
		chosen = other
	}
	return math.Float64frombits(chosen)
}

// Gain returns x, or 0 if x is below 0, without a branch.
func Gain(x float64) float64 { return Choose(x <= 0, 0, x) }
