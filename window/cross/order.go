package cross

import (
	"slices"
	"sort"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// few is the most cells for which comparing every pair, with no branch, is faster than a sort or a search.
const few = 12

// Rank gives each cell its place in the row, from −1 for the lowest to 1 for the highest.
// Equal cells share their mean place, and a cell that is alone gets 0.
func Rank(columns []string) window.Func[event.Row, event.Row] {
	return onRows(named("Rank", columns), columns, func(cells, spare []float64) {
		n := len(cells)
		copy(spare, cells)
		if n > few { // count takes fewer in any order
			slices.Sort(spare)
		}
		for i, x := range cells {
			below, above := count(spare, x)
			cells[i] = float64(below-above) / float64(max(n-1, 1))
		}
	})
}

// TopBottom gives 1 for the n highest cells, −1 for the n lowest, and 0 for the rest.
// In a row of fewer than 2n, each side takes half, rounded down. Of equal cells, the
// earlier counts as lower, but a row whose cells are all equal gives 0.
func TopBottom(columns []string, n int) window.Func[event.Row, event.Row] {
	return onRows(named("TopBottom", columns, n).Period("count", n, 1), columns, func(cells, spare []float64) {
		sorted, size := sortInto(spare, cells), len(cells)
		n := min(n, size/2)
		if sorted[0] == sorted[size-1] {
			clear(cells)
			return
		}
		// The places of the next cells that equal the two bounds.
		low, high := sorted[n-1], sorted[size-n]
		atLow, _ := count(sorted, low)
		atHigh, _ := count(sorted, high)
		for i, x := range cells {
			bottom, top := x < low || x == low && atLow < n, x > high || x == high && atHigh >= size-n
			cells[i] = float64(oneIf(top) - oneIf(bottom))
			atLow, atHigh = atLow+oneIf(x == low), atHigh+oneIf(x == high)
		}
	})
}

// Winsorize clips each cell to two quantiles of its row, which are interpolated as in
// [window.RollingQuantile].
func Winsorize(columns []string, lower, upper float64) window.Func[event.Row, event.Row] {
	c := named("Winsorize", columns, lower, upper).Fraction("lower quantile", lower).Fraction("upper quantile", upper).
		Require(lower <= upper, "the lower quantile must be at most the upper one")
	return onRows(c, columns, func(cells, spare []float64) {
		sorted := sortInto(spare, cells)
		least, most := quantile(sorted, lower), quantile(sorted, upper)
		for i, x := range cells {
			cells[i] = min(max(x, least), most)
		}
	})
}

func quantile(sorted []float64, q float64) float64 {
	place := float64(q * float64(len(sorted)-1))
	i := int(place)
	part := place - float64(i)
	if part == 0 || sorted[i] == sorted[i+1] {
		return sorted[i]
	}
	return float64((1-part)*sorted[i]) + float64(part*sorted[i+1])
}

func sortInto(spare, cells []float64) []float64 {
	if len(cells) > few {
		copy(spare, cells)
		slices.Sort(spare)
		return spare
	}
	for i, x := range cells {
		place := 0
		for _, earlier := range cells[:i] {
			place += oneIf(earlier <= x)
		}
		for _, later := range cells[i+1:] {
			place += oneIf(later < x)
		}
		spare[place] = x
	}
	return spare
}

// count returns how many of the sorted cells are below x, and how many above.
func count(sorted []float64, x float64) (below, above int) {
	if len(sorted) <= few { // in any order
		for _, other := range sorted {
			below, above = below+oneIf(other < x), above+oneIf(other > x)
		}
		return below, above
	}
	below, _ = slices.BinarySearch(sorted, x)
	end := below + sort.Search(len(sorted)-below, func(i int) bool { return sorted[below+i] > x })
	return below, len(sorted) - end
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
