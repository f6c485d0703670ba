package backtest

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/refusal"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Portfolio is [Report] for several accounts together. Each sample lists them in
// the same order, and may add new ones at its end. Their equity, pnl and cost add
// up, and each counts its own trades. An account that is NaN has stood still, so
// give NaN for one that has no sample of its own here. A sample in which all are
// NaN is ignored.
//
// A sample that is shorter than the one before does not say which account has
// gone. It fails Slice and a pipeline's run, and a state that you feed yourself
// panics with that error. For accounts that come and go, use [PortfolioByKey].
func Portfolio() window.Func[[]Account, Summary] {
	return define.Func(define.Named("Portfolio"), 0, allNaN, func() formula.Formula[[]Account, Summary] { return new(portfolio) })
}

func allNaN(accounts []Account) bool {
	return !slices.ContainsFunc(accounts, func(a Account) bool { return !a.isNaN() })
}

type portfolio struct {
	totals totals    `checkpoint:"totals"`
	latest []holding `checkpoint:"latest"`
}

type holding struct {
	equity   float64 `checkpoint:"equity"`
	position float64 `checkpoint:"position"`
}

func (s *portfolio) Run(_ []event.Index, in [][]Account, out []Summary) {
	for i := range in {
		s.next(in[i], &out[i])
	}
}

func (s *portfolio) next(accounts []Account, out *Summary) {
	if len(accounts) < len(s.latest) {
		refusal.Raise("backtest.Portfolio: sample %.0f lists %d of the %d accounts, and they are known by their places: "+
			"give NaN for one that is absent, or use backtest.PortfolioByKey", s.totals.n+1, len(accounts), len(s.latest))
	}
	for len(s.latest) < len(accounts) {
		s.latest = append(s.latest, holding{})
	}
	var equity, pnl float64
	for i, a := range accounts {
		if !a.isNaN() {
			s.totals.trade(a.Position-s.latest[i].position, a.Cost)
			s.latest[i] = holding{a.Equity, a.Position}
			pnl += a.Pnl
		}
	}
	for _, h := range s.latest {
		equity += h.equity
	}
	s.totals.close(equity, pnl, out)
}
