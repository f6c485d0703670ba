package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Sharpe is the mean return for each unit of its standard deviation, over a year.
// Subtract the riskless return from the samples first, if it matters.
//
//	√periods · mean / std
func Sharpe[S event.Span](size S, periods float64, opts ...window.Option) window.Func[float64, float64] {
	return defineSharpe(offset.Of(size), periods, opts, window.RollingMean(size, opts...), window.RollingStd(size, opts...))
}

//go:noinline
func defineSharpe(size offset.Span, periods float64, opts []window.Option, mean, std window.Func[float64, float64]) window.Func[float64, float64] {
	z := define.Size(yearly(define.Named("Sharpe", periods), periods), slide.Rules{Needs: 2, Least: 2}, size, opts)
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &sharpe{math.Sqrt(periods), define.Start(mean), define.Start(std)}
	})
}

func yearly(c define.Call, periods float64) define.Call {
	return c.Positive("number of periods in a year", periods)
}

type sharpe struct {
	factor float64        `checkpoint:"-"`
	mean   formula.Window `checkpoint:"mean"`
	std    formula.Window `checkpoint:"std"`
}

func (s *sharpe) Run(at []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	std := scratch.Column()
	s.mean.Run(at, in, out)
	s.std.Run(at, in, std)
	for i, mean := range out {
		out[i] = s.factor * formula.Ratio(mean, std[i])
	}
}
