package conformance

import (
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/backtest"
)

// terms returns the options that a case gives. fee is what it calls the fee.
func terms(c *wiring, fee string) (opts []backtest.Option) {
	for name, option := range map[string]func(float64) backtest.Option{
		fee: backtest.Fee, "fee_per_unit": backtest.FeePerUnit, "multiplier": backtest.Multiplier, "limit": backtest.Limit,
	} {
		if x, ok := param[float64](c, name); ok {
			opts = append(opts, option(x))
		}
	}
	return opts
}

// numberOr0 returns a parameter that the case may leave out.
func numberOr0(c *wiring, name string) float64 {
	x, _ := param[float64](c, name)
	return x
}

func target(c *wiring) rows {
	opts := terms(c, "fee")
	switch market := need[string](c, "market"); market {
	case "bars":
		return apply(c, targets(barOf), backtest.TargetOnBars(numberOr0(c, "tick"), opts...))
	case "book":
		return apply(c, targets(bookOf), backtest.TargetOnBook(numberOr0(c, "tick"), opts...))
	default:
		require.Equal(c.t, "price", market)
		return apply(c, ofTwo, backtest.Target(numberOr0(c, "spread"), opts...))
	}
}

// targets reads a position, and then a market of four columns.
func targets[M any](market func(event.Row) M) samples[event.Pair[float64, M]] {
	return ofInputs(5, func(r event.Row) event.Pair[float64, M] { return event.Pair[float64, M]{A: r[0], B: market(r[1:])} })
}

func quotes(c *wiring) rows {
	opts := terms(c, "maker_fee")
	switch market := need[string](c, "market"); market {
	case "bars":
		return apply(c, offers(4, barOf), backtest.QuotesOnBars(opts...))
	case "book":
		return apply(c, offers(4, bookOf), backtest.QuotesOnBook(opts...))
	default:
		require.Equal(c.t, "trades", market)
		trade := func(r event.Row) event.Pair[float64, float64] { return event.Pair[float64, float64]{A: r[0], B: r[1]} }
		return apply(c, offers(2, trade), backtest.QuotesOnTrades(number(c, "share"), opts...))
	}
}

// offers reads a bid, its size, an ask and its size, and then a market of n columns.
func offers[M any](n int, market func(event.Row) M) samples[event.Pair[event.Quote, M]] {
	return ofInputs(4+n, func(r event.Row) event.Pair[event.Quote, M] {
		return event.Pair[event.Quote, M]{A: event.Quote{Bid: r[0], BidSize: r[1], Ask: r[2], AskSize: r[3]}, B: market(r[4:])}
	})
}
