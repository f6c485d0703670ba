// Package model holds statistical models and tests of a series, as window functions.
//
//   - One number explained by others: [RollingRegression], [EwRegression],
//     [KalmanRegression].
//   - Whether a series reverts, trends or is noise: [DickeyFuller], [VarianceRatio],
//     [PermutationEntropy].
//   - When its behaviour changed: [Changepoint], [HiddenMarkov].
//   - Labels to train a model on: [Barriers], [BarriersOnBars].
//
// Windows count samples. In the formulas, a prime marks the previous sample.
//
// Every function ignores NaN: it gives NaN and leaves the state untouched. A result
// that is undefined, such as a fit to a constant, is NaN.
package model
