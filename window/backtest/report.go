package backtest

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Summary describes a backtest from its start to one sample.
type Summary struct {
	// Drawdown is the equity less its highest so far, which is at least 0.
	Drawdown float64
	// MaxDrawdown is the lowest Drawdown so far.
	MaxDrawdown float64
	// Cost is the sum of the costs.
	Cost float64
	// Turnover is the sum of the changes of position, without their signs.
	Turnover float64
	// Trades counts the changes of position.
	Trades float64
	// Sharpe is the mean of Pnl over its standard deviation, and NaN while that is
	// 0. For a yearly ratio, multiply it by the root of the samples in a year.
	Sharpe float64
}

// Report sums up an account at each sample.
func Report() window.Func[Account, Summary] {
	return define.Func(define.Named("Report"), 0, nil, func() formula.Formula[Account, Summary] { return new(report) })
}

func (a Account) isNaN() bool { return eitherNaN(a.Equity, a.Pnl) || eitherNaN(a.Position, a.Cost) }

type report struct {
	totals   totals  `checkpoint:"totals"`
	position float64 `checkpoint:"position"`
}

func (s *report) Run(_ []event.Index, in []Account, out []Summary) {
	for i, a := range in {
		s.totals.trade(a.Position-s.position, a.Cost)
		s.position = a.Position
		s.totals.close(a.Equity, a.Pnl, &out[i])
	}
}

// totals is the state behind a Summary.
type totals struct {
	peak     float64 `checkpoint:"peak"`
	worst    float64 `checkpoint:"worst"`
	cost     float64 `checkpoint:"cost"`
	turnover float64 `checkpoint:"turnover"`
	trades   float64 `checkpoint:"trades"`
	// The next three are of pnl, and squares is Σ(pnl − mean)²
	n       float64 `checkpoint:"n"`
	mean    float64 `checkpoint:"mean"`
	squares float64 `checkpoint:"squares"`
}

func (t *totals) trade(size, cost float64) {
	t.cost += cost
	if size != 0 {
		t.turnover += math.Abs(size)
		t.trades++
	}
}

// close ends a sample. It fills out field by field, which is twice as fast as returning it.
func (t *totals) close(equity, pnl float64, out *Summary) {
	t.peak = max(t.peak, equity)
	t.worst = min(t.worst, equity-t.peak)

	t.n++
	surprise := pnl - t.mean
	t.mean += surprise / t.n
	t.squares += float64(surprise * (pnl - t.mean))
	sharpe := math.NaN()
	if scale.Sound(t.squares) {
		sharpe = t.mean / math.Sqrt(t.squares/(t.n-1))
	}
	out.Drawdown, out.MaxDrawdown, out.Sharpe = equity-t.peak, t.worst, sharpe
	out.Cost, out.Turnover, out.Trades = t.cost, t.turnover, t.trades
}
