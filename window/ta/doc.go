// Package ta holds technical indicators, as window functions that give
// TA-Lib's numbers and have its warm-up, wherever it has the indicator.
//
// An indicator of one price takes a float64, and the others take the
// [event.Bar] that operators.Resample emits. To run the first kind on bars, use
// [window.Of] with [Close]. An indicator with several outputs gives one struct.
// In the formulas, n is the period and a prime marks the previous bar's value.
//
// # NaN
//
// Every indicator ignores NaN: if a field that it reads is NaN, it gives NaN and
// leaves its state untouched. The output is also NaN during the warm-up.
//
// Where a formula divides by zero, as that of [RSI] does for a price that has
// never moved, the result is NaN. TA-Lib gives 0 there, which reads as a strong
// signal. TA-Lib also takes some small numbers for zero; this package does not.
//
// An indicator over a window forgets an infinity once it has left. One that
// smooths recursively, like [EMA], never does.
//
// # Periods
//
// A period is a count of samples, from 1, or from 2 where an indicator says so,
// to 500 million. Periods given in the wrong order are an error.
package ta
