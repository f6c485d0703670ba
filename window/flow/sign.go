package flow

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

type pair = event.Pair[float64, float64]

// TickSign guesses who began each trade from its price: 1 (a buyer) if the last
// change was up, and −1 if it was down. It is NaN until the price has changed.
func TickSign() window.Func[float64, float64] {
	return define.Func(define.Named("TickSign"), 1, nil, func() formula.Formula[float64, float64] { return new(newTicks()) })
}

type ticks struct {
	price float64 `checkpoint:"price"`
	sign  float64 `checkpoint:"sign"`
}

func newTicks() ticks { return ticks{math.NaN(), math.NaN()} }

func (t ticks) next(price float64) ticks { return ticks{price, signOr(price-t.price, t.sign)} }

// signOr returns the sign of x, or otherwise if x is 0 or NaN.
func signOr(x, otherwise float64) float64 {
	return formula.Choose(math.Abs(x) > 0, math.Copysign(1, x), otherwise)
}

func (t *ticks) Run(_ []event.Index, in, out []float64) {
	state := *t
	for i, price := range in {
		state = state.next(price)
		out[i] = state.sign
	}
	*t = state
}

// LeeReady guesses who began each trade from its price (A) and the mid (B): 1 above
// the mid, −1 below it, and the [TickSign] exactly at it.
func LeeReady() window.Func[event.Pair[float64, float64], float64] {
	return define.Func(define.Named("LeeReady"), 0, nil, func() formula.Formula[pair, float64] { return &leeReady{newTicks()} })
}

type leeReady struct {
	ticks ticks `checkpoint:"ticks"`
}

func (s *leeReady) Run(_ []event.Index, in []pair, out []float64) {
	for i, v := range in {
		s.ticks = s.ticks.next(v.A)
		out[i] = signOr(v.A-v.B, s.ticks.sign)
	}
}

// BulkVolume guesses the share of a bar's volume that buyers began, from 0 to 1.
// It takes the bars' returns, and Φ is the standard normal distribution.
//
//	Φ(return / RollingStd)
func BulkVolume[S event.Span](size S, opts ...window.Option) window.Func[float64, float64] {
	return defineBulkVolume(offset.Of(size), opts, window.RollingStd(size, opts...))
}

//go:noinline
func defineBulkVolume(size offset.Span, opts []window.Option, std window.Func[float64, float64]) window.Func[float64, float64] {
	z := define.Size(define.Named("BulkVolume"), slide.Rules{Needs: 2, Least: 2}, size, opts)
	return define.Parts(z, func() formula.Formula[float64, float64] { return &bulkVolume{define.Start(std)} })
}

type bulkVolume struct {
	std formula.Window `checkpoint:"std"`
}

func (s *bulkVolume) Run(at []event.Index, in, out []float64) {
	s.std.Run(at, in, out)
	for i, x := range in {
		out[i] = math.Erfc(-formula.Ratio(x, out[i])/math.Sqrt2) / 2
	}
}
