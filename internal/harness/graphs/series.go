package graphs

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

type (
	sample = event.Event[float64]
	stream = stage.Stream[float64]
)

// never is the watermark of a stream that has promised nothing.
const never event.Index = math.MinInt64

// series is the model of a whole stream. Its values are small whole numbers and
// NaN, so every sum is exact.
type series struct {
	events     []sample
	mark       event.Index // the last watermark
	positional bool
	bars       bool
}

func (s *series) add(at event.Index, v float64) {
	s.events = append(s.events, sample{Index: at, Value: v})
}

// emptied returns a series like s with no events.
func (s series) emptied() series {
	s.events = nil
	return s
}

// numbered gives the events of a positional series their row numbers.
func (s series) numbered() series {
	if s.positional {
		for i := range s.events {
			s.events[i].Index = event.Index(i)
		}
		s.mark = event.Index(len(s.events))
	}
	return s
}

// joined returns an empty series for a join that reads all inputs to their end.
func joined(in []series) series {
	out := in[0].emptied()
	for _, s := range in {
		out.mark, out.bars = max(out.mark, s.mark), out.bars && s.bars
	}
	return out
}

// extended returns s followed by n random events at or after an index: dense,
// sparse, and in long runs of one index.
func (s series) extended(r *rand.Rand, from event.Index, n int) series {
	s.events = append([]sample(nil), s.events...)
	step, run := 1+r.IntN(8), 0
	for range n {
		switch {
		case run > 0:
			run--
		case r.IntN(200) == 0:
			run = r.IntN(n)
		case r.IntN(100) == 0:
			from += event.Index(r.IntN(300))
		default:
			from += event.Index(r.IntN(step + 1))
		}
		s.add(from, randomValue(r))
		s.mark = from
	}
	return s.numbered()
}

func randomValue(r *rand.Rand) float64 {
	if r.IntN(20) == 0 {
		return math.NaN()
	}
	return float64(r.IntN(10))
}

// mix folds values into one that depends on each and on their order.
func mix(values ...float64) float64 {
	sum := 0
	for _, v := range values {
		if sum *= 3; math.IsNaN(v) {
			v = 53
		}
		sum = (sum + int(v)) % 101
	}
	return float64(sum)
}

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// checkPrefix reports where got stops being the beginning of want.
func checkPrefix(got, want []sample) error {
	for i, e := range got {
		if i == len(want) {
			return fmt.Errorf("row %d is %v, after the end", i, e)
		}
		if e.Index != want[i].Index || !same(e.Value, want[i].Value) {
			return fmt.Errorf("row %d is %v, not %v", i, e, want[i])
		}
	}
	return nil
}

func checkEqual(got, want []sample) error {
	if err := checkPrefix(got, want); err != nil || len(got) == len(want) {
		return err
	}
	return fmt.Errorf("it ends after %d rows of %d, before %v", len(got), len(want), want[len(got)])
}
