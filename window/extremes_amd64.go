//go:build !purego

package window

// extremes gives the same bits as extremesPortable.
func extremes(values []float64) (low, high float64) {
	if len(values) >= 8 {
		if low, high = extremesSSE2(values); low != 0 && high != 0 {
			return low, high
		}
	}
	return extremesPortable(values)
}

// extremesSSE2 needs at least 8 values, and does not tell −0 from 0.
//
//go:noescape
func extremesSSE2(values []float64) (low, high float64)
