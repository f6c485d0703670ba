package window

// Merger is a [Reducer] that can take in the samples of another at once. With
// one, the cost of sliding bars and window joins does not depend on how far their
// windows overlap. Sums, moments, extrema, counts, candles, [First] and [Last]
// have one, as has an [Of] or a [Table] of such functions.
type Merger[In, Out any] interface {
	Reducer[In, Out]
	// Merge adds the samples that later holds, as if they followed its own, and
	// leaves later as it is. Both come from one function, and either may be empty.
	// It returns false if the reducers of that function cannot be merged after all.
	Merge(later Merger[In, Out]) bool
}

// Each Merge below asserts its own exact type. A reducer that embeds one of these
// inherits the method, and must not be taken to merge the fields that it adds.

func (w wideSum) plusSum(other wideSum) wideSum {
	w = w.plus(other.sum)
	w.lost += other.lost
	return w
}

func (s *sumTally) Merge(later Merger[float64, float64]) bool {
	other, ok := later.(*sumTally)
	if ok {
		s.total = s.total.plusSum(other.total)
	}
	return ok
}

func (s *meanTally) Merge(later Merger[float64, float64]) bool {
	other, ok := later.(*meanTally)
	if ok {
		s.total = s.total.plusSum(other.total)
		s.n += other.n
	}
	return ok
}

func (s *countTally[T]) Merge(later Merger[T, float64]) bool {
	other, ok := later.(*countTally[T])
	if ok {
		s.n += other.n
	}
	return ok
}

func (s *pickTally[T]) Merge(later Merger[T, T]) bool {
	other, ok := later.(*pickTally[T])
	if !ok {
		return false
	}
	if !s.found || other.found && !s.rule.first {
		s.kept, s.found = other.kept, other.found
	}
	return true
}
