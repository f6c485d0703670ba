package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// smoother is an exponential average that starts from the plain mean of its
// first samples. It gives NaN until it has them and skips NaN, so one smoother
// can feed the next.
type smoother struct {
	alpha, value float64
	seed, seen   int
}

// exponential is the smoother of [EMA].
func exponential(period int) smoother { return smoother{alpha: 2 / float64(period+1), seed: period} }

// wilder is Wilder's smoother, with α = 1/n.
func wilder(period int) smoother { return smoother{alpha: 1 / float64(period), seed: period} }

func (s *smoother) next(x float64) float64 {
	if math.IsNaN(x) || s.alpha == 1 {
		return x
	}
	if s.seen == s.seed {
		s.value += float64(s.alpha * (x - s.value))
		return s.value
	}
	s.seen++
	s.value += (x - s.value) / float64(s.seen)
	if s.seen < s.seed {
		return math.NaN()
	}
	return s.value
}

// share is the ratio of two of Wilder's averages, in percent.
type share struct {
	part, whole smoother
	percent     float64
}

func newShare(period int) share { return share{wilder(period), wilder(period), math.NaN()} }

func (s *share) next(part, whole float64) float64 {
	seeded := s.whole.seen == s.whole.seed
	p, w := s.part.next(part), s.whole.next(whole)
	// Zeros shrink both averages alike. Not dividing again keeps the ratio
	// exactly still, even after both have underflowed.
	if !seeded || part != 0 || whole != 0 {
		s.percent = percent(p, w)
	}
	return s.percent
}

// rolling is a window over the last n values of an indicator's own making. An
// undefined value keeps its place: the result is NaN until it has left.
type rolling struct {
	state        window.State[float64, float64]
	period, wait int
}

// rollingOf returns the maker of the states of a Rolling function.
func rollingOf(f func(int, ...window.Option) window.Func[float64, float64], period int) func() rolling {
	described := f(period)
	return func() rolling { return rolling{start(described), period, period - 1} }
}

func (r *rolling) next(x float64) float64 {
	if math.IsNaN(x) {
		r.wait = r.period - 1
		return x
	}
	out := r.state.Step(0, x)
	if r.wait > 0 {
		r.wait--
		return math.NaN()
	}
	return out
}

// start returns the state of a function whose parameters have been checked.
func start[In, Out any](f window.Func[In, Out]) window.State[In, Out] {
	state, _ := f.New()
	return state
}

// previous remembers a value for one step.
type previous struct{ value float64 }

func noPrevious() previous { return previous{math.NaN()} }

// swap stores x and returns the value before it, NaN at first.
func (p *previous) swap(x float64) float64 {
	x, p.value = p.value, x
	return x
}

// ratio returns x/y, and NaN if y is 0.
func ratio(x, y float64) float64 {
	if y == 0 {
		return math.NaN()
	}
	return x / y
}

func percent(x, y float64) float64 { return float64(100 * ratio(x, y)) }

func typicalPrice(b *event.Bar) float64 { return (b.High + b.Low + b.Close) / 3 }
