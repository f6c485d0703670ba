package catalogue

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/cross"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/flow"
	"github.com/braid/braid/window/model"
	"github.com/braid/braid/window/risk"
	"github.com/braid/braid/window/ta"
)

func TestBadParametersOfTheFamilies(t *testing.T) {
	nan, inf, low := math.NaN(), math.Inf(1), filter.LowPass(0.1)
	type checker interface {
		fmt.Stringer
		Check(event.Kind) error
	}
	for message, functions := range map[string][]checker{
		"the window is below 2":  {window.RollingLine(1), window.RollingSpread(0), risk.Sharpe(1, 1), risk.Calmar(1, 1), risk.YangZhang(1), flow.RollSpread(-1), flow.BulkVolume(1), filter.SigmaClip(1, 3)},
		"the window is below 3":  {window.RollingRegression(2), window.RollingParabola(2), filter.Hampel(2, 3), filter.ImpulseClip(2, 3)},
		"the window is below 4":  {window.RollingReversion(3)},
		"the window is below 1":  {window.RollingVWAP(0), window.RollingLine(-time.Second), risk.CVaR(0, 0.1), risk.Sortino(event.Index(0), 1, 0), flow.Amihud(0), window.RollingCovMatrix(0, []string{"a"})},
		"from 16 to 65536":       {window.RollingHurst(15), window.RollingHurst(math.MaxInt)},
		"ZeroPad has no meaning": {risk.RollingMaxDrawdown(5, window.ZeroPad()), risk.YangZhang(5, window.ZeroPad())},
		"the decay is too fast":  {window.EwSkew(window.BySpan(2)), window.EwKurt(window.BySpan(3)), window.EwKurt(window.ByAlpha(1))},
		"the decay is empty":     {window.EwSkew(window.Decay{}), risk.EwYangZhang(window.Decay{}), window.BayesianRegression(window.Decay{}, 1, 1)},
		"precision and sigma":    {window.BayesianRegression(window.BySpan(5), 0, 1), window.BayesianRegression(window.BySpan(5), 1, nan)},
		"from 1 to 256 columns":  {window.RollingCorrMatrix(5, nil), window.RollingCorrMatrix(5, make([]string, 257))},
		`columns are named "a"`:  {window.RollingCovMatrix(5, []string{"a", "b", "a"})},
		"must be at least 1":     {window.MostFrequent[string](0), filter.Hold(0)},
		"is nil":                 {window.Map[int, int](nil), window.Combine[float64, float64, float64, int](window.Lag(1), window.Lag(2), nil)},

		"periods in a year": {risk.Sharpe(5, 0), risk.Sortino(5, -1, 0), risk.Calmar(5, inf)},
		"the target":        {risk.Omega(5, nan), risk.DownsideDeviation(5, inf)},
		"alpha must be":     {risk.CVaR(5, 0), risk.CVaR(5, 1.1), risk.CVaR(5, nan)},

		"a cutoff must be": {
			filter.Butterworth(2, filter.LowPass(0)), filter.Butterworth(2, filter.HighPass(1)),
			filter.Butterworth(2, filter.BandPass(nan, 0.5)), filter.Butterworth(2, filter.BandStop(0.5, 2)),
		},
		"below the high one":             {filter.Butterworth(2, filter.BandPass(0.3, 0.3))},
		"its only option is ZeroPad":     {filter.Butterworth(2, low, window.Strict()), filter.Decycler(9, window.MinSamples(3)), filter.Roofing(40, 10, window.Partial())},
		"the band is empty":              {filter.Butterworth(2, filter.Band{})},
		"the order must be from 1 to 32": {filter.Butterworth(0, low), filter.Butterworth(math.MaxInt, low)},
		"finite and above 2":             {filter.SuperSmoother(2), filter.Decycler(nan), filter.Roofing(inf, 10)},
		"must be longer than":            {filter.Roofing(10, 40)},
		"the number of taps":             {filter.FIR(nil), filter.FracDiff(0.5, 0), filter.FracDiff(0.5, math.MaxInt)},
		"the taps":                       {filter.FIR([]float64{1, nan}), filter.FracDiff(1e200, 5)},
		"variance":                       {filter.Kalman(-1, 1), filter.Kalman(1, -1), filter.Kalman(0, 0)},
		"the number of sigmas":           {filter.Hampel(5, 0), filter.SigmaClip(5, -1)},
		"the lower threshold":            {filter.Schmitt(2, 1), filter.Schmitt(nan, 1)},

		"the period must be": {ta.T3(0, 0.7), ta.T3(math.MaxInt, 0.7), ta.HullMA(1), ta.HullMA(-4), ta.CMO(1), ta.PlusDM(1), ta.Donchian(0), ta.Keltner(0, 2)},
		"from 0 to 1":        {ta.T3(5, 1.5), backtest.QuotesOnTrades(2), backtest.QuotesOnTape(nan)},
		"the fast":           {ta.PPO(26, 12), ta.MAMA(0.05, 0.5)},
		"from 0.01 to 0.99":  {ta.MAMA(1, 0.05), ta.MAMA(0.5, nan)},

		"the window must be from":  {model.RollingRegression(3, regressors), model.DickeyFuller(4, 2), model.VarianceRatio(2, 2), model.PermutationEntropy(math.MaxInt, 3)},
		"the number of regressors": {model.RollingRegression(9, nil), model.EwRegression(window.BySpan(5), make([]string, 33))},
		`columns are named "r2"`:   {model.RollingRegression(9, []string{"r2"}), cross.Rank([]string{"r2", "r2"})},
		"there must be a column":   {cross.Demean(nil)},
		"the lower quantile":       {cross.Winsorize(priceNames, 0.9, 0.1), cross.Winsorize(priceNames, nan, 1)},
		"the barriers":             {model.Barriers(5, 0, 1), model.BarriersOnBars(5, 1, nan)},
		"the expected length":      {model.Changepoint(1, 5), model.Changepoint(nan, 5)},
		"the exit must be":         {filter.Fade(2, 2, inf), filter.Fade(2, 0, 1)},
		"the maintenance":          {backtest.Liquidation(10, 0.1)},

		"the lag":               {flow.RealizedSpread(0)},
		"bucket":                {flow.VPIN(0, 5), flow.VPIN(10, 0), flow.VPIN(10, math.MaxInt)},
		"the decay must be":     {flow.Hawkes(0, 1, 1), flow.Hawkes(0, 1, -0.1)},
		"finite and at least 0": {ta.Keltner(5, -1), flow.Hawkes(-1, 1, 0.5), backtest.Target(-0.1), backtest.TargetOnBars(nan), backtest.TargetOnBook(inf)},
		"the limit":             {backtest.Target(0, backtest.Limit(-1)), backtest.QuotesOnBars(backtest.Limit(nan))},
		"the multiplier":        {backtest.QuotesOnBook(backtest.Multiplier(0))},
		"the fee":               {backtest.Target(0, backtest.Fee(nan)), backtest.Target(0, backtest.FeePerUnit(inf))},
	} {
		for _, f := range functions {
			err := f.Check(event.Unknown)
			assert.ErrorContains(t, err, f.String()+": ")
			assert.ErrorContains(t, err, message, "%s", f)
		}
	}
}

func TestABadPriceCountsAsNaN(t *testing.T) {
	for _, price := range []float64{0, -5, math.Inf(1)} {
		bad, holed := walk(seeded(30), 200), walk(seeded(30), 200)
		for i := 0; i < len(bad); i += 23 {
			bad[i].Value.Low, bad[i].Value.Close = price, price
			holed[i].Value.Low, holed[i].Value.Close = math.NaN(), math.NaN()
		}
		for _, s := range list(
			candle("hl", risk.Parkinson()), candle("ohlc", risk.GarmanKlass()), candle("ohlc", risk.RogersSatchell()),
			candle("ohlc", risk.YangZhang(5)), candle("ohlc", risk.EwYangZhang(window.BySpan(5))), one(risk.RollingMaxDrawdown(5)),
		) {
			requireSame(t, s.slice(t, holed), s.slice(t, bad), s.String())
		}
	}
}
