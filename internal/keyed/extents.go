package keyed

import (
	"cmp"
	"slices"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// extents lists the memory that the saved states refer to, by address. Go does not move it.
type extents []extent

type extent struct {
	start, end uintptr
	record     recordID
}

// with adds those of a segment, out of order.
func (all extents) with(more []codec.Extent, first recordID) extents {
	for _, x := range more {
		all = append(all, extent{x.Start, x.End, first + recordID(x.Record)})
	}
	return all
}

// merge adds some that are out of order.
func (all extents) merge(more extents) extents {
	slices.SortFunc(more, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	if len(all) == 0 {
		return more
	}
	i, j := len(all)-1, len(more)-1
	all = append(all, more...)
	for j >= 0 {
		if i >= 0 && all[i].start > more[j].start {
			all[i+j+1] = all[i]
			i--
		} else {
			all[i+j+1] = more[j]
			j--
		}
	}
	return all
}

// overlap reports whether two records refer to the same memory.
func (all extents) overlap() bool {
	var furthest extent
	for _, x := range all {
		if x.start < furthest.end && x.record != furthest.record {
			return true
		}
		if x.end > furthest.end {
			furthest = x
		}
	}
	return false
}
