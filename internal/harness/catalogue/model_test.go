package catalogue

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/flow"
	"github.com/braid/braid/window/risk"
	"github.com/braid/braid/window/ta"
)

// These tests hold the families' windows to plain computations on each window's
// samples, at sizes, spans and warm-ups that the conformance vectors do not have.

type point struct {
	at event.Index
	x  float64
}

// requireModel compares a function of numbers with a model of its window, which
// gives nil for NaN. The function is made with a size and options.
func requireModel[Out any](
	t *testing.T, values []float64, padded bool,
	count func(int, ...window.Option) window.Func[float64, Out],
	ticks func(event.Index, ...window.Option) window.Func[float64, Out],
	model func(window []point, bySpan bool) event.Row,
) {
	index := walk(seeded(31), len(values)).index()
	check := func(f window.Func[float64, Out], held func(all []point) []point) {
		out, appendRow := make([]Out, len(values)), subject{function: &f}.appendRow
		require.NoError(t, f.Into(out, index, values))
		var all []point
		for i, x := range values {
			all = append(all, point{index[i], x})
			got, want := appendRow(nil, &out[i]), model(held(all), f.Check(event.Positional) != nil)
			near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(b)) }
			if !slices.EqualFunc(got, want, near) && (want != nil || !allNaN(got)) {
				require.Failf(t, f.String(), "output %d is %v, want %v", i, got, want)
			}
		}
	}
	for _, n := range []int{5, 40} {
		check(count(n, window.Partial()), func(all []point) []point { return all[max(len(all)-n, 0):] })
		if padded {
			check(count(n, window.ZeroPad()), func(all []point) []point {
				return slices.Concat(make([]point, n), all[max(len(all)-n, 0):])[min(len(all), n):]
			})
		}
		check(ticks(event.Index(n)), func(all []point) []point {
			now := all[len(all)-1].at
			return all[slices.IndexFunc(all, func(p point) bool { return now-p.at < event.Index(n) }):]
		})
	}
}

func series(seed uint64, value func(event.Bar) float64) (values []float64) {
	for _, e := range walk(seeded(seed), 150) {
		values = append(values, value(e.Value))
	}
	return values
}

// polynomial solves the normal equations exactly, and returns the fit's value and
// derivatives at the newest sample.
func polynomial(degree int) func([]point, bool) event.Row {
	return func(points []point, bySpan bool) event.Row {
		size := degree + 1
		sums, moments := make([]big.Rat, 2*size), make([]big.Rat, size)
		for i, p := range points {
			at := big.NewRat(int64(i+1-len(points)), 1)
			if bySpan {
				at.SetInt64(int64(p.at - points[len(points)-1].at))
			}
			power, x := big.NewRat(1, 1), new(big.Rat).SetFloat64(p.x)
			for k := range sums {
				sums[k].Add(&sums[k], power)
				if k < size {
					moments[k].Add(&moments[k], new(big.Rat).Mul(power, x))
				}
				power.Mul(power, at)
			}
		}
		rows := make([][]big.Rat, size)
		for i := range rows {
			rows[i] = make([]big.Rat, size+1)
			for j := range size {
				rows[i][j].Set(&sums[i+j])
			}
			rows[i][size].Set(&moments[i])
		}
		for i, pivot := range rows {
			if pivot[i].Sign() == 0 {
				return nil
			}
			for _, row := range slices.Concat(rows[:i], rows[i+1:]) {
				factor := new(big.Rat).Quo(&row[i], &pivot[i])
				for j := range row {
					row[j].Sub(&row[j], new(big.Rat).Mul(factor, &pivot[j]))
				}
			}
		}
		var fit event.Row
		for i, row := range rows {
			coefficient, _ := new(big.Rat).Quo(&row[size], &row[i]).Float64()
			fit = append(fit, coefficient*float64(max(i, 1)))
		}
		return fit
	}
}

func TestTrendsAreExactAtAHighLevel(t *testing.T) {
	high := series(32, func(b event.Bar) float64 { return 1e9 + b.Close })
	requireModel(t, high, false, window.RollingLine, window.RollingLine, polynomial(1))
	requireModel(t, high, false, window.RollingParabola, window.RollingParabola, polynomial(2))
	low := series(32, ta.Close)[:50]
	requireModel(t, low, true, window.RollingLine, window.RollingLine, polynomial(1))
	requireModel(t, low, true, window.RollingParabola, window.RollingParabola, polynomial(2))
}

// ofValues makes a model from a function of the window's numbers.
func ofValues(f func(x []float64) float64) func([]point, bool) event.Row {
	return func(points []point, _ bool) event.Row {
		var x []float64
		for _, p := range points {
			x = append(x, p.x)
		}
		if y := f(x); !math.IsNaN(y) && !math.IsInf(y, 0) {
			return event.Row{y}
		}
		return nil
	}
}

func meanOf(x []float64, f func(float64) float64) (mean float64) {
	for _, v := range x {
		mean += f(v) / float64(len(x))
	}
	return mean
}

func asIs(x float64) float64 { return x }

func worstFall(prices []float64) (worst float64) {
	for i, x := range prices {
		worst = min(worst, x/slices.Max(prices[:i+1])-1)
	}
	return worst
}

func TestRiskWindows(t *testing.T) {
	const target = 0.002
	returns := series(33, func(b event.Bar) float64 { return (b.Close - b.Open) / 20 })
	requireModel(t, returns, true, sortino[int](target), sortino[event.Index](target), ofValues(func(x []float64) float64 {
		return math.Sqrt(252) * (meanOf(x, asIs) - target) / math.Sqrt(meanOf(x, func(v float64) float64 { return math.Pow(min(v-target, 0), 2) }))
	}))
	requireModel(t, returns, true, given(target, risk.Omega[int]), given(target, risk.Omega[event.Index]), ofValues(func(x []float64) float64 {
		return meanOf(x, func(v float64) float64 { return max(v-target, 0) }) / meanOf(x, func(v float64) float64 { return max(target-v, 0) })
	}))
	requireModel(t, returns, true, given(0.25, risk.CVaR[int]), given(0.25, risk.CVaR[event.Index]), ofValues(func(x []float64) float64 {
		slices.Sort(x)
		return -meanOf(x[:max(len(x)/4, 1)], asIs)
	}))
	requireModel(t, returns, true, given(12.0, risk.Calmar[int]), given(12.0, risk.Calmar[event.Index]), ofValues(func(x []float64) float64 {
		prices := []float64{1}
		for i, r := range x {
			prices = append(prices, prices[i]*(1+r))
		}
		return 12 * meanOf(x, asIs) / -worstFall(prices)
	}))
	requireModel(t, series(33, ta.Close), false, risk.RollingMaxDrawdown, risk.RollingMaxDrawdown, ofValues(worstFall))
}

func TestHampelWindows(t *testing.T) {
	median := func(x []float64) float64 {
		x = slices.Sorted(slices.Values(x))
		return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
	}
	spiky := series(34, func(b event.Bar) float64 {
		move := b.Close - b.Open
		return math.Round(3 * move * move * move)
	})
	for _, sigmas := range []float64{0.5, 0.7, 3} {
		requireModel(t, spiky, true, given(sigmas, filter.Hampel[int]), given(sigmas, filter.Hampel[event.Index]), ofValues(func(x []float64) float64 {
			middle, newest := median(x), x[len(x)-1]
			for i := range x {
				x[i] = math.Abs(x[i] - middle)
			}
			if x[len(x)-1] > sigmas*1.4826*median(x) {
				return middle
			}
			return newest
		}))
	}
}

func TestAWindowKeepsNoTraceOfASpike(t *testing.T) {
	clean := walk(seeded(35), 200)
	spiked := slices.Clone(clean)
	spiked[20].Value.Close, spiked[21].Value.Volume = 1e18, 1e18
	for _, s := range list(
		two(window.RollingRegression(13)), two(window.RollingSpread(13)), two(window.RollingVWAP(13)), one(window.RollingLine(13)),
		one(window.RollingParabola(event.Index(span))), one(window.RollingReversion(13)), one(window.RollingHurst(16)),
		returns(risk.Sharpe(13, 1)), returns(risk.Sortino(13, 1, 0)), returns(risk.Calmar(13, 1)), one(risk.RollingMaxDrawdown(13)),
		candle("ohlc", risk.YangZhang(13)), one(ramp(13)), one(filter.SigmaClip(13, 1)), one(ta.HullMA(9)), two(flow.Amihud(13)),
	) {
		requireSame(t, s.slice(t, clean)[60:], s.slice(t, spiked)[60:], s.String())
	}
}
