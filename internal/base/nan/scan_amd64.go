//go:build !purego

package nan

// Any reports whether one of the values is NaN.
func Any(values []float64) bool {
	if len(values) < 8 {
		return anyPortable(values)
	}
	return anySSE2(values)
}

// anySSE2 needs at least 8 values.
//
//go:noescape
func anySSE2(values []float64) bool
