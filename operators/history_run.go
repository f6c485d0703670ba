package operators

// sharedRun returns the length of the longest run that ends a and begins b, which
// are equally long.
func sharedRun[T any](a, b []T, same func(a, b T) bool) int {
	search, matched := newRunSearch(b, same), 0
	for _, v := range a {
		matched = search.extend(matched, v)
	}
	return matched
}

// holdsRun reports whether run occurs anywhere in values.
func holdsRun[T any](values, run []T, same func(a, b T) bool) bool {
	search, matched := newRunSearch(run, same), 0
	for i := 0; i < len(values) && matched < len(run); i++ {
		matched = search.extend(matched, values[i])
	}
	return matched == len(run)
}

// runSearch looks for a run of values in linear time, by the method of Knuth,
// Morris and Pratt.
type runSearch[T any] struct {
	run  []T
	same func(a, b T) bool
	// shorter[n] is the length of the longest other run that both begins and ends
	// run[:n], which is what still matches when the value after those does not.
	shorter []int
}

func newRunSearch[T any](run []T, same func(a, b T) bool) *runSearch[T] {
	s := &runSearch[T]{run: run, same: same, shorter: make([]int, len(run)+1)}
	for i := 1; i < len(run); i++ {
		s.shorter[i+1] = s.extend(s.shorter[i], run[i])
	}
	return s
}

// extend returns how much of the run matches after v, given how much did before.
func (s *runSearch[T]) extend(matched int, v T) int {
	for !s.same(v, s.run[matched]) {
		if matched == 0 {
			return 0
		}
		matched = s.shorter[matched]
	}
	return matched + 1
}
