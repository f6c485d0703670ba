package main

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The same backtest in plain loops, with no part of braid.

type tick struct {
	at    int64 // milliseconds
	price float64
}

func readTicks(t *testing.T, path string) (ticks []tick) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	records := parse(t, string(text))
	price := slices.Index(records[0], "price")
	for _, r := range records[1:] {
		ticks = append(ticks, tick{int64(number(t, r[0])), number(t, r[price])})
	}
	return ticks
}

// align gives the latest two prices at each time, once there are two.
func align(as, bs []tick) (times []int64, a, b []float64) {
	lastA, lastB := math.NaN(), math.NaN()
	for len(as) > 0 || len(bs) > 0 {
		var now int64
		if len(bs) == 0 || len(as) > 0 && as[0].at < bs[0].at {
			now = as[0].at
		} else {
			now = bs[0].at
		}
		for ; len(as) > 0 && as[0].at == now; as = as[1:] {
			lastA = as[0].price
		}
		for ; len(bs) > 0 && bs[0].at == now; bs = bs[1:] {
			lastB = bs[0].price
		}
		if !math.IsNaN(lastA + lastB) {
			times, a, b = append(times, now), append(a, lastA), append(b, lastB)
		}
	}
	return times, a, b
}

// fit returns the slope of a on b, and the last residual in standard errors.
func fit(a, b []float64) (slope, z float64) {
	n := float64(len(a))
	var meanA, meanB, ab, bb, squares, residual float64
	for i := range a {
		meanA += a[i] - a[0]
		meanB += b[i] - b[0]
	}
	meanA, meanB = a[0]+meanA/n, b[0]+meanB/n
	for i := range a {
		ab += (a[i] - meanA) * (b[i] - meanB)
		bb += (b[i] - meanB) * (b[i] - meanB)
	}
	slope = ab / bb
	for i := range a {
		residual = a[i] - meanA - slope*(b[i]-meanB)
		squares += residual * residual
	}
	return slope, residual / math.Sqrt(squares/(n-2))
}

type outcome struct {
	rows                              [][]float64 // a, b, z, the units of each, equity
	maxDrawdown, fees, trades, sharpe float64
}

func simulate(a, b []float64, s strategy) (o outcome) {
	var held, wanted [2]float64
	var equity, peak, sum, squares float64
	for i := range a {
		var pnl float64
		for side, prices := range [2][]float64{a, b} {
			pnl += held[side] * (prices[i] - prices[max(i-1, 0)])
			if held[side] != wanted[side] {
				fee := math.Abs(wanted[side]-held[side]) * prices[i] * s.fee
				pnl, o.fees, o.trades = pnl-fee, o.fees+fee, o.trades+1
			}
		}
		held, equity, sum, squares = wanted, equity+pnl, sum+pnl, squares+pnl*pnl
		peak = max(peak, equity)
		o.maxDrawdown = min(o.maxDrawdown, equity-peak)

		slope, z := math.NaN(), math.NaN()
		if from := i + 1 - s.window; from >= 0 {
			slope, z = fit(a[from:i+1], b[from:i+1])
		}
		switch units := s.stake / a[i]; {
		case z > s.entry && held[0] >= 0:
			wanted = [2]float64{-units, units * slope}
		case z < -s.entry && held[0] <= 0:
			wanted = [2]float64{units, -units * slope}
		case held[0] < 0 && z < s.exit, held[0] > 0 && z > -s.exit:
			wanted = [2]float64{}
		}
		o.rows = append(o.rows, []float64{a[i], b[i], z, held[0], held[1], equity})
	}
	n := float64(len(a))
	o.sharpe = sum / n / math.Sqrt((squares-sum*sum/n)/(n-1))
	return o
}
