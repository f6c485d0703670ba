//go:build !amd64 || purego

package window

func extremes(values []float64) (low, high float64) { return extremesPortable(values) }
