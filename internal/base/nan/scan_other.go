//go:build !amd64 || purego

package nan

// Any reports whether one of the values is NaN.
func Any(values []float64) bool { return anyPortable(values) }
