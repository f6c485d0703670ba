package backtest_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
)

type keyedAccount = event.Keyed[string, backtest.Account]

func TestAPortfolioRefusesASampleThatHasLostAnAccount(t *testing.T) {
	const want = "backtest.Portfolio: sample 3 lists 1 of the 2 accounts, and they are known by their places: " +
		"give NaN for one that is absent, or use backtest.PortfolioByKey"
	in := [][]backtest.Account{{{Position: 1}}, {{Position: 1}, {Position: 5}}, {{Position: 5}}}
	_, err := backtest.Portfolio().Slice(in)
	assert.EqualError(t, err, want)

	p := stage.NewPipeline()
	sink.Discard(operators.Apply(source.Slice(p, in), window.Table(window.Named("all", backtest.Portfolio()))))
	assert.EqualError(t, p.Run(t.Context()), "Apply(Table(all)): "+want)
}

// lastSummary cuts the accounts into samples, and returns the portfolio's last summary.
func lastSummary(t *testing.T, accounts []keyedAccount, index []event.Index,
	cut func(stage.Stream[keyedAccount]) stage.Stream[[]keyedAccount],
) backtest.PortfolioSummary {
	p := stage.NewPipeline()
	got := sink.Collect(operators.Apply(cut(source.Indexed(p, accounts, index)), backtest.PortfolioByKey[string]()))
	require.NoError(t, p.Run(t.Context()))
	return got.Values()[len(got.Values())-1]
}

func TestAKeyedPortfolioIsAPortfolioWithNaNForTheAbsent(t *testing.T) {
	rng, keys := rand.New(rand.NewPCG(7, 0)), []string{"a", "b", "c"}
	var queues [][]backtest.Account
	for _, e := range []engine{engines[0], engines[1], engines[3]} {
		queues = append(queues, outputs(t, e.run, moments(rng, 2000)...))
	}
	var accounts []keyedAccount
	var index []event.Index
	var rows [][]backtest.Account
	equities := make([]float64, len(keys))
	for at := range event.Index(2000) {
		row := slices.Repeat([]backtest.Account{{Equity: nan}}, len(keys))
		for _, k := range rng.Perm(len(keys))[:1+rng.IntN(len(keys))] {
			row[k], queues[k] = queues[k][0], queues[k][1:]
			accounts, index = append(accounts, keyedAccount{Key: keys[k], Value: row[k]}), append(index, at)
			equities[k] = row[k].Equity
		}
		rows = append(rows, row)
	}
	numbers := func(equity float64, s backtest.Summary) []float64 {
		return []float64{equity, s.Drawdown, s.MaxDrawdown, s.Cost, s.Turnover, s.Trades, s.Sharpe}
	}
	want := numbers(equities[0]+equities[1]+equities[2], outputs(t, backtest.Portfolio(), rows...)[len(rows)-1])

	for name, opts := range map[string][]operators.Option{"absent": nil, "repeated": {operators.MaxAge(3)}} {
		got := lastSummary(t, accounts, index, func(s stage.Stream[keyedAccount]) stage.Stream[[]keyedAccount] { return operators.Across(s, opts...) })
		assert.InDeltaSlice(t, want, numbers(got.Equity, got.Summary), 1e-7, name)
	}

	got := lastSummary(t, accounts, index, func(s stage.Stream[keyedAccount]) stage.Stream[[]keyedAccount] {
		return operators.Resample(s, operators.Every(10), window.Values[keyedAccount]())
	})
	assert.InDelta(t, want[0], got.Equity, 1e-7)
	assert.InDeltaSlice(t, want[3:6], []float64{got.Cost, got.Turnover, got.Trades}, 1e-7, "no trade within a bar is lost")
}

func TestATimeIsTheSameAccountAfterALoad(t *testing.T) {
	f, expiry := backtest.PortfolioByKey[time.Time](), time.Date(2025, 3, 21, 0, 0, 0, 0, time.FixedZone("CET", 3600))
	sample := []event.Keyed[time.Time, backtest.Account]{{Key: expiry, Value: backtest.Account{Equity: 3, Position: 1}}}
	state, err := f.New()
	require.NoError(t, err)
	state.Step(0, sample)
	data, err := f.Save(state)
	require.NoError(t, err)
	state, err = f.Load(data)
	require.NoError(t, err)
	assert.Equal(t, 3.0, state.Step(1, sample).Equity)
}
