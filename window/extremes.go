package window

import "math"

// extremesPortable returns the lowest and the highest of the values that are
// not NaN, of which values[0] must be one. It puts −0 below 0.
func extremesPortable(values []float64) (float64, float64) {
	lo, hi := values[0], values[0]
	// Integers that sort like the floats compare without a branch to mispredict.
	flip := func(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }
	key := func(x float64) int64 { return flip(int64(math.Float64bits(x))) }
	lo0, hi0 := key(lo), key(hi)
	lo1, hi1 := lo0, hi0
	for i := 1; i < len(values); i += 2 {
		a, b := key(values[i-1]), key(values[i])
		lo0, hi0, lo1, hi1 = min(lo0, a), max(hi0, a), min(lo1, b), max(hi1, b)
	}
	if len(values)%2 == 1 {
		a := key(values[len(values)-1])
		lo0, hi0 = min(lo0, a), max(hi0, a)
	}
	low := math.Float64frombits(uint64(flip(min(lo0, lo1))))
	high := math.Float64frombits(uint64(flip(max(hi0, hi1))))
	if !math.IsNaN(low) && !math.IsNaN(high) { // a NaN sorts beyond an infinity
		return low, high
	}
	for _, x := range values {
		if !math.IsNaN(x) {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return lo, hi
}
