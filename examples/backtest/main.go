// Backtest trades one price against another, on the bet that a gap between them
// will close, and reports what that would have earned.
//
//	go run ./examples/backtest
//	go run ./examples/backtest -out equity.csv -plot equity.svg A.csv B.csv
//	go run ./examples/backtest -sweep window=100,300 -sweep entry=1.5,2,2.5 A.csv B.csv
package main

import (
	"cmp"
	"fmt"

	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
)

func main() { program.Main() }

var program = cli.Program{
	Name: "backtest",
	Usage: `[A.csv B.csv]

Aligns two files on their times and fits a to b over a rolling window. z is the
distance of a from that fit, in standard errors. Beyond -entry it sells the dear
side and buys the cheap one, and within -exit it closes both. Each order trades
at the prices of the next row.

It writes time,a,b,z,units_a,units_b,equity as CSV, and a report to standard
error. With -out, with -sweep, or with no files (which runs it on generated
prices), the report goes to standard output.`,
	Setup: func(c *cli.Command) func(*stage.Pipeline, []string) error {
		column := c.Flags.String("column", "price", "the `name` of the column to read, or its number from 1")
		columnB := c.Flags.String("column-b", "", "the `name` of the column in the second file, if it differs")
		base := strategy{window: 200, entry: 2, exit: 0.5, stake: 10_000, fee: 0.0001}
		base.addFlags(c.Flags)
		var sweeps []string
		c.Flags.Func("sweep", "try each value in `flag=a,b,c` for window, entry, exit, stake or fee; may be repeated", func(s string) error {
			sweeps = append(sweeps, s)
			return nil
		})

		return func(p *stage.Pipeline, files []string) error {
			strategies, err := sweep(base, sweeps)
			if err != nil {
				return cli.UsageError(err.Error())
			}
			var a, b stage.Stream[float64]
			switch len(files) {
			case 0:
				a, b = generate(p)
			case 2:
				a, b = c.Column(p, files[0], *column), c.Column(p, files[1], cmp.Or(*columnB, *column))
			default:
				return cli.UsageError(fmt.Sprintf("give two files or none, not %d", len(files)))
			}

			// The files are read and aligned once, however many strategies follow.
			both := operators.CombineLatest2(operators.Dropna(a), operators.Dropna(b))
			var trials []*trial
			for _, s := range strategies {
				trials = append(trials, s.try(both))
			}

			reportTo := c.Stdout
			if len(files) > 0 && len(sweeps) == 0 && c.Out == "" {
				reportTo = c.Stderr
				write(c, trials)
			} else if c.Out != "" {
				write(c, trials)
			}
			if c.Plot != "" {
				plot(p, c.Plot, trials)
			}
			c.After = func() error { return report(reportTo, trials, len(files) == 0) }
			return nil
		}
	},
}
