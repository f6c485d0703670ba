// Pairs aligns two price feeds that tick on their own clocks, and writes their
// spread, its rolling range and their rolling correlation.
//
//	go run ./examples/pairs
//	go run ./examples/pairs -column price -window 20 A.csv B.csv
package main

import (
	"cmp"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func main() { program.Main() }

var program = cli.Program{
	Name: "pairs",
	Usage: `[A.csv B.csv]

Aligns two files on their times and writes time,a,b,spread,corr,low,high as CSV.
The spread is a - b, corr the rolling correlation of a and b, and low and high
the rolling range of the spread. With no files it runs on two generated feeds.`,
	Setup: func(c *cli.Command) func(*stage.Pipeline, []string) error {
		column := c.Flags.String("column", "price", "the `name` of the column to read, or its number from 1")
		columnB := c.Flags.String("column-b", "", "the `name` of the column in the second file, if it differs")
		size := c.Flags.Int("window", 20, "how many aligned `rows` the rolling results cover")

		return func(p *stage.Pipeline, files []string) error {
			var rows stage.Stream[row]
			nameA, nameB := "first feed", "second feed"
			switch len(files) {
			case 0:
				a, b := generate(p)
				rows = compare(a, b, *size)
				if summarize(c, rows, *size); c.Out != "" {
					cli.Write(c, rows)
				}
			case 2:
				nameA, nameB = cli.Label(files[0]), cli.Label(files[1])
				rows = compare(c.Column(p, files[0], *column), c.Column(p, files[1], cmp.Or(*columnB, *column)), *size)
				cli.Write(c, rows)
			default:
				return cli.UsageError(fmt.Sprintf("give two files or none, not %d", len(files)))
			}
			if c.Plot != "" {
				plot(p, c.Plot, rows, nameA, nameB, *size)
			}
			return nil
		}
	},
}

type prices = event.Pair[float64, float64]

type row struct{ A, B, Spread, Corr, Low, High float64 }

// compare gives one row for each time at which either feed ticked.
func compare(a, b stage.Stream[float64], size int) stage.Stream[row] {
	both := operators.CombineLatest2(a, b)
	corr := operators.Apply(both, window.RollingCorr(size))
	ranges := operators.ApplyField(both, spread, window.RollingMinMax(size))

	return operators.Map(operators.Zip(ranges, corr), func(v event.Pair[event.Pair[prices, window.MinMax], float64]) row {
		pair, band := v.A.A, v.A.B
		return row{A: pair.A, B: pair.B, Spread: spread(pair), Corr: v.B, Low: band.Min, High: band.Max}
	})
}

func spread(v prices) float64 { return v.A - v.B }

func plot(p *stage.Pipeline, path string, rows stage.Stream[row], nameA, nameB string, size int) {
	line := func(name string, field func(row) float64) sink.PlotSeries {
		return sink.Line(name, operators.Map(rows, field))
	}
	sink.Plot(p, path, "Spread and correlation of two feeds",
		sink.Panel("a: "+nameA, line("", func(r row) float64 { return r.A })),
		sink.Panel("b: "+nameB, line("", func(r row) float64 { return r.B })),
		sink.Panel("Spread",
			line("a - b", func(r row) float64 { return r.Spread }),
			sink.Band(fmt.Sprintf("range over %d rows", size), rows, func(r row) (low, high float64) { return r.Low, r.High })),
		sink.Panel(fmt.Sprintf("Correlation over %d rows", size), line("", func(r row) float64 { return r.Corr })))
}
