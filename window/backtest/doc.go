// Package backtest simulates trading, as window functions.
//
// A sample is a pair of a decision (A) and the market (B), as operators.Zip and
// operators.AsOf make them, and its output is the [Account] after it.
//
//   - A target is the position that you want, in units: positive if you own the
//     asset, and negative if you owe it. It trades at once or at the next chance,
//     and pays for that: [Target], [TargetOnBars], [TargetOnBook].
//   - A quote is an offer to buy and one to sell, which wait for the market to
//     come to them: [QuotesOnBars], [QuotesOnTrades], [QuotesOnBook],
//     [QuotesOnTape].
//   - [Report] sums up one account, and [Portfolio] several.
//
// # The account
//
// It starts with no cash and no position. A fill is a trade of some size, which
// is negative for a sale. The mark is the price that the position is valued at.
//
//	fees   = |size| · (FeePerUnit + |price|·Multiplier·Fee)
//	cash   = cash′ − size·price·Multiplier − fees
//	cost   = fees + size·(price − mark)·Multiplier
//	equity = cash + position·mark·Multiplier
//
// No fill takes the position past ±[Limit].
//
// # NaN
//
// A sample with a NaN in the decision, or in a part of the market that is read,
// gives NaN and leaves the account and any waiting order untouched. A sample that
// would make the equity infinite also gives NaN, and makes no trade. To stay out of
// the market while a signal warms up, turn its NaN into 0 with window.FillNa.
package backtest
