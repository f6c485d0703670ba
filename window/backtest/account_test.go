package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
)

type pair = event.Pair[float64, float64]

// moment holds a random decision of each kind, and a market of each kind. Prices are
// whole numbers, so that quotes are often touched exactly.
type moment struct {
	target float64
	quote  event.Quote
	bar    event.Bar
	book   event.Quote
	trade  pair
}

func moments(rng *rand.Rand, n int) []moment {
	whole := func(n int) float64 { return float64(rng.IntN(n)) }
	all, price := make([]moment, n), 1000.0
	for i := range all {
		open := price + whole(3) - 1
		price += whole(7) - 3
		all[i] = moment{
			target: whole(17) - 8,
			quote:  event.Quote{Bid: price - whole(3), Ask: price + whole(3), BidSize: whole(4), AskSize: whole(4)},
			bar:    event.Bar{Open: open, High: max(open, price) + whole(2), Low: min(open, price) - whole(2), Close: price},
			book:   event.Quote{Bid: price - 1, Ask: price + whole(2), BidSize: whole(5), AskSize: whole(5)},
			trade:  pair{A: price, B: whole(9) - 4},
		}
	}
	return all
}

const (
	fee, perUnit, multiplier, limit = 0.001, 0.02, 5.0, 6.0
	spread, tick, share             = 0.002, 0.25, 0.5
)

var terms = []backtest.Option{backtest.Fee(fee), backtest.FeePerUnit(perUnit), backtest.Multiplier(multiplier), backtest.Limit(limit)}

// fill is an order that the market takes, before the limit cuts it.
type fill struct{ size, price float64 }

// engine is one backtest, with its rules written out plainly.
type engine struct {
	run   window.Func[moment, backtest.Account]
	mark  func(now moment) float64
	fills func(before, now moment, position float64) []fill
}

func of[D, M any](f window.Func[event.Pair[D, M], backtest.Account], pick func(moment) (D, M)) window.Func[moment, backtest.Account] {
	return window.Of(f, func(m moment) (v event.Pair[D, M]) {
		v.A, v.B = pick(m)
		return v
	})
}

func closing(m moment) float64 { return m.bar.Close }
func mid(m moment) float64     { return (m.book.Bid + m.book.Ask) / 2 }

func through(q event.Quote, low, high float64) (fills []fill) {
	if low < q.Bid {
		fills = append(fills, fill{q.BidSize, q.Bid})
	}
	if high > q.Ask {
		fills = append(fills, fill{-q.AskSize, q.Ask})
	}
	return fills
}

func byTrade(before, now moment, _ float64) (fills []fill) {
	q, price, size := before.quote, now.trade.A, math.Abs(now.trade.B)
	switch {
	case price < q.Bid && size > 0:
		fills = append(fills, fill{q.BidSize, q.Bid})
	case price == q.Bid:
		fills = append(fills, fill{min(q.BidSize, share*size), q.Bid})
	}
	switch {
	case price > q.Ask && size > 0:
		fills = append(fills, fill{-q.AskSize, q.Ask})
	case price == q.Ask:
		fills = append(fills, fill{-min(q.AskSize, share*size), q.Ask})
	}
	return fills
}

var engines = []engine{
	{
		of(backtest.Target(spread, terms...), func(m moment) (float64, float64) { return m.target, m.bar.Close }), closing,
		func(_, now moment, position float64) []fill {
			size := now.target - position
			return []fill{{size, now.bar.Close * (1 + math.Copysign(spread/2, size))}}
		},
	},
	{
		of(backtest.TargetOnBars(tick, terms...), func(m moment) (float64, event.Bar) { return m.target, m.bar }), closing,
		func(before, now moment, position float64) []fill {
			size := before.target - position
			return []fill{{size, now.bar.Open + math.Copysign(tick, size)}}
		},
	},
	{
		of(backtest.TargetOnBook(tick, terms...), func(m moment) (float64, event.Quote) { return m.target, m.book }), mid,
		func(_, now moment, position float64) []fill {
			size, book := now.target-position, now.book
			if size > 0 {
				return []fill{{min(size, book.AskSize), book.Ask}, {max(size-book.AskSize, 0), book.Ask + tick}}
			}
			return []fill{{max(size, -book.BidSize), book.Bid}, {min(size+book.BidSize, 0), book.Bid - tick}}
		},
	},
	{
		of(backtest.QuotesOnBars(terms...), func(m moment) (event.Quote, event.Bar) { return m.quote, m.bar }), closing,
		func(before, now moment, _ float64) []fill { return through(before.quote, now.bar.Low, now.bar.High) },
	},
	{
		of(backtest.QuotesOnBook(terms...), func(m moment) (event.Quote, event.Quote) { return m.quote, m.book }), mid,
		func(before, now moment, _ float64) []fill { return through(before.quote, now.book.Ask, now.book.Bid) },
	},
	{of(backtest.QuotesOnTrades(share, terms...), func(m moment) (event.Quote, pair) { return m.quote, m.trade }), closing, byTrade},
	{
		of(backtest.QuotesOnTape(share, terms...), func(m moment) (event.Quote, backtest.Tape) {
			return m.quote, backtest.Tape{Price: m.trade.A, Size: m.trade.B, Book: m.book}
		}), mid, byTrade,
	},
}

func outputs[In, Out any](t *testing.T, f window.Func[In, Out], in ...In) []Out {
	t.Helper()
	out, err := f.Slice(in)
	require.NoError(t, err)
	return out
}

func TestEquityIsCashPlusTheMarkedPosition(t *testing.T) {
	in := moments(rand.New(rand.NewPCG(1, 0)), 3000)
	for _, e := range engines {
		t.Run(e.run.String(), func(t *testing.T) {
			var before moment
			var cash, position, equity float64
			var atLimit int
			for i, got := range outputs(t, e.run, in...) {
				mark, cost := e.mark(in[i]), 0.0
				for _, f := range e.fills(before, in[i], position) {
					size := min(max(position+f.size, -limit), limit) - position
					fees := math.Abs(size) * (perUnit + f.price*multiplier*fee)
					cash -= size*f.price*multiplier + fees
					cost += fees + size*(f.price-mark)*multiplier
					position += size
				}
				marked := cash + position*mark*multiplier
				require.Equal(t, position, got.Position, "sample %d", i)
				require.InDeltaSlice(t, []float64{marked, marked - equity, cost}, []float64{got.Equity, got.Pnl, got.Cost}, 1e-7, "sample %d", i)
				before, equity = in[i], marked
				if math.Abs(position) == limit {
					atLimit++
				}
			}
			assert.Greater(t, atLimit, 50)
		})
	}
}

func TestTheMarketAfterASampleChangesNoRowUpToIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	in := moments(rng, 600)
	for _, e := range engines {
		whole := outputs(t, e.run, in...)
		for range 20 {
			cut, changed := 1+rng.IntN(len(in)-50), moments(rng, len(in))
			copy(changed, in[:cut])
			for i := range changed {
				changed[i].target, changed[i].quote = in[i].target, in[i].quote
			}
			other := outputs(t, e.run, changed...)
			require.Equal(t, whole[:cut], other[:cut], "%s", e.run)
			require.NotEqual(t, whole[cut:], other[cut:], "%s", e.run)
		}
	}
}

func TestASampleThatWouldMakeTheEquityInfiniteMakesNoTrade(t *testing.T) {
	inf := math.Inf(1)
	got := outputs(t, backtest.Target(0), pair{A: 1, B: 10}, pair{A: 2, B: inf}, pair{A: inf, B: 11}, pair{A: 1, B: 12})
	assert.Equal(t, "[{0 0 1 0} {NaN NaN NaN NaN} {NaN NaN NaN NaN} {2 2 1 0}]", fmt.Sprint(got))
	assert.Equal(t, 3.0, outputs(t, backtest.Target(0, backtest.Limit(3)), pair{A: inf, B: 10})[0].Position, "as much as is allowed")
}

func TestAPortfolioAddsUpItsAccounts(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	first, second := outputs(t, engines[0].run, moments(rng, 300)...), outputs(t, engines[3].run, moments(rng, 100)...)

	// The second account has a sample at every third of the first's.
	var both [][]backtest.Account
	var sums []backtest.Account
	for i, a := range first {
		b := second[i/3]
		sum := backtest.Account{Equity: a.Equity + b.Equity, Pnl: a.Pnl, Cost: a.Cost}
		if i%3 == 0 {
			sum.Pnl, sum.Cost = sum.Pnl+b.Pnl, sum.Cost+b.Cost
		} else {
			b.Equity = math.NaN()
		}
		both, sums = append(both, []backtest.Account{a, b}), append(sums, sum)
	}
	got, want := outputs(t, backtest.Portfolio(), both...)[299], outputs(t, backtest.Report(), sums...)[299]
	a, b := outputs(t, backtest.Report(), first...)[299], outputs(t, backtest.Report(), second...)[99]
	assert.InDelta(t, want.Cost, got.Cost, 1e-9)
	want.Cost, want.Turnover, want.Trades = got.Cost, a.Turnover+b.Turnover, a.Trades+b.Trades
	assert.Equal(t, want, got)
}
