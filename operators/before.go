package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// countBefore sets seen[i] to the number of right indexes below left[i] or, if
// orEqual, at or below it. Both lists are sorted.
//
// Which list moves on next is a coin flip, so the walk counts and does not branch.
// Each of its steps then waits for the loads of the one before, so it walks the
// two halves of left at once, which the processor overlaps.
func countBefore(seen []int32, left, right []event.Index, orEqual bool) {
	if len(left) == 0 {
		return
	}
	count, ties := offset.Below, 0
	if orEqual {
		count, ties = offset.Through, 1
	}
	seen = seen[:len(left)]
	half := len(left) / 2
	i, j := 0, 0                           // in the first half
	k, l := half, count(right, left[half]) // in the second
	// The first walk cannot overtake the second, so it needs no bound on j.
	for i < half && k < len(left) && l < len(right) {
		seen[i], seen[k] = int32(j), int32(l)
		first := bit(right[j] < left[i]) | bit(right[j] == left[i])&ties
		second := bit(right[l] < left[k]) | bit(right[l] == left[k])&ties
		i, j = i+1-first, j+first
		k, l = k+1-second, l+second
	}
	finishCount(seen[i:half], left[i:half], right, j, ties)
	finishCount(seen[k:], left[k:], right, l, ties)
}

// finishCount is one walk of countBefore, from right[j].
func finishCount(seen []int32, left, right []event.Index, j, ties int) {
	i := 0
	for i < len(left) && j < len(right) {
		seen[i] = int32(j)
		before := bit(right[j] < left[i]) | bit(right[j] == left[i])&ties
		i, j = i+1-before, j+before
	}
	for ; i < len(left); i++ {
		seen[i] = int32(j)
	}
}
