// Package offset does arithmetic on indexes without overflowing, and checks that a
// span suits the kind of index that it is measured on.
package offset

import (
	"math"
	"sort"

	"github.com/braid/braid/event"
)

// Add returns i+n. If that overflows, it returns the nearest index and false.
func Add(i event.Index, n int64) (event.Index, bool) {
	sum := i + event.Index(n)
	switch {
	case n > 0 && sum < i:
		return math.MaxInt64, false
	case n < 0 && sum > i:
		return math.MinInt64, false
	}
	return sum, true
}

// Clamp returns i+n, or the nearest index if that overflows.
func Clamp(i event.Index, n int64) event.Index {
	sum, _ := Add(i, n)
	return sum
}

// Between returns to-from, which must not be negative. It may exceed int64.
func Between(from, to event.Index) uint64 { return uint64(to) - uint64(from) }

// Below returns how many of the sorted indexes are less than limit.
func Below(sorted []event.Index, limit event.Index) int {
	if limit == math.MinInt64 {
		return 0
	}
	return Through(sorted, limit-1)
}

// Through returns how many of the sorted indexes are at most limit.
func Through(sorted []event.Index, limit event.Index) int {
	if n := len(sorted); n == 0 || sorted[n-1] <= limit {
		return n
	}
	// The answer is usually near the front. Striding there by cache lines lets the
	// loads overlap, where each probe of a binary search would wait for the last.
	const stride, near = 8, 512
	n := 0
	for n+stride < len(sorted) && sorted[n+stride-1] <= limit {
		if n += stride; n == near {
			return sort.Search(len(sorted), func(i int) bool { return sorted[i] > limit })
		}
	}
	for _, at := range sorted[n:min(n+stride, len(sorted))] {
		if at <= limit {
			n++
		}
	}
	return n
}
