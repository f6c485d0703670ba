// Package flow holds measures of order flow and liquidity, as window functions.
//
//   - Whether a buyer or a seller began a trade: [TickSign], [LeeReady],
//     [BulkVolume].
//   - Which side presses harder: [Imbalance], [BookFlow], [MicroPrice], [VPIN].
//   - What trading costs: [RealizedSpread], [RollSpread], [Amihud], and from bars
//     [AbdiRanaldo] and [CorwinSchultz].
//   - How events bunch together: [Hawkes].
//
// The top of a book is an event.Quote, and its mid is halfway from the bid to the
// ask. A size and options mean what they do for window.RollingMean. In the
// formulas, a prime marks the previous sample.
//
// Every function ignores NaN: it gives NaN and leaves the state untouched. A result
// that is undefined, such as a share of no volume, is NaN.
package flow
