// Bars turns a file of prices into candles.
//
//	go run ./examples/bars -every 1m -column price FILE
//	go run ./examples/bars -every day -zone Europe/Berlin FILE
package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func main() { program.Main() }

var program = cli.Program{
	Name: "bars",
	Usage: `FILE

Writes time,open,high,low,close as CSV. Each bar is stamped at its close, in UTC,
and periods with no rows are left out. Days, weeks and months are those of -zone.`,
	Setup: func(c *cli.Command) func(*stage.Pipeline, []string) error {
		column := c.Flags.String("column", "price", "the `name` of the column to read, or its number from 1")
		every := c.Flags.String("every", "1m", "the bars' `width`: a duration such as 5m, or day, week or month, or a number of ticks")
		var fileZone *time.Location
		c.Flags.Func("file-zone", "the `zone` of times that name none, if it is not -zone", func(s string) (err error) {
			fileZone, err = time.LoadLocation(s)
			return err
		})

		return func(p *stage.Pipeline, files []string) error {
			if len(files) != 1 {
				return cli.UsageError(fmt.Sprintf("give one file, not %d", len(files)))
			}
			buckets, err := bucketsOf(*every, cmp.Or(c.Zone, time.UTC))
			if err != nil {
				return err
			}
			c.Zone = cmp.Or(fileZone, c.Zone)

			prices := c.Column(p, files[0], *column)
			if _, err := strconv.Atoi(*every); err == nil {
				prices = withoutTimes(prices, *every)
			}
			bars := operators.Resample(prices, buckets, window.OHLC())
			cli.Write(c, operators.Map(bars, func(b event.Bar) candle { return candle{b.Open, b.High, b.Low, b.Close} }))
			if c.Plot != "" {
				sink.Plot(p, c.Plot, cli.Label(files[0]),
					sink.Panel(fmt.Sprintf("%s in %s bars, each at its close", *column, *every), sink.Candles("", bars)))
			}
			return nil
		}
	},
}

type candle struct{ Open, High, Low, Close float64 }

func bucketsOf(every string, zone *time.Location) (operators.Buckets, error) {
	switch every {
	case "day":
		return operators.Daily(zone), nil
	case "week":
		return operators.Weekly(zone), nil
	case "month":
		return operators.Monthly(zone), nil
	}
	if width, err := time.ParseDuration(every); err == nil {
		return operators.Every(width), nil
	}
	if ticks, err := strconv.ParseInt(every, 10, 64); err == nil {
		return operators.Every(ticks), nil
	}
	return operators.Buckets{}, cli.UsageError(fmt.Sprintf("-every %s: give a duration such as 30s, 5m or 1h, or day, week or month", every))
}

// withoutTimes refuses -every 60 on a file of times, in the words of the command line.
func withoutTimes(s stage.Stream[float64], every string) stage.Stream[float64] {
	spec := stage.Spec{Name: "-every " + every, Describe: func(out *stage.Info, _ []stage.Info) error {
		if out.Kind == event.Times {
			return fmt.Errorf("the file has times, so the width needs a unit, such as %ss or %sm", every, every)
		}
		return nil
	}}
	return stage.Map(s, spec, func(_ context.Context, in event.Batch[float64], out []float64) error {
		copy(out, in.Values)
		return nil
	})
}
