package slide

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// State is one sliding window. It is a window.State.
type State[In, Out any] interface {
	Step(at event.Index, v In) Out
	Run(at []event.Index, in []In, out []Out)
}

// Shape says which samples a window holds, and when it starts to answer.
type Shape struct {
	// Count is the number of samples, or 0 for a window over a span.
	Count int
	// Span is the length of the window (t-Span, t].
	Span uint64
	// Min is the fewest samples that give a result.
	Min int
	// Pad fills a count window with zeros until it is full.
	Pad bool
	// Wait withholds results until a whole span has passed.
	Wait bool
}

// padding returns the number of zeros that precede n samples.
func (s *Shape) padding(n int) int {
	if s.Pad {
		return s.Count - n
	}
	return 0
}

// expire returns the first position in index, from i on, that is within the span
// ending at now. It tests four at a time, because how many leave at once cannot
// be predicted.
func (s *Shape) expire(index []event.Index, i int, now event.Index) int {
	gone := func(then event.Index) int { return bit(offset.Between(then, now) >= s.Span) }
	for i+4 <= len(index) {
		four := (*[4]event.Index)(index[i:])
		n := gone(four[0]) + gone(four[1]) + gone(four[2]) + gone(four[3])
		if i += n; n < 4 {
			return i
		}
	}
	for i < len(index) && gone(index[i]) == 1 {
		i++
	}
	return i
}

// answers reports whether a window of n samples gives a result. slid says
// whether any sample has left it yet.
func (s *Shape) answers(n int, slid bool) bool { return n >= s.Min && (slid || !s.Wait) }

// fits reports whether a window can hold that many samples with that many indexes.
func (s *Shape) fits(samples, indexes int) bool {
	if s.Count == 0 {
		return indexes == samples
	}
	return samples <= s.Count && indexes == 0
}

// extend lengthens s by one. Its capacity doubles, but never passes limit.
func extend[T any](s []T, limit int) []T {
	const least = 32
	if len(s) == cap(s) {
		s = append(make([]T, 0, min(max(2*len(s), least), limit)), s...)
	}
	return s[:len(s)+1]
}

// drop removes the first n elements of s, and gives back the memory of a burst
// that has passed.
func drop[T any](s []T, n int) []T {
	const worthFreeing = 4096
	if cap(s) > worthFreeing && cap(s)/16 > len(s) {
		return append(make([]T, 0, 2*len(s)), s[n:]...)
	}
	return s[:copy(s, s[n:])]
}

func isNaN(v float64) bool { return v != v }

// lanes is how many numbers a vector holds.
const lanes = 4

var nan = math.NaN()

// stepEach is the Run of a state that has no faster way.
func stepEach[In, Out any](w State[In, Out], at []event.Index, in []In, out []Out) {
	var index event.Index
	for i, v := range in {
		if at != nil {
			index = at[i]
		}
		out[i] = w.Step(index, v)
	}
}
