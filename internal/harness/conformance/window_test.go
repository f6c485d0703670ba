package conformance

import (
	"maps"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func init() {
	maps.Copy(ops, map[string]op{
		"RollingSum":      rolling(ofOne, window.RollingSum, window.RollingSum),
		"RollingMean":     rolling(ofOne, window.RollingMean, window.RollingMean),
		"RollingRms":      rolling(ofOne, window.RollingRms, window.RollingRms),
		"RollingVar":      rolling(ofOne, window.RollingVar, window.RollingVar),
		"RollingStd":      rolling(ofOne, window.RollingStd, window.RollingStd),
		"RollingZscore":   rolling(ofOne, window.RollingZscore, window.RollingZscore),
		"RollingSkew":     rolling(ofOne, window.RollingSkew, window.RollingSkew),
		"RollingKurt":     rolling(ofOne, window.RollingKurt, window.RollingKurt),
		"RollingMin":      rolling(ofOne, window.RollingMin, window.RollingMin),
		"RollingMax":      rolling(ofOne, window.RollingMax, window.RollingMax),
		"RollingMinMax":   rolling(ofOne, window.RollingMinMax, window.RollingMinMax),
		"RollingRange":    rolling(ofOne, window.RollingRange, window.RollingRange),
		"RollingArgmin":   rolling(ofOne, window.RollingArgmin, window.RollingArgmin),
		"RollingArgmax":   rolling(ofOne, window.RollingArgmax, window.RollingArgmax),
		"RollingMedian":   rolling(ofOne, window.RollingMedian, window.RollingMedian),
		"RollingIqr":      rolling(ofOne, window.RollingIqr, window.RollingIqr),
		"RollingRank":     rolling(ofOne, window.RollingRank, window.RollingRank),
		"RollingMad":      rolling(ofOne, window.RollingMad, window.RollingMad),
		"RollingMedianAD": rolling(ofOne, window.RollingMedianAD, window.RollingMedianAD),
		"RollingCov":      rolling(ofTwo, window.RollingCov, window.RollingCov),
		"RollingCorr":     rolling(ofTwo, window.RollingCorr, window.RollingCorr),
		"RollingBeta":     rolling(ofTwo, window.RollingBeta, window.RollingBeta),
		"RollingAlpha":    rolling(ofTwo, window.RollingAlpha, window.RollingAlpha),
		"RollingQuantile": func(c *wiring) rows { return rolling(ofOne, quantile[int](c), quantile[event.Index](c))(c) },

		"ExpandingSum":  plain(ofOne, window.ExpandingSum),
		"ExpandingProd": plain(ofOne, window.ExpandingProd),
		"ExpandingMean": plain(ofOne, window.ExpandingMean),
		"ExpandingVar":  plain(ofOne, window.ExpandingVar),
		"ExpandingStd":  plain(ofOne, window.ExpandingStd),
		"ExpandingSkew": plain(ofOne, window.ExpandingSkew),
		"ExpandingKurt": plain(ofOne, window.ExpandingKurt),
		"ExpandingMin":  plain(ofOne, window.ExpandingMin),
		"ExpandingMax":  plain(ofOne, window.ExpandingMax),
		"Drawdown":      plain(ofOne, window.Drawdown),
		"MaxDrawdown":   plain(ofOne, window.MaxDrawdown),
		"Ffill":         plain(ofOne, window.Ffill),

		"EwMean":   decaying(ofOne, window.EwMean),
		"EwRms":    decaying(ofOne, window.EwRms),
		"EwVar":    decaying(ofOne, window.EwVar),
		"EwStd":    decaying(ofOne, window.EwStd),
		"EwZscore": decaying(ofOne, window.EwZscore),
		"EwCov":    decaying(ofTwo, window.EwCov),
		"EwCorr":   decaying(ofTwo, window.EwCorr),
		"EwBeta":   decaying(ofTwo, window.EwBeta),

		"Lag":       with(ofOne, window.Lag, "n"),
		"Diff":      with(ofOne, window.Diff, "n"),
		"Return":    with(ofOne, window.Return, "n"),
		"LogReturn": with(ofOne, window.LogReturn, "n"),
		"FillNa":    with(ofOne, window.FillNa, "fill"),
		"Clip":      with2(ofOne, window.Clip, "lower", "upper"),
	})
}

// samples makes the input of a window function from those of a case.
type samples[In any] func(*wiring) stage.Stream[In]

func ofOne(c *wiring) floats {
	require.Len(c.t, c.Inputs, 1)
	return c.floats(0)
}

func ofTwo(c *wiring) stage.Stream[event.Pair[float64, float64]] {
	require.Len(c.t, c.Inputs, 2)
	return operators.Zip(c.floats(0), c.floats(1))
}

// apply runs f, and lays out the fields of its output in their order.
func apply[In, Out any](c *wiring, in samples[In], f window.Func[In, Out]) rows {
	layout, err := flat.Of[Out]("out", nil)
	require.NoError(c.t, err)
	return operators.Map(operators.Apply(in(c), f), func(v Out) event.Row { return layout.Append(nil, &v) })
}

// need returns a parameter that the case must have.
func need[T any](c *wiring, name string) T {
	v, ok := param[T](c, name)
	require.True(c.t, ok, "no parameter %q", name)
	return v
}

// plain, with, with2 and with3 make the op of a function of the named parameters.
func plain[In, Out any](in samples[In], f func() window.Func[In, Out]) op {
	return func(c *wiring) rows { return apply(c, in, f()) }
}

func with[In, Out, X any](in samples[In], f func(X) window.Func[In, Out], x string) op {
	return func(c *wiring) rows { return apply(c, in, f(need[X](c, x))) }
}

func with2[In, Out, X any](in samples[In], f func(X, X) window.Func[In, Out], x, y string) op {
	return func(c *wiring) rows { return apply(c, in, f(need[X](c, x), need[X](c, y))) }
}

func with3[In, Out, X, Y any](in samples[In], f func(X, Y, Y) window.Func[In, Out], x, y, z string) op {
	return func(c *wiring) rows { return apply(c, in, f(need[X](c, x), need[Y](c, y), need[Y](c, z))) }
}

func rolling[In, Out any](
	in samples[In],
	byCount func(int, ...window.Option) window.Func[In, Out],
	bySpan func(event.Index, ...window.Option) window.Func[In, Out],
) op {
	return func(c *wiring) rows {
		warmup := choice(c, "warmup", map[string]window.Option{"strict": window.Strict(), "expanding": window.Partial(), "zero": window.ZeroPad()})
		if span, ok := param[event.Index](c, "span"); ok {
			return apply(c, in, bySpan(span, warmup))
		}
		return apply(c, in, byCount(need[int](c, "window"), warmup))
	}
}

func quantile[S event.Span](c *wiring) func(S, ...window.Option) window.Func[float64, float64] {
	return func(size S, opts ...window.Option) window.Func[float64, float64] {
		return window.RollingQuantile(size, need[float64](c, "q"), opts...)
	}
}

func decaying[In any](in samples[In], f func(window.Decay) window.Func[In, float64]) op {
	return func(c *wiring) rows {
		for name, by := range map[string]func(float64) window.Decay{
			"alpha": window.ByAlpha, "span": window.BySpan, "com": window.ByCenterOfMass, "halflife": window.ByHalfLife[float64],
		} {
			if x, ok := param[float64](c, name); ok {
				return apply(c, in, f(by(x)))
			}
		}
		return apply(c, in, f(window.ByHalfLife(need[event.Index](c, "halflife_index"))))
	}
}
