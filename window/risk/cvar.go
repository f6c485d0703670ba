package risk

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// CVaR is the conditional value at risk, or expected shortfall: the mean loss in
// the worst share alpha of the window, as a positive number. That is minus the mean
// of the lowest max(1, ⌊alpha·n⌋) returns. alpha is above 0 and at most 1. A sample
// costs O(alpha·n + log n).
func CVaR[S event.Span](size S, alpha float64, opts ...window.Option) window.Func[float64, float64] {
	return defineCVaR(offset.Of(size), alpha, opts)
}

//go:noinline
func defineCVaR(size offset.Span, alpha float64, opts []window.Option) window.Func[float64, float64] {
	c := define.Named("CVaR", alpha).Require(alpha > 0 && alpha <= 1, "alpha must be above 0 and at most 1")
	z := define.Size(c, slide.Rules{}, size, opts)
	return define.Sized(z, slide.Ordered(z.Shape, slide.TailLoss(alpha)))
}
