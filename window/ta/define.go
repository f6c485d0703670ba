package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
	"github.com/braid/braid/window"
)

// Close returns a bar's close. With [window.Of], it runs an indicator of one
// price on bars.
func Close(b event.Bar) float64 { return b.Close }

// formula is an indicator's state and arithmetic. It is given no sample that
// counts as NaN, and what it returns during the warm-up is discarded.
type formula[In, Out any] interface{ next(In) Out }

// defineOnPrices makes an indicator of one price.
func defineOnPrices[Out any](c call, warmup int, fresh func() formula[float64, Out]) window.Func[float64, Out] {
	rule := newNaNRule[float64, Out](math.IsNaN)
	return define(c, warmup, math.IsNaN, func() window.Stepper[float64, Out] {
		return &indicator[float64, Out]{rule, fresh(), warmup}
	})
}

// defineOnBars makes an indicator that reads the given fields of a bar.
func defineOnBars[Out any](c call, warmup int, reads fields, fresh func() formula[*event.Bar, Out]) window.Func[event.Bar, Out] {
	rule := newNaNRule[*event.Bar, Out](reads.anyNaN)
	return define(c, warmup, func(b event.Bar) bool { return reads.anyNaN(&b) }, func() window.Stepper[event.Bar, Out] {
		return &barIndicator[Out]{inner: indicator[*event.Bar, Out]{rule, fresh(), warmup}}
	})
}

func define[In, Out any](c call, warmup int, missing func(In) bool, fresh func() window.Stepper[In, Out]) window.Func[In, Out] {
	if c.err != nil {
		warmup = 0
	}
	return window.Define(window.Definition[In, Out]{Name: c.name, Err: c.err, Warmup: warmup, Missing: missing, New: fresh})
}

type nanRule[In, Out any] struct {
	missing func(In) bool
	nan     Out
}

func newNaNRule[In, Out any](missing func(In) bool) *nanRule[In, Out] {
	none, _ := nan.Value[Out]()
	return &nanRule[In, Out]{missing, none}
}

// indicator adds the NaN policy and the warm-up to a formula.
type indicator[In, Out any] struct {
	rule    *nanRule[In, Out]
	formula formula[In, Out]
	wait    int
}

func (s *indicator[In, Out]) Step(_ event.Index, v In) Out {
	if s.rule.missing(v) {
		return s.rule.nan
	}
	out := s.formula.next(v)
	if s.wait > 0 {
		s.wait--
		return s.rule.nan
	}
	return out
}

// barIndicator lends each bar to an indicator, since copying one from call to
// call costs more than most formulas.
type barIndicator[Out any] struct {
	inner indicator[*event.Bar, Out]
	bar   event.Bar // keeps Step's argument off the heap
}

func (s *barIndicator[Out]) Step(at event.Index, b event.Bar) Out {
	s.bar = b
	return s.inner.Step(at, &s.bar)
}

func (s *barIndicator[Out]) Run(_ []event.Index, in []event.Bar, out []Out) {
	for i := range in {
		out[i] = s.inner.Step(0, &in[i])
	}
}

// fields is a set of a bar's fields.
type fields uint8

const (
	readsO fields = 1 << iota
	readsHL
	readsC
	readsV

	readsHLC  = readsHL | readsC
	readsOHLC = readsO | readsHLC
	readsHLCV = readsHLC | readsV
	readsCV   = readsC | readsV
)

func (f fields) anyNaN(b *event.Bar) bool {
	return math.IsNaN(b.Open) && f&readsO != 0 ||
		(math.IsNaN(b.High) || math.IsNaN(b.Low)) && f&readsHL != 0 ||
		math.IsNaN(b.Close) && f&readsC != 0 ||
		math.IsNaN(b.Volume) && f&readsV != 0
}
