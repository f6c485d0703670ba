package operators

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// RankAcross emits, for each key of each section of [Across], its rank there: from
// 1 for the lowest value to n for the highest. Equal values share the mean of their
// ranks. A NaN gives NaN, and is not counted.
func RankAcross[K comparable](s stage.Stream[event.Keyed[K, float64]], opts ...Option) stage.Stream[event.Keyed[K, float64]] {
	o := configure(forAcross, opts)
	var order []placed
	return across(s, o.name("RankAcross"), o, func(at event.Index, section []event.Keyed[K, float64], out *stage.Output[event.Keyed[K, float64]]) {
		order = numbersOf(order[:0], section)
		slices.SortFunc(order, func(a, b placed) int { return cmp.Compare(a.value, b.value) })
		for from, to := 0, 0; from < len(order); from = to {
			for to < len(order) && order[to].value == order[from].value {
				to++
			}
			for _, tied := range order[from:to] {
				section[tied.place].Value = float64(from+1+to) / 2
			}
		}
		for _, ranked := range section {
			out.Emit(at, ranked)
		}
	})
}

// ZscoreAcross emits, for each key of each section of [Across], how many sample
// standard deviations it lies above the mean. That is NaN if all values are equal,
// as one alone is. A NaN gives NaN, and is not counted.
func ZscoreAcross[K comparable](s stage.Stream[event.Keyed[K, float64]], opts ...Option) stage.Stream[event.Keyed[K, float64]] {
	o := configure(forAcross, opts)
	mean, std := newSummary[K](window.ExpandingMean()), newSummary[K](window.ExpandingStd())
	return across(s, o.name("ZscoreAcross"), o, func(at event.Index, section []event.Keyed[K, float64], out *stage.Output[event.Keyed[K, float64]]) {
		// The mean is rounded at the level of the values, which may be far above
		// their spread. The second round takes out what that leaves.
		for range 2 {
			centre := mean.of(section)
			for i := range section {
				section[i].Value -= centre
			}
		}
		spread := std.of(section)
		for _, v := range section {
			out.Emit(at, event.Keyed[K, float64]{Key: v.Key, Value: v.Value / spread})
		}
	})
}

// MeanAcross emits the mean of each section of [Across]. A NaN is not counted.
func MeanAcross[K comparable](s stage.Stream[event.Keyed[K, float64]], opts ...Option) stage.Stream[float64] {
	o := configure(forAcross, opts)
	mean := newSummary[K](window.ExpandingMean())
	return across(s, o.name("MeanAcross"), o, func(at event.Index, section []event.Keyed[K, float64], out *stage.Output[float64]) {
		out.Emit(at, mean.of(section))
	})
}

// TopAcross emits the n highest of each section of [Across], from the highest
// down. Equal values keep the section's order, unless it is given [Ties]. A NaN is
// left out. For the lowest, negate the values.
func TopAcross[K comparable](s stage.Stream[event.Keyed[K, float64]], n int, opts ...Option) stage.Stream[[]event.Keyed[K, float64]] {
	o := configure(forAcross|forTies, opts)
	ties, suits := o.ties.(func(a, b K) int)
	o.refuse(errIf(o.ties != nil && !suits, fmt.Errorf("the function of Ties is a %T, but the keys are of type %v", o.ties, reflect.TypeFor[K]())))
	o.refuse(errIf(n < 1, errors.New("the number of keys to give must be at least 1")))
	var order []placed
	return across(s, o.name("TopAcross", strconv.Itoa(n)), o, func(at event.Index, section []event.Keyed[K, float64], out *stage.Output[[]event.Keyed[K, float64]]) {
		order = lowest(numbersOf(order[:0], section), n, func(a, b placed) int {
			order := cmp.Compare(b.value, a.value)
			if order == 0 && ties != nil {
				order = ties(section[a.place].Key, section[b.place].Key)
			}
			return cmp.Or(order, a.place-b.place)
		})
		top := make([]event.Keyed[K, float64], len(order))
		for i := range top {
			top[i] = section[order[i].place]
		}
		out.Emit(at, top)
	})
}

// lowest returns the n lowest of s, sorted, in the memory of s. It sorts at most twice that
// many at a time, and passes over the rest with one comparison each.
func lowest(s []placed, n int, compare func(a, b placed) int) []placed {
	kept, trimmed := s[:0], false
	for _, p := range s {
		if trimmed && compare(p, kept[n-1]) > 0 {
			continue
		}
		kept = append(kept, p)
		if len(kept)/2 >= n {
			slices.SortFunc(kept, compare)
			kept, trimmed = kept[:n], true
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:min(n, len(kept))]
}

// Ties makes [TopAcross] sort keys with equal values by a function, such as [strings.Compare].
func Ties[K comparable](compare func(a, b K) int) Option {
	o := flag("Ties", forTies, func(o *options) { o.ties = compare })
	o.err = errIf(compare == nil, errNilFunc)
	return o
}

// placed is a value with its place in a section.
type placed struct {
	value float64
	place int
}

// numbersOf appends the values of a section that are not NaN.
func numbersOf[K comparable](numbers []placed, section []event.Keyed[K, float64]) []placed {
	for i, v := range section {
		if !math.IsNaN(v.Value) {
			numbers = append(numbers, placed{v.Value, i})
		}
	}
	return numbers
}

// summary reduces sections with a function that counts samples.
type summary[K comparable] struct {
	reducer window.Reducer[float64, float64]
	values  []float64
}

func newSummary[K comparable](f window.Func[float64, float64]) *summary[K] {
	reducer, _ := f.NewReducer() // the callers' functions have no parameter to be wrong
	return &summary[K]{reducer: reducer}
}

func (s *summary[K]) of(section []event.Keyed[K, float64]) float64 {
	s.values = resized(s.values, len(section))
	for i, v := range section {
		s.values[i] = v.Value
	}
	s.reducer.Reset()
	s.reducer.Add(nil, s.values)
	return s.reducer.Result()
}
