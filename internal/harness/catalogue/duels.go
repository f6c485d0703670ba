package catalogue

import (
	"slices"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/cross"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/flow"
	"github.com/braid/braid/window/model"
	"github.com/braid/braid/window/risk"
	"github.com/braid/braid/window/ta"
)

// duels has a race for each of screamer's functions that braid has too.
func duels() []duel {
	const n = DuelSize
	return slices.Concat(windowDuels(n), indicatorDuels(n), filterDuels(n), tradingDuels(n), modelDuels(n), recipeDuels())
}

func windowDuels(n int) []duel {
	decay := window.BySpan(float64(n))
	return []duel{
		versus("RollingSum(n)(c)", window.RollingSum(n)),
		versus("RollingMean(n)(c)", window.RollingMean(n)),
		versus("RollingRms(n)(c)", window.RollingRms(n)),
		versus("RollingVar(n)(c)", window.RollingVar(n)),
		versus("RollingStd(n)(c)", window.RollingStd(n)),
		versus("RollingZscore(n)(c)", window.RollingZscore(n)),
		versus("RollingSkew(n)(c)", window.RollingSkew(n)),
		versus("RollingKurt(n)(c)", window.RollingKurt(n)),
		versus("RollingMin(n)(c)", window.RollingMin(n)),
		versus("RollingMax(n)(c)", window.RollingMax(n)),
		versus("RollingMinMax(n)(c)", window.RollingMinMax(n)),
		versus("RollingRange(n)(c)", window.RollingRange(n)),
		versus("RollingArgmin(n)(c)", window.RollingArgmin(n)),
		versus("RollingArgmax(n)(c)", window.RollingArgmax(n)),
		versus("RollingMedian(n)(c)", window.RollingMedian(n)).starting("answers from the first sample", "waits for a full window, unless given `Partial()`"),
		versus("RollingIqr(n)(c)", window.RollingIqr(n)),
		versus("RollingRank(n)(c)", window.RollingRank(n)),
		versus("RollingMad(n)(c)", window.RollingMad(n)),
		versus("RollingMedianAD(n)(c)", window.RollingMedianAD(n)),
		versus("RollingQuantile(n, 0.9)(c)", window.RollingQuantile(n, 0.9)),
		versus("RollingCov(n)(c, v)", window.RollingCov(n)),
		versus("RollingCorr(n)(c, v)", window.RollingCorr(n)),
		versus("RollingBeta(n)(c, v)", window.RollingBeta(n)),
		versus("RollingAlpha(n)(c, v)", window.RollingAlpha(n)),
		versus("RollingSpread(n)(c, v)", window.RollingSpread(n)),
		versus("RollingVWAP(n)(c, c, c, v)", window.RollingVWAP(n)).allowing("takes a bar, and weighs its typical price", "takes any price, and a volume"),
		versus("RollingLinearRegression(n)(c, v)", window.RollingRegression(n)),
		versus("RollingPoly1(n)(c) => (r, screamer.RollingPoly1(n, 1)(c))", window.RollingLine(n)),
		versus("RollingPoly2(n)(c) => (r, screamer.RollingPoly2(n, 1)(c), screamer.RollingPoly2(n, 2)(c))", window.RollingParabola(n)),
		versus("RollingOU(n)(c) => (r, screamer.RollingOU(n, output='mean')(c), screamer.RollingOU(n, output='std')(c))", window.RollingReversion(n)),
		versus("RollingHurst(64)(ret)", window.RollingHurst(64)),

		versus("ExpandingSum()(c)", window.ExpandingSum()),
		versus("ExpandingMean()(c)", window.ExpandingMean()),
		versus("ExpandingVar()(c)", window.ExpandingVar()),
		versus("ExpandingStd()(c)", window.ExpandingStd()),
		versus("ExpandingSkew()(c)", window.ExpandingSkew()),
		versus("ExpandingKurt()(c)", window.ExpandingKurt()),
		versus("ExpandingMin()(c)", window.ExpandingMin()),
		versus("ExpandingMax()(c)", window.ExpandingMax()),
		versus("ExpandingSlope()(c)", window.ExpandingSlope()),
		versus("ExpandingProd()(growth)", window.ExpandingProd()),
		versus("Drawdown()(c)", window.Drawdown()),
		versus("MaxDrawdown()(c)", window.MaxDrawdown()),
		versus("First()(c)", window.First[float64]()),
		versus("Last()(c)", window.Last[float64]()),

		versus("EwMean(span=n)(c)", window.EwMean(decay)),
		versus("EwRms(span=n)(c)", window.EwRms(decay)),
		versus("EwVar(span=n)(c)", window.EwVar(decay)),
		versus("EwStd(span=n)(c)", window.EwStd(decay)),
		versus("EwZscore(span=n)(c)", window.EwZscore(decay)),
		versus("EwSkew(span=n)(c)", window.EwSkew(decay)),
		versus("EwKurt(span=n)(c)", window.EwKurt(decay)),
		versus("EwCov(span=n)(c, v)", window.EwCov(decay)),
		versus("EwCorr(span=n)(c, v)", window.EwCorr(decay)),
		versus("EwBeta(span=n)(c, v)", window.EwBeta(decay)),
		versus("EwAlpha(span=n)(c, v)", window.EwAlpha(decay)),
		versus("EwSpread(span=n)(c, v)", window.EwSpread(decay)),
		versus("BayesianRegression(span=n)(c, v)", window.BayesianRegression(decay, 1, 1)),

		versus("Lag(n)(c)", window.Lag(n)),
		versus("Diff(n)(c)", window.Diff(n)),
		versus("Return(n)(c)", window.Return(n)),
		versus("LogReturn(n)(c)", window.LogReturn(n)),
		versus("Clip(95, 105)(c)", window.Clip(95, 105)),
		versus("Ffill()(gappy)", window.Ffill()),
		versus("FillNa(-1)(gappy)", window.FillNa(-1)),
	}
}

func indicatorDuels(n int) []duel {
	return []duel{
		versus("WMA(n)(c)", ta.WMA(n)),
		versus("TRIMA(n)(c)", ta.TRIMA(n)),
		versus("KAMA(n)(c)", ta.KAMA(n)),
		versus("TRIX(n)(c)", ta.TRIX(n)).starting(atOnce, asTALib),
		versus("HullMA(n)(c)", ta.HullMA(n)).within(1e-7), // screamer's running sums drift
		versus("DEMA(span=n)(c)", ta.DEMA(n)).starting(atOnce, asTALib),
		versus("TEMA(span=n)(c)", ta.TEMA(n)).starting(atOnce, asTALib),
		versus("RollingRSI(n)(c)", ta.RSI(n)),
		versus("MACD(12, 26, 9)(c)", ta.MACD(12, 26, 9)).starting(atOnce, asTALib),
		versus("BollingerBands(n, 2)(c) => r[:, [1]] + (r[:, ::-1] - r[:, [1]]) * ((n - 1) / n) ** 0.5", ta.Bollinger(n, 2, 2)).allowing("divides the variance by n − 1", "divides it by n, as TA-Lib does"),
		versus("StochRSI(n, n, 1, 3)(c)", ta.StochRSI(n, n, 3)),
		versus("TrueRange()(h, l, c)", ta.TrueRange()),
		versus("ATR(n)(h, l, c)", ta.ATR(n)),
		versus("NATR(n)(h, l, c)", ta.NATR(n)),
		versus("WilliamsR(n)(h, l, c)", ta.WilliamsR(n)),
		versus("CCI(n)(h, l, c)", ta.CCI(n)).within(1e-7),
		versus("PlusDI(n)(h, l, c)", ta.PlusDI(n)),
		versus("MinusDI(n)(h, l, c)", ta.MinusDI(n)),
		versus("DX(n)(h, l, c)", ta.DX(n)),
		versus("ADXR(n)(h, l, c)", ta.ADXR(n)),
		versus("ADX(n)(h, l, c) => r[:, 2]", ta.ADX(n)).allowing("also gives both directional indicators", "gives the ADX alone"),
		versus("PlusDM(n)(h, l)", ta.PlusDM(n)).starting(ownWarmup, taLibWarmup),
		versus("MinusDM(n)(h, l)", ta.MinusDM(n)).starting(ownWarmup, taLibWarmup),
		versus("Stoch(n, 3, 3)(h, l, c)", ta.Stochastic(n, 3, 3)),
		versus("UltimateOscillator(7, 14, 28)(h, l, c)", ta.UltimateOscillator(7, 14, 28)),
		versus("OBV()(c, v)", ta.OBV()),
		versus("AD()(h, l, c, v)", ta.AD()),
		versus("ADOSC(3, 10)(h, l, c, v)", ta.ADOSC(3, 10)).starting(ownWarmup, taLibWarmup),
		versus("MFI(n)(h, l, c, v)", ta.MFI(n)),
		versus("BOP()(o, h, l, c)", ta.BOP()),
		versus("DonchianChannels(n)(h, l)", ta.Donchian(n)),
		versus("KeltnerChannels(n, 2)(h, l, c)", ta.Keltner(n, 2)).starting(atOnce, asTALib),
		versus("DominantCycle()(c)", ta.HilbertPeriod()).starting(ownWarmup, taLibWarmup).within(1e-6),
		versus("HilbertPhasor()(c)", ta.HilbertPhasor()).differing(rescaled, taLibScale),
		versus("CycleSine()(c)", ta.HilbertSine()).starting(ownWarmup, taLibWarmup).within(1e-6),
		versus("InstantaneousTrendline()(c)", ta.HilbertTrendline()).starting(ownWarmup, taLibWarmup),
		versus("TrendMode()(c)", ta.HilbertTrendMode()).starting(ownWarmup, taLibWarmup),
		versus("MAMA(0.5, 0.05)(c)", ta.MAMA(0.5, 0.05)).starting(ownWarmup, taLibWarmup).within(1e-6),
	}
}

func filterDuels(n int) []duel {
	return []duel{
		versus("Butter(4, 0.1)(c)", filter.Butterworth(4, filter.LowPass(0.1))).starting(fromRest, steady),
		versus("ButterHighpass(4, 0.1)(c)", filter.Butterworth(4, filter.HighPass(0.1))).starting(fromRest, steady),
		versus("ButterBandpass(4, 0.1, 0.4)(c)", filter.Butterworth(4, filter.BandPass(0.1, 0.4))).starting(fromRest, steady),
		versus("ButterBandstop(4, 0.1, 0.4)(c)", filter.Butterworth(4, filter.BandStop(0.1, 0.4))).starting(fromRest, steady),
		versus("SuperSmoother(20)(c)", filter.SuperSmoother(20)).starting(fromRest, steady),
		versus("Decycler(60)(c)", filter.Decycler(60)).starting(fromRest, steady),
		versus("RoofingFilter(48, 10)(c)", filter.Roofing(48, 10)).starting(fromRest, steady),
		versus("MovingAverage([(n - k) / 8 for k in range(n)])(c)", ramp(n)),
		versus("FracDiff(0.4, n, 0)(c)", filter.FracDiff(0.4, n)),
		versus("KalmanFilter(0.1, 2)(c)", filter.Kalman(0.1, 2)).starting("starts from 0", "starts at the first sample"),
		versus("Hampel(n, 3)(c)", filter.Hampel(n, 3)).differing(fedBack, asTheyCame),
		versus("ImpulseClip(n, 4)(c)", filter.ImpulseClip(n, 4)).differing(fedBack, asTheyCame),
		versus("RollingSigmaClip(n, -3, 3)(c)", filter.SigmaClip(n, 3)).differing("leaves clipped samples out of the window, and corrects for that", "uses the plain mean and deviation of the samples before"),
		versus("SchmittTrigger(-0.3, 0.3)(z)", filter.Schmitt(-0.3, 0.3)),
		versus("CusumFilter(1, 0.01)(z)", filter.Cusum(1, 0.01)),
		versus("BandSignal(0.3, 0.1, 0.45)(z)", filter.Fade(0.3, 0.1, 0.45)),
		versus("Hold(3)(pulse)", filter.Hold(3)),
	}
}

func tradingDuels(n int) []duel {
	const (
		taker = "taker_fee=0.001, fee_per_contract=0.02, **limits"
		maker = "maker_fee=0.001, taker_fee=0.001, maker_fee_per_contract=0.02, taker_fee_per_contract=0.02, **limits"
	)
	return []duel{
		versus("RollingSharpe(n, 252)(ret)", risk.Sharpe(n, 252)),
		versus("RollingDownsideDeviation(n, 1e-4)(ret)", risk.DownsideDeviation(n, 1e-4)),
		versus("RollingSortino(n, 252, 0)(ret)", risk.Sortino(n, 252, 0)),
		versus("RollingOmega(n, 0)(ret)", risk.Omega(n, 0)),
		versus("RollingCVaR(n, 0.25)(ret)", risk.CVaR(n, 0.25)),
		versus("RollingMaxDrawdown(n)(c)", risk.RollingMaxDrawdown(n)),
		versus("RollingCalmar(n, 252)(ret) => with_first_return(r)", risk.Calmar(n, 252)).allowing("leaves the window's first return out of the drawdown", "counts all n returns"),
		versus("RollingYangZhangVar(n)(o, h, l, c)", risk.YangZhang(n)).within(1e-14),
		versus("EwYangZhangVar(span=n)(o, h, l, c)", risk.EwYangZhang(window.BySpan(float64(n)))).starting(firstBar, secondBar).within(1e-14),
		versus("RollingBipowerVar(n)(z)", risk.Bipower(n)),

		versus("TickRuleSign()(c)", flow.TickSign()),
		versus("LeeReadySign()(c, o)", flow.LeeReady()),
		versus("BulkVolumeClassifier(n)(ret)", flow.BulkVolume(n)),
		versus("OFI()(c, v)", flow.Imbalance()),
		versus("QueueImbalance()(c, v)", flow.Imbalance()),
		versus("ContOFI()(l, h, v, depth)", flow.BookFlow()),
		versus("MicroPrice()(l, h, v, depth)", flow.MicroPrice()),
		versus("RealizedSpread(3)(c, o)", flow.RealizedSpread(3)),
		versus("RollSpread(n)(v)", flow.RollSpread(n)),
		versus("AbdiRanaldoSpread(n)(h, l, c)", flow.AbdiRanaldo(n)),
		versus("CorwinSchultzSpread(n)(h, l, c)", flow.CorwinSchultz(n)),
		versus("AmihudIlliquidity(n)(ret, v)", flow.Amihud(n)),
		versus("VPIN(300, n)(c, v)", flow.VPIN(300, n)),
		versus("HawkesIntensity(0.9, 0.7, 0.1)(v)", flow.Hawkes(0.1, 0.7, 0.9)),

		versus("BacktestPriceTarget(0.002, 0.001, fee_per_contract=0.02, **limits)(target, c)", backtest.Target(0.002, terms...)),
		versus("BacktestOHLCTarget(slippage=0.01, slippage_unit='price', "+taker+")(target, o, h, l, c) => cost_against_close(r)", backtest.TargetOnBars(0.01, terms...)).
			allowing(onlyFees, alsoLoss),
		versus("BacktestOHLCVTarget(0.5, slippage=0.01, slippage_unit='price', "+taker+")(target, o, h, l, c, v) => cost_against_close(r)", backtest.TargetOnVolume(0.5, 0.01, terms...)).
			allowing(onlyFees, alsoLoss),
		versus("BacktestPortfolioTarget(1e-6, 1e-6, initial_capital=1000)(weights, marks)", backtest.Basket(2, 1000, 2e-6, backtest.Fee(1e-6))).ofTwoAccounts().
			allowing(standsStill, nanAccount),
		versus("BacktestPortfolioOHLCTarget(1e-6, 1e-6, initial_capital=1000)(weights, opens, marks, marks, marks) => costs_against_marks(r)", backtest.BasketOnBars(2, 1000, 2e-6, backtest.Fee(1e-6))).ofTwoAccounts().
			allowing(onlyFees, alsoLoss),
		versus("BacktestL1Target(tick_size=0.25, "+taker+")(target, l, h, v, depth)", backtest.TargetOnBook(0.25, terms...)),
		versus("BacktestOHLCOrders(fill='breach', "+maker+")(*quote, o, h, l, c) => cost_against_close(r)", backtest.QuotesOnBars(terms...)).
			allowing("lets a quote rest during its own bar, counts only fees as the cost, and by default fills at a touch", "lets it rest during the next, also counts what a fill lost against the close, and fills when the price goes through"),
		versus("BacktestL1Orders("+maker+")(*quote, l, h, v, depth)", backtest.QuotesOnBook(terms...)).allowing(ownSample, nextSample),
		versus("BacktestTradesOrders(participation_ratio=0.5, "+maker+")(*quote, c, v)", backtest.QuotesOnTrades(0.5, terms...)).allowing(ownSample, nextSample),
		versus("BacktestL1TradesOrders(participation_ratio=0.5, "+maker+")(*quote, l, h, v, depth, c, v)", backtest.QuotesOnTape(0.5, terms...)).allowing(ownSample, nextSample),
		versus("BacktestReport()(*account) => r[:, [0, 4, 1, 2, 3, 5]]", backtest.Report()),
		versus("BacktestStats()(*swinging) => r[:, :7]", backtest.Trips()).allowing("also gives a Sortino and a Calmar ratio", "leaves those to package `risk`"),
		versus("backtest_trades(trades) => ended_trips(r)", backtest.EndedTrip()).allowing("lists the trips, with one that is still open", "gives each at the sample that ends it"),
		versus("BacktestCarry()(*account, *charge)", backtest.Carry()).allowing("takes a price and a rate, and skips a row in which one is NaN", "takes their product, and charges nothing for a NaN"),
		versus("LiquidationDistance(200, 0.002)(z, o, h, l)", backtest.Liquidation(200, 0.002)),
		versus("PortfolioReport()(accounts) => r[:, [0, 4, 1, 2, 3, 5]]", backtest.Portfolio()),
	}
}

// withoutResidual turns the columns of screamer's multiple regressions into braid's.
const withoutResidual = " => np.delete(r, 1, axis=1)"

func modelDuels(n int) []duel {
	return []duel{
		versus("RollingMultiRegression(n, 2)(c, o, v)"+withoutResidual, model.RollingRegression(n, regressors)).allowing(residual, noResidual),
		versus("EwMultiRegression(2, span=n)(c, o, v)"+withoutResidual, model.EwRegression(window.BySpan(float64(n)), regressors)).allowing(residual, noResidual),
		versus("KalmanRegression(1e-4 / (1 + 1e-4), 0.5, 1)(c, v)", model.KalmanRegression(1e-4, 0.5, 1)).allowing("takes δ", "takes the variance δ / (1 − δ)"),
		versus("RollingADF(n, 1)(c)", model.DickeyFuller(n, 1)),
		versus("RollingVarianceRatio(n, 2)(ret)", model.VarianceRatio(n, 2)),
		versus("RollingPermutationEntropy(n, 3)(c)", model.PermutationEntropy(n, 3)),
		versus("BayesianChangepoint(50, n)(z)", model.Changepoint(50, n)),
		versus("RollingHMM(720, 240)(regimes)", model.HiddenMarkov(720, 240)).
			differing("starts each fit from the one before", "starts each fit afresh, so no older sample counts"),
		versus("TripleBarrier(n, 0.004, 0.003)(c)", model.Barriers(n, 0.004, 0.003)),
		versus("TripleBarrierOHLC(n, 0.004, 0.003)(o, h, l, c)", model.BarriersOnBars(n, 0.004, 0.003)),

		versus("CrossDemean()(prices)", cross.Demean(priceNames)),
		versus("CrossZscore()(prices)", cross.Zscore(priceNames)).allowing("gives 0 for a row of equal cells", "gives NaN, as every z-score does"),
		versus("CrossStd()(prices)", cross.Std()),
		versus("CrossNormalize(2)(prices)", cross.Weights(priceNames, 2)),
		versus("CrossRank()(prices)", cross.Rank(priceNames)),
		versus("CrossTopBottom(1)(prices)", cross.TopBottom(priceNames, 1)),
		versus("CrossWinsorize(0.1, 0.8)(prices)", cross.Winsorize(priceNames, 0.1, 0.8)),
	}
}

func recipeDuels() []duel {
	return append(cooked(
		"Abs()(z)", "Acos()(z)", "Asin()(z)", "Atan()(z)", "Ceil()(z)", "Cos()(z)", "Cube()(z)",
		"Elu()(z)", "Erf()(z)", "Erfc()(z)", "Exp()(z)", "Floor()(z)", "Identity()(z)", "NegPart()(z)",
		"PosPart()(z)", "Relu()(z)", "Round()(z)", "Sigmoid()(z)", "Sign()(z)", "Sin()(z)",
		"Softsign()(z)", "Square()(z)", "Tanh()(z)", "Log()(c)", "Sqrt()(c)", "Power(2)(c)", "Linear(2, 3)(c)",
		"Linear2(2, 3, 5)(c, v)", "Atan2()(c, v)", "Cart2Polar()(c, v)", "Hypot()(c, v)", "Polar2Cart()(c, v)", "SignedVolume()(c, v)", "EffectiveSpread()(c, o)",
		"CumSum()(c)", "CumProd()(growth)", "CumMin()(c)", "CumMax()(c)", "Diff2()(c)", "Momentum(n)(c)", "ROCP(n)(c)",
		"ROC(n)(c)", "ROCR(n)(c)", "Detrend(n)(c)", "RollingPercentile(n)(c)", "RollingTSF(n)(c)",
		"RollingUpsideDeviation(n)(z)", "RollingHitRate(n)(z)", "RollingOrderImbalance(n)(z)", "RollingRealizedSkew(n)(z)",
		"RollingRealizedKurt(n)(z)", "RollingJumpShare(n)(z)", "RollingResidualStd(n)(c, v)", "EwResidualStd(alpha=0.5)(c, v)",
		"RollingInfoRatio(n, 4)(c, o)", "RollingKyleLambda(n)(v, c)", "EwKyleLambda(alpha=0.5)(v, c)", "Propagator(3, 2, 3)(z)",
		"RollingParkinsonVar(n)(h, l)", "RollingParkinsonVol(n)(h, l)", "RollingGarmanKlassVar(n)(o, h, l, c)", "RollingGarmanKlassVol(n)(o, h, l, c)",
		"RollingRogersSatchellVar(n)(o, h, l, c)", "RollingRogersSatchellVol(n)(o, h, l, c)", "RollingYangZhangVol(n)(o, h, l, c)", "EwParkinsonVar(alpha=0.5)(h, l)",
		"EwParkinsonVol(alpha=0.5)(h, l)", "EwGarmanKlassVar(alpha=0.5)(o, h, l, c)", "EwGarmanKlassVol(alpha=0.5)(o, h, l, c)", "EwRogersSatchellVar(alpha=0.5)(o, h, l, c)",
		"EwRogersSatchellVol(alpha=0.5)(o, h, l, c)",
		"RollingTLSBeta(n)(c, v)",
		"BacktestTradesTarget()(target, c, v)",
	),
		cooked("Selu()(z)")[0].within(1e-5).allowing("rounds its two constants to five or six digits", "has twelve"),
		cooked("EwYangZhangVol(alpha=0.5)(o, h, l, c)")[0].starting(firstBar, secondBar),
		cooked("CycleFrequency()(c)")[0].starting(ownWarmup, taLibWarmup).within(1e-6),
		cooked("CyclePhase()(c)")[0].starting(ownWarmup, taLibWarmup).within(1e-4),
		cooked("CycleAmplitude()(c)")[0].differing(rescaled, taLibScale),
		cooked("ExpandingMultiRegression(2)(c, o, v)" + withoutResidual)[0].allowing(residual, noResidual),
		cooked("forecast_pairs(c, v, count=n) => np.append([np.nan] * n, r[0][:-n]), np.append(v[:n], r[1][:-n])")[0].
			allowing("gives a pair at its feature's place", "gives it at its target's, when both are known"),
	)
}

// The differences that several functions share: what screamer does, and what braid does.
const (
	atOnce, asTALib         = "averages as `EwMean` does, from the first sample", "starts its averages as TA-Lib does; the two then converge"
	ownWarmup, taLibWarmup  = "has a warm-up of its own", "has TA-Lib's; the two then converge"
	rescaled, taLibScale    = "corrects the phasor for its filter's gain", "gives TA-Lib's phasor"
	fromRest, steady        = "starts from rest", "starts at the steady state of the first sample, or from rest with `window.ZeroPad()`"
	fedBack, asTheyCame     = "feeds its replacements back into the window", "keeps the samples as they came"
	firstBar, secondBar     = "takes in the first bar", "starts at the second, the first with a close before it"
	ownSample, nextSample   = "lets a quote rest during its own sample", "lets it rest during the next, so none fills on the data that made it"
	onlyFees, alsoLoss      = "counts fees and slippage as the cost", "also counts what a fill lost against the close"
	standsStill, nanAccount = "repeats the account of an asset that has no price", "gives NaN for it, which `backtest.Portfolio` takes as standing still"
	residual, noResidual    = "also gives the residual", "leaves that to you: the first cell less the forecast"
)
