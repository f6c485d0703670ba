// Package scale guards statistics that are built on powers of the samples. A
// square leaves the range of a float64 long before its sample does, and what is
// computed from it is then a wrong number that looks right. These make it NaN.
package scale

import "math"

// Least is the smallest sum of powers that is trusted. It lies far enough above
// the subnormal numbers that the terms which fell among them do not matter.
const Least = 0x1p-1000

var nan = math.NaN()

// Sound reports whether a sum of even powers has neither underflowed nor
// overflowed. 0 is not sound.
func Sound(sum float64) bool {
	// One comparison of bits, in which a negative number and NaN lie above infinity.
	const least, infinity = (1023 - 1000) << 52, 2047 << 52
	return math.Float64bits(sum)-least < infinity-least
}

// Finite returns x, or NaN if it has overflowed.
func Finite(x float64) float64 {
	if math.Float64bits(x)<<1 < 2047<<53 {
		return x
	}
	return nan
}

// Ratio returns x/spread. It is NaN unless spread is [Sound] and the result finite.
func Ratio(x, spread float64) float64 {
	if Sound(spread) {
		return Finite(x / spread)
	}
	return nan
}

// Square returns x², which is 0 only if x is. So a sum of such squares tells a
// constant window from one whose squares have all underflowed.
func Square(x float64) float64 {
	// One comparison of bits finds 0 < |x| <= 2⁻⁵³⁷. Two would branch on x being
	// 0, which cannot be predicted in a price that often stands still.
	const tiny = (1023 - 537) << 53
	if math.Float64bits(x)<<1-1 < tiny {
		return math.SmallestNonzeroFloat64
	}
	return float64(x * x)
}

// Mean returns mean, which is made from a sum of [Square]s, if that sum is 0 or
// mean is [Sound], and otherwise NaN.
func Mean(mean, squares float64) float64 {
	if Sound(mean) || squares == 0 {
		return mean
	}
	return nan
}
