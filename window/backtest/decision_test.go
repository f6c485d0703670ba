package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/backtest"
)

var (
	nan     = math.NaN()
	noQuote = event.Quote{Bid: nan, Ask: nan, BidSize: nan, AskSize: nan}
)

func bar(open, closing float64) event.Bar {
	return event.Bar{Open: open, High: max(open, closing), Low: min(open, closing), Close: closing}
}

func TestABarWithNoDecisionFillsTheTargetThatWasWaiting(t *testing.T) {
	type sample = event.Pair[float64, event.Bar]
	for _, none := range []float64{nan, math.Inf(1)} {
		got := outputs(t, backtest.TargetOnBars(0),
			sample{A: none, B: bar(100, 100)}, sample{A: 1, B: bar(100, 100)}, sample{A: none, B: bar(100, 50)},
			sample{A: 0, B: bar(50, 50)}, sample{A: none, B: bar(50, 70)})
		assert.Equal(t, "[{NaN NaN NaN NaN} {0 0 0 0} {-50 -50 1 50} {-50 0 1 0} {-50 0 0 20}]", fmt.Sprint(got))
	}
}

func TestNoNewTargetIsTheLastTargetAgain(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	repeated := moments(rng, 2000)
	sparse := slices.Clone(repeated)
	for i := 1; i < len(sparse); i++ {
		if rng.IntN(3) == 0 {
			sparse[i].target, repeated[i].target = nan, repeated[i-1].target
		}
	}
	for _, e := range engines[:3] {
		require.Equal(t, outputs(t, e.run, repeated...), outputs(t, e.run, sparse...), "%s", e.run)
	}
}

func TestThereIsNoAccountBeforeTheFirstDecision(t *testing.T) {
	in := moments(rand.New(rand.NewPCG(5, 0)), 4)
	for i := range in {
		in[i].target, in[i].quote = nan, noQuote
	}
	in[2].target, in[2].quote = 0, event.Quote{} // to stay out is a decision
	for _, e := range engines {
		assert.Equal(t, "[{NaN NaN NaN NaN} {NaN NaN NaN NaN} {0 0 0 0} {0 0 0 0}]", fmt.Sprint(outputs(t, e.run, in...)), "%s", e.run)
	}
}

func TestWhatHasNotFilledOfAQuoteGoesOnWaiting(t *testing.T) {
	type sample = event.Pair[event.Quote, pair]
	positions := func(quote event.Quote, opts []backtest.Option, trades ...pair) (all []float64) {
		in := []sample{{A: quote, B: pair{A: 100, B: 1}}}
		for _, trade := range trades {
			in = append(in, sample{A: noQuote, B: trade})
		}
		for _, a := range outputs(t, backtest.QuotesOnTrades(1, opts...), in...)[1:] {
			all = append(all, a.Position)
		}
		return all
	}
	quote := event.Quote{Bid: 99, BidSize: 5, Ask: 101, AskSize: 3}
	away, atBid, belowBid, atAsk, aboveAsk := pair{A: 100, B: 1}, pair{A: 99, B: 2}, pair{A: 98, B: 1}, pair{A: 101, B: 2}, pair{A: 102, B: 1}
	assert.Equal(t, []float64{0, 2, 5, 5, 3, 2, 2}, positions(quote, nil, away, atBid, belowBid, belowBid, atAsk, aboveAsk, aboveAsk),
		"no unit fills twice")
	assert.Equal(t, []float64{4, 1, 2, 2}, positions(quote, []backtest.Option{backtest.Limit(4)}, belowBid, aboveAsk, belowBid, belowBid),
		"what the limit cut still waits")
}

func TestANaNMarketChangesNothing(t *testing.T) {
	in := moments(rand.New(rand.NewPCG(6, 0)), 100)
	closed := moment{target: 5, quote: event.Quote{Bid: 1e6, BidSize: 1}, bar: bar(nan, nan), book: noQuote, trade: pair{A: nan, B: nan}}
	for _, e := range engines {
		got := outputs(t, e.run, slices.Insert(slices.Clone(in), 50, closed)...)
		assert.Equal(t, "{NaN NaN NaN NaN}", fmt.Sprint(got[50]), "%s", e.run)
		assert.Equal(t, outputs(t, e.run, in...), slices.Delete(got, 50, 51), "%s", e.run)
	}
}
