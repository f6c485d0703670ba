package conformance

import (
	"maps"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/flow"
	"github.com/braid/braid/window/risk"
	"github.com/braid/braid/window/ta"
)

func init() {
	const period = "timeperiod"
	maps.Copy(ops, map[string]op{
		"RollingRegression": rolling(ofTwo, window.RollingRegression, window.RollingRegression),
		"RollingSpread":     rolling(ofTwo, window.RollingSpread, window.RollingSpread),
		"RollingVWAP":       rolling(ofTwo, window.RollingVWAP, window.RollingVWAP),
		"RollingLine":       rolling(ofOne, window.RollingLine, window.RollingLine),
		"RollingParabola":   rolling(ofOne, window.RollingParabola, window.RollingParabola),
		"RollingReversion":  rolling(ofOne, window.RollingReversion, window.RollingReversion),
		"RollingHurst":      with(ofOne, window.RollingHurst, "window"),
		"ExpandingSlope":    plain(ofOne, window.ExpandingSlope),
		"EwSkew":            decaying(ofOne, window.EwSkew),
		"EwKurt":            decaying(ofOne, window.EwKurt),
		"EwAlpha":           decaying(ofTwo, window.EwAlpha),
		"EwSpread":          decaying(ofTwo, window.EwSpread),
		"BayesianRegression": func(c *wiring) rows {
			return apply(c, ofTwo, window.BayesianRegression(window.BySpan(number(c, "span")), number(c, "precision"), number(c, "sigma")))
		},

		"Sharpe":             rollingWith(risk.Sharpe, risk.Sharpe, "periods"),
		"Calmar":             rollingWith(risk.Calmar, risk.Calmar, "periods"),
		"DownsideDeviation":  rollingWith(risk.DownsideDeviation, risk.DownsideDeviation, "target"),
		"Omega":              rollingWith(risk.Omega, risk.Omega, "target"),
		"CVaR":               rollingWith(risk.CVaR, risk.CVaR, "alpha"),
		"RollingMaxDrawdown": rolling(ofOne, risk.RollingMaxDrawdown, risk.RollingMaxDrawdown),
		"Parkinson":          plain(ofColumns, risk.Parkinson),
		"GarmanKlass":        plain(ofColumns, risk.GarmanKlass),
		"RogersSatchell":     plain(ofColumns, risk.RogersSatchell),
		"YangZhang":          rolling(ofColumns, risk.YangZhang, risk.YangZhang),
		"EwYangZhang":        decaying(ofColumns, risk.EwYangZhang),
		"Sortino": func(c *wiring) rows {
			return apply(c, ofOne, risk.Sortino(need[int](c, "window"), number(c, "periods"), number(c, "target")))
		},

		"Butterworth":   func(c *wiring) rows { return apply(c, ofOne, filter.Butterworth(need[int](c, "order"), band(c))) },
		"SuperSmoother": func(c *wiring) rows { return apply(c, ofOne, filter.SuperSmoother(number(c, "period"))) },
		"Decycler":      func(c *wiring) rows { return apply(c, ofOne, filter.Decycler(number(c, "period"))) },
		"Roofing":       func(c *wiring) rows { return apply(c, ofOne, filter.Roofing(number(c, "high"), number(c, "low"))) },
		"FIR":           with(ofOne, filter.FIR, "taps"),
		"FracDiff":      withBoth(ofOne, filter.FracDiff, "d", "taps"),
		"Kalman":        with2(ofOne, filter.Kalman, "process", "observation"),
		"Hampel":        rollingWith(filter.Hampel, filter.Hampel, "sigmas"),
		"ImpulseClip":   rollingWith(filter.ImpulseClip, filter.ImpulseClip, "sigmas"),
		"SigmaClip":     rollingWith(filter.SigmaClip, filter.SigmaClip, "sigmas"),
		"Schmitt":       with2(ofOne, filter.Schmitt, "lower", "upper"),
		"Hold":          with(ofOne, filter.Hold, "n"),

		"HullMA":       with(ofOne, ta.HullMA, "period"),
		"Donchian":     with(ofColumns, ta.Donchian, "period"),
		"Keltner":      withBoth(ofColumns, ta.Keltner, "period", "width"),
		"T3":           withBoth(ofOne, ta.T3, period, "vfactor"),
		"CMO":          with(ofOne, ta.CMO, period),
		"PLUS_DM":      with(ofColumns, ta.PlusDM, period),
		"MINUS_DM":     with(ofColumns, ta.MinusDM, period),
		"MAMA":         with2(ofOne, ta.MAMA, "fastlimit", "slowlimit"),
		"HT_DCPERIOD":  plain(ofOne, ta.HilbertPeriod),
		"HT_DCPHASE":   plain(ofOne, ta.HilbertPhase),
		"HT_PHASOR":    plain(ofOne, ta.HilbertPhasor),
		"HT_SINE":      plain(ofOne, ta.HilbertSine),
		"HT_TRENDLINE": plain(ofOne, ta.HilbertTrendline),
		"HT_TRENDMODE": plain(ofOne, ta.HilbertTrendMode),
		"PPO": func(c *wiring) rows {
			require.Equal(c.t, 1, need[int](c, "matype"), "the averages are exponential")
			return with2(ofOne, ta.PPO, "fastperiod", "slowperiod")(c)
		},

		"TickSign":       plain(ofOne, flow.TickSign),
		"LeeReady":       plain(ofTwo, flow.LeeReady),
		"BulkVolume":     rolling(ofOne, flow.BulkVolume, flow.BulkVolume),
		"Imbalance":      plain(ofTwo, flow.Imbalance),
		"BookFlow":       plain(ofInputs(4, bookOf), flow.BookFlow),
		"MicroPrice":     plain(ofInputs(4, bookOf), flow.MicroPrice),
		"RealizedSpread": with(ofTwo, flow.RealizedSpread, "lag"),
		"RollSpread":     rolling(ofOne, flow.RollSpread, flow.RollSpread),
		"Amihud":         rolling(ofTwo, flow.Amihud, flow.Amihud),
		"VPIN":           withBoth(ofTwo, flow.VPIN, "volume", "buckets"),
		"Hawkes":         with3(ofOne, flow.Hawkes, "base", "jump", "decay"),

		"Target": target,
		"Quotes": quotes,
		"Report": plain(ofInputs(4, func(r event.Row) backtest.Account {
			return backtest.Account{Equity: r[0], Pnl: r[1], Position: r[2], Cost: r[3]}
		}), backtest.Report),
	})
}

func number(c *wiring, name string) float64 { return need[float64](c, name) }

// withBoth is with2 for parameters of two types.
func withBoth[In, Out, X, Y any](in samples[In], f func(X, Y) window.Func[In, Out], x, y string) op {
	return func(c *wiring) rows { return apply(c, in, f(need[X](c, x), need[Y](c, y))) }
}

// rollingWith is rolling for a function with one more parameter.
func rollingWith(
	byCount func(int, float64, ...window.Option) window.Func[float64, float64],
	bySpan func(event.Index, float64, ...window.Option) window.Func[float64, float64],
	name string,
) op {
	return func(c *wiring) rows {
		x := number(c, name)
		return rolling(ofOne,
			func(n int, opts ...window.Option) window.Func[float64, float64] { return byCount(n, x, opts...) },
			func(n event.Index, opts ...window.Option) window.Func[float64, float64] { return bySpan(n, x, opts...) },
		)(c)
	}
}

func band(c *wiring) filter.Band {
	kind := need[string](c, "band")
	if one, ok := map[string]func(float64) filter.Band{"lowpass": filter.LowPass, "highpass": filter.HighPass}[kind]; ok {
		return one(number(c, "cutoff"))
	}
	two := map[string]func(low, high float64) filter.Band{"bandpass": filter.BandPass, "bandstop": filter.BandStop}
	require.Contains(c.t, two, kind)
	cutoffs := need[[2]float64](c, "cutoff")
	return two[kind](cutoffs[0], cutoffs[1])
}

// ofInputs makes each sample from one value of each of n inputs.
func ofInputs[In any](n int, sample func(event.Row) In) samples[In] {
	return func(c *wiring) stage.Stream[In] {
		require.Len(c.t, c.Inputs, n)
		all := c.rows(0)
		for i := 1; i < n; i++ {
			all = operators.Map(operators.Zip(all, c.rows(i)), func(v event.Pair[event.Row, event.Row]) event.Row {
				return slices.Concat(v.A, v.B)
			})
		}
		return operators.Map(all, sample)
	}
}

// ofColumns makes bars of four inputs, or of a high and a low.
func ofColumns(c *wiring) stage.Stream[event.Bar] {
	if len(c.Inputs) == 4 {
		return ofInputs(4, barOf)(c)
	}
	return ofInputs(2, func(r event.Row) event.Bar { return barOf(event.Row{math.NaN(), r[0], r[1], math.NaN()}) })(c)
}

func barOf(r event.Row) event.Bar {
	return event.Bar{Open: r[0], High: r[1], Low: r[2], Close: r[3], Volume: math.NaN()}
}

func bookOf(r event.Row) event.Quote {
	return event.Quote{Bid: r[0], Ask: r[1], BidSize: r[2], AskSize: r[3]}
}
