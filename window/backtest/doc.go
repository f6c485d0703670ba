// Package backtest simulates trading, as window functions.
//
// A sample is a pair of a decision (A) and the market (B), as operators.Zip and
// operators.AsOf make them, and its output is the [Account] after it.
//
//   - A target is the position that you want, in units: positive if you own the
//     asset, and negative if you owe it. It trades at once or at the next chance,
//     and pays for that: [Target], [TargetOnBars], [TargetOnVolume], [TargetOnBook].
//   - A weight is a target as a share of the capital of several assets: [Basket],
//     [BasketOnBars].
//   - A quote is an offer to buy and one to sell, which wait for the market to
//     come to them: [QuotesOnBars], [QuotesOnTrades], [QuotesOnBook],
//     [QuotesOnTape].
//   - [Report] sums up one account, [Portfolio] a fixed list of them, and
//     [PortfolioByKey] accounts that come and go. [Trips] and [EndedTrip] describe
//     round trips.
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
// A NaN in the decision means that there is no new one. The position is kept, what
// was waiting may fill, and the account is marked as at any other sample. Before
// the first decision there is no account, and the outputs are NaN.
//
// A sample with a NaN in a part of the market that is read gives NaN and changes
// nothing. A sample that would make the equity infinite also gives NaN, and makes
// no trade.
package backtest
