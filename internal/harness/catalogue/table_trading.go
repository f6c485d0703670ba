package catalogue

import (
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/flow"
	"github.com/braid/braid/window/ta"
)

var orderFlow = group{"Functions", "", []entry{
	{
		name: "flow.TickSign", formula: "of a price: the sign of its last change; NaN until there is one",
		warmup: "1", peers: peers{"TickRuleSign", "", ""},
		subjects: list(one(flow.TickSign())),
		race:     unrivalled,
	},
	{
		name: "flow.LeeReady", formula: "of a price and a mid: the sign of price − mid, or TickSign where that is 0",
		warmup: "0", peers: peers{"LeeReadySign", "", ""},
		subjects: list(picking("oc", priceAndMid, flow.LeeReady())),
		race:     unrivalled,
	},
	{
		name: "flow.BulkVolume", formula: "of returns: Φ(x / std)",
		warmup: "size - 1", peers: peers{"BulkVolumeClassifier", "", ""},
		subjects: rolling(returns, flow.BulkVolume, flow.BulkVolume),
		race:     unrivalled,
	},
	{
		name: "flow.Imbalance", formula: "(A − B) / (A + B)",
		warmup: "0", peers: peers{"OFI QueueImbalance", "", ""},
		subjects: list(two(flow.Imbalance())),
		race:     unrivalled,
	},
	{
		name: "flow.BookFlow", formula: "of books: BidSize·[Bid ≥ Bid′] − BidSize′·[Bid ≤ Bid′] − AskSize·[Ask ≤ Ask′] + AskSize′·[Ask ≥ Ask′]",
		warmup: "1", peers: peers{"ContOFI", "", ""},
		subjects: list(picking("ohlv", bookOf, flow.BookFlow())),
		race:     unrivalled,
	},
	{
		name: "flow.MicroPrice", formula: "of a book: (Bid·AskSize + Ask·BidSize) / (BidSize + AskSize)",
		warmup: "0", peers: peers{"MicroPrice", "", ""},
		subjects: list(picking("ohlv", bookOf, flow.MicroPrice())),
		race:     unrivalled,
	},
	{
		name: "flow.RealizedSpread", formula: "of a price and a mid, lag samples ago: 2·sign(price − mid)·(price − the mid now)",
		warmup: "lag", peers: peers{"RealizedSpread", "", ""},
		subjects: list(picking("oc", priceAndMid, flow.RealizedSpread(3)), picking("oc", priceAndMid, flow.RealizedSpread(1))),
		race:     unrivalled,
	},
	{
		name: "flow.RollSpread", formula: "of a price: 2·√−cov(step, step′); NaN unless that covariance is negative",
		warmup: "size + 1", peers: peers{"RollSpread", "", ""},
		subjects: list(bouncing(flow.RollSpread(13)), bouncing(flow.RollSpread(70)), bouncing(flow.RollSpread(event.Index(span), window.MinSamples(6)))),
		race:     unrivalled,
	},
	{
		name: "flow.AbdiRanaldo", formula: "of bars: √max(0, mean of 4·(c′ − m′)·(c′ − m)), where c = ln close and m = (ln high + ln low)/2",
		warmup: "n", peers: peers{"AbdiRanaldoSpread", "", ""},
		subjects: list(candle("hlc", flow.AbdiRanaldo(7))),
		race:     unrivalled,
	},
	{
		name: "flow.CorwinSchultz", formula: "of bars: the mean spread that the ranges of each two imply",
		warmup: "n", peers: peers{"CorwinSchultzSpread", "", ""},
		subjects: list(candle("hlc", flow.CorwinSchultz(7))),
		race:     unrivalled,
	},
	{
		name: "flow.Amihud", formula: "of a return and the value traded: the mean of |A| / B",
		warmup: "size - 1", peers: peers{"AmihudIlliquidity", "", ""},
		subjects: unpadded(two, flow.Amihud, flow.Amihud),
		race:     unrivalled,
	},
	{
		name: "flow.VPIN", formula: "of the volumes bought and sold: the mean of |bought − sold| / volume over the last closed buckets",
		warmup: inheritedWarmup + "until the buckets have closed", cost: "O(1) a bucket", peers: peers{"VPIN", "", ""},
		subjects: list(two(flow.VPIN(300, 3)), two(flow.VPIN(7, 20))),
		race:     unrivalled,
	},
	{
		name: "flow.Hawkes", formula: "base + jump·Σ decayᵏ·x[t−k], for k ≥ 1",
		warmup: "0", peers: peers{"HawkesIntensity", "", ""},
		subjects: list(one(flow.Hawkes(0.1, 0.7, 0.9))),
		race:     unrivalled,
	},
}}

var backtests = group{"Functions", "What a backtest ignores is a NaN in the market. A NaN decision is [no new decision](#nan).", []entry{
	{
		name: "backtest.Target", formula: "fills at once, half the fractional spread from the price",
		warmup: "0", peers: peers{"BacktestPriceTarget", "", ""},
		subjects: list(targeting("c", ta.Close, backtest.Target(0.002, terms...)), targeting("c", ta.Close, backtest.Target(0)), wavering("c", ta.Close, backtest.Target(0.001))),
		race:     unrivalled,
	},
	{
		name: "backtest.TargetOnBars", formula: "fills at the next bar's open, a tick away",
		warmup: "0", peers: peers{"BacktestOHLCTarget", "", ""},
		subjects: list(targeting("oc", itself, backtest.TargetOnBars(0.01, terms...)), wavering("oc", itself, backtest.TargetOnBars(0.02))),
		race:     unrivalled,
	},
	{
		name: "backtest.TargetOnVolume", formula: "likewise, but at most share of a bar's volume; the rest waits",
		warmup: "0", peers: peers{"BacktestOHLCVTarget", "", ""},
		subjects: list(targeting("oc", itself, backtest.TargetOnVolume(0.5, 0.01, terms...)), wavering("oc", itself, backtest.TargetOnVolume(1, 0.02))),
		race:     unrivalled,
	},
	{
		name: "backtest.Basket", formula: "for each asset, `Target` of weight · (capital + Σ equity) / price",
		warmup: "0", cost: "O(assets)", peers: peers{"BacktestPortfolioTarget", "", ""},
		subjects: list(sliced(picking("ohcv", weighting, backtest.Basket(2, 1000, 0.002, terms...)), twoAccountsRow)),
		race:     unrivalled,
	},
	{
		name: "backtest.BasketOnBars", formula: "the same at each asset's next open",
		warmup: "0", cost: "O(assets)", peers: peers{"BacktestPortfolioOHLCTarget", "", ""},
		subjects: list(sliced(picking("ohcv", weightingBars, backtest.BasketOnBars(2, 1000, 0.002, terms...)), twoAccountsRow)),
		race:     unrivalled,
	},
	{
		name: "backtest.TargetOnBook", formula: "fills at once at the far side, and what exceeds its size a tick further",
		warmup: "0", peers: peers{"BacktestL1Target", "", ""},
		subjects: list(targeting("ohl", bookOf, backtest.TargetOnBook(0.25, terms...)), wavering("ohl", bookOf, backtest.TargetOnBook(0.5))),
		race:     unrivalled,
	},
	{
		name: "backtest.QuotesOnBars", formula: "fills when the next low or high goes through a side",
		warmup: "0", peers: peers{"BacktestOHLCOrders", "", ""},
		subjects: list(quoting("hl", itself, backtest.QuotesOnBars(terms...)), lingering("hl", itself, backtest.QuotesOnBars(backtest.Limit(2)))),
		race:     unrivalled,
	},
	{
		name: "backtest.QuotesOnBook", formula: "fills when the next book's far side goes through a side",
		warmup: "0", peers: peers{"BacktestL1Orders", "", ""},
		subjects: list(quoting("ohl", bookOf, backtest.QuotesOnBook(terms...))),
		race:     unrivalled,
	},
	{
		name: "backtest.QuotesOnTrades", formula: "fills when the next trade goes through a side; exactly at it, up to share of that trade",
		warmup: "0", peers: peers{"BacktestTradesOrders", "", ""},
		subjects: list(quoting("", func(b event.Bar) pair { return pair{A: wholeClose(b), B: b.Volume} }, backtest.QuotesOnTrades(0.5, terms...))),
		race:     unrivalled,
	},
	{
		name: "backtest.QuotesOnTape", formula: "likewise, with the mid of a book as the mark",
		warmup: "0", peers: peers{"BacktestL1TradesOrders", "", ""},
		subjects: list(quoting("ohl", func(b event.Bar) backtest.Tape {
			return backtest.Tape{Price: wholeClose(b), Size: b.Volume, Book: bookOf(b)}
		}, backtest.QuotesOnTape(0.5, terms...))),
		race: unrivalled,
	},
	{
		name: "backtest.Report", formula: "`Drawdown`, `MaxDrawdown`, `Cost`, `Turnover`, `Trades`, and `Sharpe` = mean pnl / std pnl",
		warmup: "0", late: 1, peers: peers{"BacktestReport backtest_report", "", ""},
		subjects: list(picking("ohcv", accountOf, backtest.Report())),
		race:     unrivalled,
	},
	{
		name: "backtest.Trips", formula: "of round trips: `Exposure`, `Trips`, `WinRate`, `ProfitFactor`, `MeanWin`, `MeanLoss` and `MeanHeld`",
		warmup: "0", late: 3, peers: peers{"BacktestStats", "", ""},
		subjects: list(picking("ocv", swinging, backtest.Trips())),
		race:     unrivalled,
	},
	{
		name: "backtest.EndedTrip", formula: "`Side`, `Held`, `Pnl` and `Cost` of the round trip that ends here, or zeros",
		warmup: "0", peers: peers{"backtest_trades", "", ""},
		subjects: list(picking("ocv", paying, backtest.EndedTrip())),
		race:     unrivalled,
	},
	{
		name: "backtest.Carry", formula: "the account A, less position′·B at each sample",
		warmup: "0", peers: peers{"BacktestCarry", "", ""},
		subjects: list(picking("ohcv", charged, backtest.Carry())),
		race:     unrivalled,
	},
	{
		name: "backtest.Liquidation", formula: "the `Price` at which a position would be closed by force, the `Distance` to it, and whether it was `Breached`",
		warmup: "0", peers: peers{"LiquidationDistance", "", ""},
		subjects: list(picking("ohlv", paired(centred, itself), backtest.Liquidation(200, 0.002))),
		race:     unrivalled,
	},
	{
		name: "backtest.Portfolio", formula: "the same for several accounts together",
		warmup: "0", late: 1, cost: "O(accounts)", peers: peers{"PortfolioReport", "", ""},
		subjects: list(picking("ohcv", twoAccounts, backtest.Portfolio())),
		race:     unrivalled,
	},
	{
		name: "backtest.PortfolioByKey", formula: "the same and `Equity`, for keyed accounts that come and go",
		warmup: "0", late: 1, cost: "O(accounts)",
		subjects: list(picking("ohcv", func(b event.Bar) []event.Keyed[int, backtest.Account] {
			key := int(math.Float64bits(b.Close) << 12 >> 16 % 3) // from its digits, whatever its scale
			return []event.Keyed[int, backtest.Account]{{Key: key, Value: accountOf(b)}, {Key: key + 2, Value: accountOf(b)}}
		}, backtest.PortfolioByKey[int]())),
		race: unrivalled,
	},
}}

var terms = []backtest.Option{backtest.Fee(0.001), backtest.FeePerUnit(0.02), backtest.Multiplier(5), backtest.Limit(4)}

func itself(b event.Bar) event.Bar { return b }

func priceAndMid(b event.Bar) pair { return pair{A: b.Close, B: b.Open} }

func bookOf(b event.Bar) event.Quote {
	return event.Quote{Bid: b.Low, Ask: b.High, BidSize: b.Volume, AskSize: b.Open / 1000}
}

func accountOf(b event.Bar) backtest.Account {
	return backtest.Account{Equity: b.Close, Pnl: b.Open, Position: math.Round(b.High), Cost: b.Volume}
}

// swinging is an account that often changes sides.
func swinging(b event.Bar) backtest.Account {
	return backtest.Account{Equity: b.Close, Pnl: b.Close - b.Open, Position: centred(b)}
}

// paying is swinging with costs.
func paying(b event.Bar) backtest.Account {
	a := swinging(b)
	a.Cost = b.Volume
	return a
}

// weighting makes two assets of a bar, with the close and the high as their prices. The
// laws are about whole samples, so one NaN makes both NaN.
func weighting(b event.Bar) event.Pair[event.Row, event.Row] {
	if math.IsNaN(b.Open) || math.IsNaN(b.High) || math.IsNaN(b.Close) || math.IsNaN(b.Volume) {
		b.High, b.Close = math.NaN(), math.NaN()
	}
	return event.Pair[event.Row, event.Row]{A: event.Row{centred(b), 1.0 / 64}, B: event.Row{b.Close, b.High}}
}

func weightingBars(b event.Bar) event.Pair[event.Row, []event.Bar] {
	v := weighting(b)
	return event.Pair[event.Row, []event.Bar]{A: v.A, B: []event.Bar{{Open: b.Open, Close: v.B[0]}, {Open: b.Open, Close: v.B[1]}}}
}

func twoAccountsRow(accounts []backtest.Account) (row event.Row) {
	if accounts == nil {
		return slices.Repeat(event.Row{math.NaN()}, 8)
	}
	for _, a := range accounts {
		row = append(row, a.Equity, a.Pnl, a.Position, a.Cost)
	}
	return row
}

func charged(b event.Bar) event.Pair[backtest.Account, float64] {
	return event.Pair[backtest.Account, float64]{A: accountOf(b), B: 0.125}
}

// bouncing makes a subject of a function of a price that is mostly noise.
func bouncing(f window.Func[float64, float64]) subject {
	return picking("v", func(b event.Bar) float64 { return b.Volume }, f)
}

// deciding makes a subject of a backtest whose decision reads the given fields. The
// laws put NaNs in those, which must be ignored, so they go into the market too.
func deciding[D, M any](reads string, decide func(event.Bar) D, market func(event.Bar) M, f window.Func[event.Pair[D, M], backtest.Account]) subject {
	none, _ := nan.Value[event.Bar]()
	readsClose := strings.Contains(reads, "c")
	return picking(reads, func(b event.Bar) event.Pair[D, M] {
		if math.IsNaN(b.Volume) || readsClose && math.IsNaN(b.Close) {
			b = none
		}
		return event.Pair[D, M]{A: decide(b), B: market(b)}
	}, f)
}

func targetOf(b event.Bar) float64 { return math.Round(10*b.Volume) - 10 }

func quoteOf(b event.Bar) event.Quote {
	return event.Quote{Bid: math.Floor(b.Close), Ask: math.Ceil(b.Close), BidSize: b.Volume, AskSize: 1}
}

// targeting makes a subject whose target comes from the volume. market reads the
// given fields, and may read that too.
func targeting[M any](reads string, market func(event.Bar) M, f window.Func[event.Pair[float64, M], backtest.Account]) subject {
	return deciding(reads+"v", targetOf, market, f)
}

// quoting is targeting for a quote around the close.
func quoting[M any](reads string, market func(event.Bar) M, f window.Func[event.Pair[event.Quote, M], backtest.Account]) subject {
	return deciding(reads+"cv", quoteOf, market, f)
}

// wavering and lingering are those two with no decision at about one sample in five.
func wavering[M any](reads string, market func(event.Bar) M, f window.Func[event.Pair[float64, M], backtest.Account]) subject {
	return deciding(reads+"v", nowAndThen(targetOf), market, f)
}

func lingering[M any](reads string, market func(event.Bar) M, f window.Func[event.Pair[event.Quote, M], backtest.Account]) subject {
	return deciding(reads+"cv", nowAndThen(quoteOf), market, f)
}

func nowAndThen[D any](decide func(event.Bar) D) func(event.Bar) D {
	none, _ := nan.Value[D]()
	return func(b event.Bar) D {
		if math.Float64bits(b.Volume)<<12>>16%5 == 0 {
			return none
		}
		return decide(b)
	}
}
