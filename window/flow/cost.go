package flow

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// RealizedSpread is what the maker of the trade lag samples ago has kept of the
// spread, once the market has moved. It takes each trade's price (A) and the mid
// at that trade (B).
//
//	2·sign(its price − its mid)·(its price − the mid now)
func RealizedSpread(lag int) window.Func[event.Pair[float64, float64], float64] {
	return define.Func(define.Named("RealizedSpread", lag).Period("lag", lag, 1), lag, nil, func() formula.Formula[pair, float64] {
		return &realizedSpread{formula.NewLag(lag), formula.NewLag(lag)}
	})
}

type realizedSpread struct {
	prices formula.Lag `checkpoint:"prices"`
	signs  formula.Lag `checkpoint:"signs"`
}

func (s *realizedSpread) Run(_ []event.Index, in []pair, out []float64) {
	for i, v := range in {
		price, sign := s.prices.Next(v.A), s.signs.Next(signOr(v.A-v.B, 0))
		out[i] = float64(2*sign*(price-v.B)) + 0 // turns -0 into 0
	}
}

// RollSpread is Roll's estimate of the spread from trade prices alone, which bounce
// between the bid and the ask. The window holds pairs of a step x − x′ and the step
// before it, so the warm-up is two longer than that of [window.RollingCov]. It is
// NaN unless their covariance is negative.
//
//	2·√−cov(step, step′)
func RollSpread[S event.Span](size S, opts ...window.Option) window.Func[float64, float64] {
	return defineRollSpread(offset.Of(size), opts, window.RollingCov(size, opts...))
}

//go:noinline
func defineRollSpread(size offset.Span, opts []window.Option, cov window.Func[pair, float64]) window.Func[float64, float64] {
	z := define.Size(define.Named("RollSpread"), slide.Rules{Needs: 2, Least: 2, NoPad: true}, size, opts)
	z.Warmup += 2
	pairs := new(formula.Pool[pair])
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &rollSpread{pairs, define.Start(cov), math.NaN(), math.NaN()}
	})
}

type rollSpread struct {
	pairs *formula.Pool[pair]         `checkpoint:"-"`
	cov   window.State[pair, float64] `checkpoint:"cov"`
	price float64                     `checkpoint:"price"`
	step  float64                     `checkpoint:"step"`
}

func (s *rollSpread) Run(at []event.Index, in, out []float64) {
	pairs := s.pairs.Get()
	defer s.pairs.Put(pairs)
	for i, price := range in {
		pairs[i] = pair{A: price - s.price, B: s.step}
		s.price, s.step = price, pairs[i].A
	}
	s.cov.Run(at, pairs[:len(in)], out)
	for i, cov := range out {
		out[i] = formula.Choose(scale.Sound(-cov), 2*math.Sqrt(-cov), math.NaN())
	}
}

// Amihud is how far the price moves for each unit of money traded. It takes a
// return (A) and the value that was traded during it (B), and ignores a sample
// whose value is not positive.
//
//	mean of |A| / B
func Amihud[S event.Span](size S, opts ...window.Option) window.Func[event.Pair[float64, float64], float64] {
	return defineAmihud(offset.Of(size), opts, window.RollingMean(size, opts...))
}

//go:noinline
func defineAmihud(size offset.Span, opts []window.Option, mean window.Func[float64, float64]) window.Func[event.Pair[float64, float64], float64] {
	return define.Parts(define.Size(define.Named("Amihud"), slide.Rules{NoPad: true}, size, opts), func() formula.Formula[pair, float64] {
		return &amihud{define.Start(mean)}
	})
}

type amihud struct {
	mean formula.Window `checkpoint:"mean"`
}

func (s *amihud) Run(at []event.Index, in []pair, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	impacts := scratch.Column()
	for i, v := range in {
		impacts[i] = formula.Choose(v.B > 0, math.Abs(v.A)/v.B, math.NaN())
	}
	s.mean.Run(at, impacts, out)
}
