package backtest_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/backtest"
)

type weighted = event.Pair[event.Row, event.Row]

func TestABasketKeepsTheDecisionOfAnAssetWithNoPrice(t *testing.T) {
	none := math.NaN()
	out, err := backtest.Basket(2, 100, 0).Slice([]weighted{
		{A: event.Row{0.5, 0.5}, B: event.Row{10, none}},
		{A: event.Row{none, none}, B: event.Row{30, 0}},
		{A: event.Row{none, none}, B: event.Row{none, 4}},
	})
	require.NoError(t, err)
	require.True(t, math.IsNaN(out[0][1].Equity) && math.IsNaN(out[1][1].Equity) && math.IsNaN(out[2][0].Equity), "%v", out)
	require.Equal(t, backtest.Account{Equity: 100, Pnl: 100, Position: 5}, out[1][0])
	require.Equal(t, backtest.Account{Position: 25}, out[2][1], "half of 200, with the first asset at its last mark")
}

func TestARuinedBasketHoldsNothing(t *testing.T) {
	out, err := backtest.Basket(1, 100, 0).Slice([]weighted{{A: event.Row{3}, B: event.Row{10}}, {A: event.Row{3}, B: event.Row{5}}})
	require.NoError(t, err)
	require.Equal(t, []backtest.Account{{Equity: -150, Pnl: -150}}, out[1])
}

func TestABasketRefusesASampleOfAnotherWidth(t *testing.T) {
	_, err := backtest.Basket(2, 100, 0).Slice([]weighted{{A: event.Row{1}, B: event.Row{10, 20}}})
	require.ErrorContains(t, err, "a basket of 2 assets got a sample with 1 weights and 2 prices")
}
