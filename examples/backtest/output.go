package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// write writes the rows of one trial, or the equity of several side by side.
func write(c *cli.Command, trials []*trial) {
	if len(trials) == 1 {
		cli.Write(c, trials[0].rows)
		return
	}
	var labels []string
	var curves []stage.Stream[float64]
	for _, t := range trials {
		labels, curves = append(labels, t.label), append(curves, t.column(equity))
	}
	cli.Write(c, operators.CombineLatest(curves), sink.Columns(labels...))
}

func (t *trial) column(field func(row) float64) stage.Stream[float64] {
	return operators.Map(t.rows, field)
}

func equity(r row) float64 { return r.Equity }

func plot(p *stage.Pipeline, path string, trials []*trial) {
	first := trials[0]
	panels := []sink.PlotPanel{
		sink.Panel("a", sink.Line("", first.column(func(r row) float64 { return r.A }))),
		sink.Panel("b", sink.Line("", first.column(func(r row) float64 { return r.B }))),
	}
	if len(trials) == 1 {
		panels = append(panels,
			sink.Panel("Distance of a from its fit to b",
				sink.Band("entry band", first.rows, func(row) (low, high float64) { return -first.entry, first.entry }),
				sink.Line("z", first.column(func(r row) float64 { return r.Z }))),
			sink.Panel("Units of a held", sink.Line("", first.column(func(r row) float64 { return r.UnitsA }))))
	}
	var curves []sink.PlotSeries
	for _, t := range trials {
		curves = append(curves, sink.Line(t.label, t.column(equity)))
	}
	sink.Plot(p, path, "Backtest of a pairs strategy", append(panels, sink.Panel("Equity, after fees", curves...))...)
}

// report prints one line for each trial.
func report(w io.Writer, trials []*trial, generated bool) error {
	if trials[0].summary == nil {
		return errors.New("there was no time at which both files had a price")
	}
	var text strings.Builder
	if generated {
		text.WriteString("Two generated prices, a and b, drift apart and come back together.\n" +
			"Selling the dear one and buying the cheap one would have given this:\n\n")
	}
	fmt.Fprintf(&text, "%6s %6s %6s %9s %8s %11s %12s %10s %7s %8s\n",
		"window", "entry", "exit", "stake", "fee", "profit", "max_drawdown", "fees", "trades", "sharpe")
	for _, t := range trials {
		s := t.summary
		fmt.Fprintf(&text, "%6d %6v %6v %9v %8v %11.2f %12.2f %10.2f %7.0f %8.4f\n",
			t.window, t.entry, t.exit, t.stake, t.fee, t.equity, s.MaxDrawdown, s.Cost, s.Trades, s.Sharpe)
	}
	if generated {
		text.WriteString("\nThe profit is after fees, and max_drawdown is its deepest fall from a high. Each side\n" +
			"counts its own trades. sharpe is the mean profit of a row over its standard deviation.\n\n" +
			"To compare settings, add: -sweep window=100,300 -sweep entry=1.5,2,2.5\n" +
			"For your own files, add: -column price A.csv B.csv   (-h lists the flags)\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
