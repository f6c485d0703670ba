// Trades joins each trade to the quote that prevailed for its ticker.
//
//	go run ./examples/trades
//	go run ./examples/trades -max-age 2s TRADES QUOTES
package main

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var (
	//go:embed trades.csv
	sampleTrades string
	//go:embed quotes.csv
	sampleQuotes string
)

func main() { program.Main() }

var program = cli.Program{
	Name: "trades",
	Usage: `[TRADES QUOTES]

TRADES has a time and the columns ticker, price and quantity; QUOTES has a time,
ticker, bid and ask. Writes time,ticker,price,quantity,bid,ask as CSV, with NaN
where a trade has no quote. With no files, it joins two small made-up ones.`,
	Setup: func(c *cli.Command) func(*stage.Pipeline, []string) error {
		var opts []operators.Option
		c.Flags.Func("max-age", "ignore a quote that is older than this `duration`, such as 2s", func(s string) error {
			age, err := time.ParseDuration(s)
			opts = append(opts, operators.MaxAge(age))
			return err
		})
		before := c.Flags.Bool("before", false, "ignore the quotes that have the trade's own time")

		return func(p *stage.Pipeline, files []string) error {
			if *before {
				opts = append(opts, operators.StrictlyBefore())
			}
			var trades stage.Stream[event.Keyed[string, trade]]
			var quotes stage.Stream[event.Keyed[string, quote]]
			switch {
			case c.Plot != "":
				return cli.UsageError("-plot: this program draws nothing")
			case len(files) == 0:
				trades = source.CSVFunc(p, "trades.csv", readTrade, source.FromReader(strings.NewReader(sampleTrades)))
				quotes = source.CSVFunc(p, "quotes.csv", readQuote, source.FromReader(strings.NewReader(sampleQuotes)))
			case len(files) == 2:
				trades, quotes = cli.Records(c, p, files[0], readTrade), cli.Records(c, p, files[1], readQuote)
			default:
				return cli.UsageError(fmt.Sprintf("give two files or none, not %d", len(files)))
			}
			cli.Write(c, operators.Map(operators.AsOfByKey(indexed(trades), quotes, opts...), toRow))
			return nil
		}
	},
}
