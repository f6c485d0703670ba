// Package window holds the arithmetic: functions that give one output for each
// sample, from that sample and the ones before it.
//
// A [Func] describes such a function and holds no state. Run it over a slice
// with [Func.Slice], feed it yourself through [Func.New], or make it a stage
// with operators.Apply. All three give the same bits. [Define] makes a Func of
// your own.
//
// # The functions
//
//   - Sums and moments of a window: [RollingSum], [RollingMean], [RollingRms],
//     [RollingVar], [RollingStd], [RollingZscore], [RollingSkew], [RollingKurt].
//   - Its extrema: [RollingMinMax], [RollingMin], [RollingMax], [RollingRange],
//     [RollingArgmin], [RollingArgmax].
//   - Its order statistics: [RollingMedian], [RollingQuantile], [RollingIqr],
//     [RollingRank], [RollingMad], [RollingMedianAD].
//   - A window of pairs: [RollingCov], [RollingCorr], [RollingBeta], [RollingAlpha],
//     [RollingVWAP]. Of rows: [RollingCovMatrix], [RollingCorrMatrix].
//   - Fits: [RollingRegression], [RollingSpread], [RollingLine], [RollingParabola],
//     [RollingReversion], [RollingHurst], [BayesianRegression].
//   - Your own statistic of a window: [RollingFunc], [RollingAggregate].
//   - Everything so far: [ExpandingMean] and the other Expanding functions,
//     [Drawdown], [MaxDrawdown], [MoneyDrawdown].
//   - With weights that decay: [EwMean] and the other Ew functions.
//   - A fixed number of samples back: [Lag], [Diff], [Return], [LogReturn].
//   - Cleaning: [Ffill], [FillNa], [Clip].
//   - Bars: [OHLC], [OHLCV], [VWAP], [MergeBars], [First], [Last], [Count]. Any
//     other function reduces a bar too; see [Reducer].
//   - Bars of events and metrics: [Values], [Size], [CountDistinct],
//     [MostFrequent], [Increase], [TimeWeightedMean].
//   - Records: [MaxBy], [MinBy], [TopBy], [BottomBy], [IntSum], [Only].
//   - Several as one: [Chain] in series, [Combine] and [Table] side by side, and
//     [Of] on a part of a value. [Map] lifts a plain function.
//
// Each further family has a package:
//
//   - [github.com/braid/braid/window/filter]: smoothing and despiking.
//   - [github.com/braid/braid/window/ta]: technical indicators.
//   - [github.com/braid/braid/window/risk]: ratios, drawdowns and volatility.
//   - [github.com/braid/braid/window/flow]: order flow and liquidity.
//   - [github.com/braid/braid/window/backtest]: simulated trading.
//   - [github.com/braid/braid/window/model]: regressions on several numbers, and changes of regime.
//   - [github.com/braid/braid/window/cross]: ranks and weights among the cells of a row.
//
// # Window sizes
//
// The type of a Rolling function's size says what the window holds:
//
//	RollingMean(20)               the last 20 samples
//	RollingMean(5*time.Minute)    the samples in (t - 5m, t], on a stream of times
//	RollingMean(event.Index(50))  the samples in (t - 50, t], on any index
//
// An int or int64 is always a count. A span holds the samples that have arrived
// so far, so samples that share an index each get their own output. A size below
// 1 is an error. A window takes memory only as its samples arrive. In the
// formulas, n is the number of samples in the window.
//
// A span ends at a sample, so its result goes stale while none arrives. For the
// last five minutes every ten seconds, use operators.Sliding, and for the samples
// around the events of another stream, operators.WindowJoin.
//
// # NaN
//
// Each function has a policy for NaN. Statistics and indicators ignore
// NaN: it gives NaN and leaves the state untouched, so it takes no place in a
// window. Functions that look back a fixed number of samples, such as [Lag],
// propagate it: it keeps its place. [Ffill] and [FillNa] consume it, and [Size]
// and [Values] count it. A result that is undefined, such as the correlation with a
// constant, is NaN.
//
// A statistic of several series ignores a sample with a NaN in a part that it
// reads. A function of any type, such as [Count] or [Last], ignores only a sample
// that holds nothing but NaN.
//
// # Warm-up
//
// A window of a count of samples gives NaN until it is full. The extrema, and
// all windows over a span, answer from the first sample. [Strict], [Partial],
// [ZeroPad] and [MinSamples] change that, and [Func.Warmup] reports it.
//
// # Exactness
//
// A window's result depends only on the samples in it, up to rounding at the
// scale of those samples. A spike or an infinity that has left leaves no trace,
// a constant window has a variance of exactly 0, and small moves at a high
// level keep their digits. No threshold treats a small number as zero.
//
// Intermediate results are float64. So statistics built on squares need samples
// and deviations between 1e-145 and 1e145, and skewness and kurtosis between 1e-60
// and 1e60. Beyond that they give the right number or NaN. The extrema and the
// order statistics of a window read -0 as 0.
//
// The bits are the same on every processor, except in a function that takes a
// logarithm, an exponential or an angle from package math, which leaves its last bit
// open.
//
// # Saved states
//
// [Func.Save] and [Func.Load] keep a state across a restart, with the same bits.
//
// # Errors
//
// A constructor never fails or panics. It keeps a bad parameter in the Func, and
// [Func.Check], [Func.Slice], [Func.New] or the pipeline's Run reports it.
//
// A Func is safe for concurrent use. A [State] or a [Reducer] is not.
package window
