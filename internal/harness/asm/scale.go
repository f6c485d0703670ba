package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These are the twins of package scale. zero is a vector of zeros.

func least() Mem { return constant("least", 0x1p-1000) }
func most() Mem  { return constant("most", math.MaxFloat64) }

// isSound is scale.Sound.
func isSound(x vector) vector { return and(where(x, atLeast, least()), where(x, atMost, most())) }

func isFinite(x vector) vector { return where(abs(x), atMost, most()) }

// orNaN gives x in the lanes of the mask, and NaN in the others.
func orNaN(mask, x vector) vector { return choose(mask, x, load(nan())) }

// square is scale.Square. A comparison that holds sets every bit, and shifting that
// leaves the least number above 0.
func square(x, zero vector) vector {
	floor := where(x, unequal, zero)
	VPSRLQ(U8(63), floor, floor)
	return higher(floor, mul(x, x))
}

// soundMean is scale.Mean.
func soundMean(mean, squares, zero vector) vector {
	largeEnough := or(where(squares, equal, zero), where(mean, atLeast, least()))
	return orNaN(except(largeEnough, where(mean, greater, most())), mean)
}

// soundRatio is scale.Ratio.
func soundRatio(x, spread vector) vector {
	ratio := div(x, spread)
	return orNaN(and(isSound(spread), isFinite(ratio)), ratio)
}
