package window

import (
	"math/bits"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/refusal"
)

// IntSum is the exact sum of the integers so far, as of cents. A float64 has every integer only up to 2⁵³.
// A result that an int64 cannot hold fails the run. Within a bar, the sum may leave that range and come back.
func IntSum[T integer]() Func[T, int64] {
	return Func[T, int64]{def: Definition[T, int64]{
		Name:    "IntSum()",
		Missing: neverMissing[T],
		New:     func() Stepper[T, int64] { return new(intTally[T]) },
		Reducer: func() Reducer[T, int64] { return new(intTally[T]) },
	}}
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// intTally holds a sum in 128 bits.
type intTally[T integer] struct {
	opaque.State `checkpoint:"-"`
	high         int64  `checkpoint:"high"`
	low          uint64 `checkpoint:"low"`
}

func (s *intTally[T]) add(high int64, low uint64) {
	sum, carry := bits.Add64(s.low, low, 0)
	s.high, s.low = s.high+high+int64(carry), sum
}

func (s *intTally[T]) addSample(v T) {
	var high int64
	if v < 0 {
		high = -1
	}
	s.add(high, uint64(v))
}

func (s *intTally[T]) Step(_ event.Index, v T) int64 {
	s.addSample(v)
	return s.Result()
}

func (s *intTally[T]) Run(_ []event.Index, in []T, out []int64) {
	for i, v := range in {
		out[i] = s.Step(0, v)
	}
}

func (s *intTally[T]) Add(_ []event.Index, in []T) {
	for _, v := range in {
		s.addSample(v)
	}
}

func (s *intTally[T]) Result() int64 {
	if s.high != int64(s.low)>>63 {
		refusal.Raise("IntSum(): the sum, about %.4g, does not fit in an int64", float64(float64(s.high)*0x1p64)+float64(s.low))
	}
	return int64(s.low)
}

func (s *intTally[T]) Reset() { s.high, s.low = 0, 0 }

func (s *intTally[T]) Merge(later Merger[T, int64]) bool {
	other, ok := later.(*intTally[T])
	if ok {
		s.add(other.high, other.low)
	}
	return ok
}
