package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// generate makes ten minutes of two feeds that follow one market, each with its
// own noise and at its own moments.
func generate(p *stage.Pipeline) (a, b stage.Stream[float64]) {
	rng := rand.New(rand.NewPCG(7, 7))
	start := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	var times [2][]time.Time
	var prices [2][]float64
	cents := [2]float64{10000, 9500}
	for second := range 600 {
		market := 6 * rng.NormFloat64()
		for i, chance := range [2]float64{0.6, 0.4} {
			if cents[i] += market + 2*rng.NormFloat64(); rng.Float64() < chance {
				times[i] = append(times[i], start.Add(time.Duration(second)*time.Second))
				prices[i] = append(prices[i], math.Round(cents[i])/100)
			}
		}
	}
	return source.Timed(p, prices[0], times[0]).Named("a"), source.Timed(p, prices[1], times[1]).Named("b")
}

// summarize prints the last rows as a table once the run is over.
func summarize(c *cli.Command, rows stage.Stream[row], size int) {
	const shown = 6
	all := sink.Collect(rows)
	c.After = func() error {
		var text strings.Builder
		n := len(all.Values())
		fmt.Fprintf(&text, "Two generated price feeds, a and b, tick at different moments.\n"+
			"Aligned on time they give %d rows. These are the last %d:\n\n", n, shown)
		fmt.Fprintf(&text, "%-8s %7s %7s %7s %7s %7s %7s\n", "time", "a", "b", "spread", "corr", "low", "high")
		for i := n - shown; i < n; i++ {
			r := all.Values()[i]
			fmt.Fprintf(&text, "%s %7.2f %7.2f %7.2f %7.3f %7.2f %7.2f\n",
				all.Index()[i].Time().Format(time.TimeOnly), r.A, r.B, r.Spread, r.Corr, r.Low, r.High)
		}
		fmt.Fprintf(&text, "\nThe spread is a - b. Over the last %d rows, corr is the correlation of a and b,\n"+
			"and low and high are the range of the spread.\n\n"+
			"For your own files, add: -column price A.csv B.csv   (-h lists the flags)\n", size)
		_, err := fmt.Fprint(c.Stdout, text.String())
		return err
	}
}
