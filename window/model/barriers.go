package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Outcome is what became of an entry.
type Outcome struct {
	// Label is 1 if the price met the upper barrier first, −1 if the lower, and else 0.
	Label float64
	// Return is the exit over the entry, less 1.
	Return float64
	// Held counts the samples from the entry to the exit.
	Held float64
}

// Barriers labels the price of horizon samples ago by what followed: the triple-barrier
// method. The barriers are the fractions up above that price and down below it, and an
// infinite one is never met. The exit is the first price at or beyond a barrier, or else
// the newest. To pair a label with what was known at its entry, use [window.Lag].
//
// A price that is not positive and finite gives NaN, and is left out. A sample costs O(horizon).
func Barriers(horizon int, up, down float64) window.Func[float64, Outcome] {
	return define.Func(barriersCall("Barriers", horizon, up, down), horizon, nil, func() formula.Formula[float64, Outcome] {
		return &barriers{path: path[float64]{horizon: horizon}, up: up, down: down}
	})
}

// BarriersOnBars is [Barriers] with the entry at a close. A bar that opens beyond a
// barrier exits at its open, and one that reaches it later exits at the barrier. The
// outcome is NaN if one bar reaches both, since their order is not known.
func BarriersOnBars(horizon int, up, down float64) window.Func[event.Bar, Outcome] {
	return define.Func(barriersCall("BarriersOnBars", horizon, up, down), horizon, define.OHLC.Missing, func() formula.Formula[event.Bar, Outcome] {
		return &barBarriers{path: path[event.Bar]{horizon: horizon}, up: up, down: down}
	})
}

func barriersCall(name string, horizon int, up, down float64) define.Call {
	return define.Named(name, horizon, up, down).Period("horizon", horizon, 1).Require(up > 0 && down > 0, "the barriers must be above 0")
}

func isNoPrice(x float64) bool { return !(x > 0 && x <= math.MaxFloat64) }

func isNoBar(b event.Bar) bool {
	return isNoPrice(b.Open) || isNoPrice(b.High) || isNoPrice(b.Low) || isNoPrice(b.Close)
}

var noOutcome = Outcome{math.NaN(), math.NaN(), math.NaN()}

// path keeps the latest samples in one piece.
type path[T any] struct {
	horizon int `checkpoint:"-"`
	samples []T `checkpoint:"samples"`
}

// push returns an entry and the horizon samples after it, or nil if there are too few.
func (p *path[T]) push(v T) []T {
	if len(p.samples) > 2*p.horizon {
		p.samples = append(p.samples[:0], p.samples[len(p.samples)-p.horizon:]...)
	}
	if p.samples = append(p.samples, v); len(p.samples) <= p.horizon {
		return nil
	}
	return p.samples[len(p.samples)-p.horizon-1:]
}

type barriers struct {
	path     path[float64] `checkpoint:"path"`
	up, down float64       `checkpoint:"-"`
}

func (s *barriers) Run(_ []event.Index, in []float64, out []Outcome) {
	for t, x := range in {
		out[t] = noOutcome
		if isNoPrice(x) {
			continue
		}
		if prices := s.path.push(x); prices != nil {
			out[t] = s.follow(prices[0], prices[1:])
		}
	}
}

func (s *barriers) follow(entry float64, prices []float64) Outcome {
	upper, lower := entry*(1+s.up), entry*(1-s.down)
	for i, x := range prices {
		if x >= upper {
			return Outcome{1, x/entry - 1, float64(i + 1)}
		} else if x <= lower {
			return Outcome{-1, x/entry - 1, float64(i + 1)}
		}
	}
	return Outcome{0, prices[len(prices)-1]/entry - 1, float64(len(prices))}
}

type barBarriers struct {
	path     path[event.Bar] `checkpoint:"path"`
	up, down float64         `checkpoint:"-"`
}

func (s *barBarriers) Run(_ []event.Index, in []event.Bar, out []Outcome) {
	for t, b := range in {
		out[t] = noOutcome
		if isNoBar(b) {
			continue
		}
		if bars := s.path.push(b); bars != nil {
			out[t] = s.follow(bars[0].Close, bars[1:])
		}
	}
}

func (s *barBarriers) follow(entry float64, bars []event.Bar) Outcome {
	upper, lower := entry*(1+s.up), entry*(1-s.down)
	for i := range bars {
		b, held := &bars[i], float64(i+1)
		switch {
		case b.Open >= upper:
			return Outcome{1, b.Open/entry - 1, held}
		case b.Open <= lower:
			return Outcome{-1, b.Open/entry - 1, held}
		case b.High >= upper && b.Low <= lower:
			return noOutcome
		case b.High >= upper:
			return Outcome{1, upper/entry - 1, held}
		case b.Low <= lower:
			return Outcome{-1, lower/entry - 1, held}
		}
	}
	return Outcome{0, bars[len(bars)-1].Close/entry - 1, float64(len(bars))}
}
