// Market cuts trades into bars for each product, ranks the products by their
// return at each close, and shows how the resting orders fared after they traded.
// It writes CSV.
//
//	go run ./examples/market
//	go run ./examples/market -every 10s -markout 2s FEED.jsonl
//
// FEED.jsonl is a capture of Coinbase's WebSocket feed, one message a line. With no
// file, it makes up a minute of trades.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type byProduct[T any] = event.Keyed[string, T]

// row is one product at one close. Returns and markouts are in basis points, which
// are hundredths of a percent.
type row struct {
	Product string
	Close   float64
	Volume  float64
	Return  float64 // from the bar's open to its close
	Rank    float64 // 1 is the highest return among the products that traded
	Markout float64 // the mean of all that are known by this close
}

func main() {
	every := flag.Duration("every", 10*time.Second, "the width of a bar")
	horizon := flag.Duration("markout", 2*time.Second, "how long after a trade its markout is taken")
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), *every, *horizon); err != nil {
		log.New(os.Stderr, "market: ", 0).Fatal(err)
	}
}

func run(ctx context.Context, stdout io.Writer, path string, every, horizon time.Duration) error {
	p := stage.NewPipeline()
	trades := readTrades(p, path)

	candle := window.Of(window.OHLCV(), func(t trade) event.Pair[float64, float64] {
		return event.Pair[float64, float64]{A: t.Price, B: t.Size}
	})
	bars := operators.ResampleByKey(trades, operators.Every(every), candle)
	// Ranks count from the lowest value, so the return is negated.
	ranks := operators.RankAcross(operators.MapValues(bars, func(b event.Bar) float64 { return -change(b.Open, b.Close) }))

	ranked := operators.MapValues(operators.AsOfByKey(bars, ranks), func(m operators.Match[event.Bar, float64]) row {
		bar := m.Left
		return row{Close: bar.Close, Volume: bar.Volume, Return: round(change(bar.Open, bar.Close)), Rank: m.Right}
	})
	marked := operators.AsOfByKey(ranked, meanMarkouts(trades, horizon))
	sink.CSVTo(operators.Map(marked, func(v byProduct[operators.Match[row, float64]]) row {
		r := v.Value.Left
		r.Product, r.Markout = v.Key, round(v.Value.Right)
		return r
	}), stdout)
	return p.Run(ctx)
}

// meanMarkouts sets each trade against its product's last price a horizon later,
// and keeps the mean gain of the resting side. A trade whose horizon lies past the
// end of the data has no markout.
func meanMarkouts(trades stage.Stream[byProduct[trade]], horizon time.Duration) stage.Stream[byProduct[float64]] {
	later := operators.AsOfByKey(operators.Delay(trades, horizon), trades, operators.NotPastEnd())
	known := operators.Keep(later, func(v byProduct[operators.Match[trade, trade]]) bool { return v.Value.Found })
	markouts := operators.MapValues(known, func(m operators.Match[trade, trade]) float64 {
		return m.Left.Side * change(m.Left.Price, m.Right.Price)
	})
	return operators.ApplyByKey(markouts, window.ExpandingMean())
}

// change is the move from one price to another, in basis points.
func change(from, to float64) float64 { return (to/from - 1) * 1e4 }

// round keeps two decimals. Adding 0 turns -0 into 0.
func round(x float64) float64 { return math.Round(x*100)/100 + 0 }
