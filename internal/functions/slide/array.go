package slide

import "math"

// These functions work on one node's keys, which ascend.

// search returns how many keys are less than v. It adds the outcomes of its
// comparisons, because a branch on them cannot be predicted.
func search(keys []float64, v float64) int {
	first, n := 0, len(keys)
	for n > 4 {
		quarter := n / 4
		k := keys[first:]
		first += quarter * (bit(k[quarter-1] < v) + bit(k[2*quarter-1] < v) + bit(k[3*quarter-1] < v))
		n -= 3 * quarter
	}
	for _, k := range keys[first:][:n] {
		first += bit(k < v)
	}
	return first
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// replace takes one old out of keys and puts v in its own place.
func replace(keys []float64, old, v float64) {
	if vector && len(keys) >= 5 {
		replaceAVX2(keys, old, v)
		return
	}
	from, to := search(keys, old), search(keys, v)
	if to > from {
		to--
		copy(keys[from:to], keys[from+1:])
	} else {
		copy(keys[to+1:], keys[to:from])
	}
	keys[to] = v
}

func insert(keys []float64, v float64) []float64 {
	keys = append(keys, math.Inf(1))
	replace(keys, math.Inf(1), v)
	return keys
}

func remove(keys []float64, v float64) []float64 {
	replace(keys, v, math.Inf(1))
	return keys[:len(keys)-1]
}
