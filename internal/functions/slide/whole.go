package slide

import (
	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// Whole returns a maker of windows that give f of a copy of their samples.
func Whole[In, Out any](s Shape, f func([]In) Out) func() State[In, Out] {
	p := &wholePlan[In, Out]{Shape: s, f: f, missing: nans.Unusable[In]()}
	p.none, _ = nans.Value[Out]()
	return func() State[In, Out] { return &whole[In, Out]{wholePlan: p} }
}

type wholePlan[In, Out any] struct {
	Shape
	f       func([]In) Out
	missing func(In) bool
	none    Out
}

type whole[In, Out any] struct {
	opaque.State        `checkpoint:"-"`
	*wholePlan[In, Out] `checkpoint:"-"`
	recent[In]          `checkpoint:"window"`
}

func (w *whole[In, Out]) Step(at event.Index, v In) Out {
	if w.missing(v) {
		return w.none
	}
	w.push(&w.Shape, at, v)
	samples := w.samples()
	if !w.answers(len(samples), w.slid) {
		return w.none
	}
	zeros := w.padding(len(samples))
	own := make([]In, zeros+len(samples))
	copy(own[zeros:], samples)
	return w.f(own)
}

func (w *whole[In, Out]) Run(at []event.Index, in []In, out []Out) { stepEach(w, at, in, out) }
