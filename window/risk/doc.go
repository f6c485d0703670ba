// Package risk holds measures of risk and reward, as window functions.
//
//   - Of returns, such as window.Return gives: [Sharpe], [DownsideDeviation],
//     [Sortino], [Omega], [CVaR], [Calmar].
//   - Whether all the returns so far show skill: [ProbabilisticSharpe], [DeflatedSharpe].
//   - Of prices: [RollingMaxDrawdown].
//   - The variance of returns, from bars: [Parkinson], [GarmanKlass],
//     [RogersSatchell], [YangZhang], [EwYangZhang].
//
// A size and options mean what they do for window.RollingMean, and n is the number
// of samples in the window. periods is the number of samples in a year, such as 252
// for the days of a stock exchange; with 1, a ratio is for one sample.
//
// Every function ignores NaN: it gives NaN and leaves the state untouched. Those
// that take prices do the same for a price that is not positive and finite. A ratio
// to a risk of 0 is NaN. A sample costs amortised O(1), except in [CVaR].
package risk
