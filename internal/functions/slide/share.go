package slide

import "math"

// shareOf returns share·n, for a share from 0 to 1. A share such as 0.29 or 1 − 0.9
// has been rounded, so a product that misses a whole number by no more than that is
// the whole number: 0.29 of 100 is 29, not 28.999999999999996.
func shareOf(share float64, n int) float64 {
	product := float64(share * float64(n))
	whole := math.RoundToEven(product)
	if math.Abs(product-whole) <= 0x1p-52*float64(n) {
		return whole
	}
	return product
}
