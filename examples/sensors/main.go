// Sensors watches 5,000 simulated thermometers for an hour. It alerts when one
// strays from its own ten-minute median, falls silent or has been too hot for five
// minutes, and when that is over. The limit for too hot is lowered while it runs.
//
// Some sensors go offline, and then upload their backlog. The table of each one's
// ten-minute means is revised as that comes in.
//
//	go run ./examples/sensors
//	go run ./examples/sensors -speed 120
//	go run ./examples/sensors -table means.csv
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const (
	tolerance = 3.0 // degrees
	patience  = 3 * time.Minute
	hotFor    = 5 * time.Minute
)

type (
	upload  = event.Keyed[string, event.Event[float64]] // with the time at which it was read
	reading = event.Keyed[string, float64]
	alert   = event.Keyed[string, string]
)

func main() {
	speed := flag.Float64("speed", 0, "play the hour this many times faster than life; 0 does not wait at all")
	graph := flag.Bool("graph", false, "print the pipeline as a Mermaid flowchart, and do not run it")
	table := flag.String("table", "", "write the final means to this CSV file")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *speed, *graph, *table); err != nil {
		log.New(os.Stderr, "sensors: ", 0).Fatal(err)
	}
}

func run(ctx context.Context, stdout io.Writer, speed float64, graph bool, tablePath string) error {
	p, names := stage.NewPipeline(), sensorNames()
	uploads := source.Seq(p, simulate(names), source.Times()).Named("sensors")
	if speed != 0 {
		uploads = operators.Replay(uploads, speed)
	}
	table := keepMeans(uploads)

	// An alert is about the present, so it passes over a backlog.
	readings := operators.ScanByKey(uploads, nil, func(_ *struct{}, e event.Event[event.Event[float64]]) (float64, bool) {
		return e.Value.Value, e.Value.Index == e.Index
	})
	limit := operators.NewSetting(70.0) // degrees
	lowerAtHalfTime(readings, limit)
	alerts := operators.Merge(strays(readings), silences(readings, names), tooHot(readings, limit))
	sink.Func(alerts, func(e event.Event[event.Tagged[alert]]) error {
		_, err := fmt.Fprintln(stdout, e.Index.Time().Format(time.TimeOnly), e.Value.Value.Key, e.Value.Value.Value)
		return err
	})
	if graph {
		_, err := io.WriteString(stdout, p.Mermaid())
		return err
	}
	if err := p.Run(ctx); err != nil {
		return err
	}
	all, fresh := uploads.Stats().Out, readings.Stats().Out
	_, err := fmt.Fprintf(stdout, "checked %d readings of %d sensors; %d more came late, and revised %d of %d means\n",
		fresh, len(names), all-fresh, table.revised(), len(table))
	if err != nil || tablePath == "" {
		return err
	}
	return table.write(ctx, tablePath)
}

// strays alerts when a sensor leaves its median, and when it is near it again.
func strays(readings stage.Stream[reading]) stage.Stream[alert] {
	both := operators.ApplyByKey(readings, window.Table(
		window.Named("now", window.Last[float64]()),
		window.Named("median", window.RollingMedian(10*time.Minute, window.MinSamples(5)))))
	return operators.ScanByKey(both, nil, func(astray *bool, e event.Event[event.Row]) (string, bool) {
		now, median := e.Value[0], e.Value[1]
		if math.IsNaN(median) || *astray == (math.Abs(now-median) > tolerance) {
			return "", false
		}
		*astray = !*astray
		if *astray {
			return fmt.Sprintf("strays: it reads %.1f, and its median is %.1f", now, median), true
		}
		return "is near its median again", true
	})
}

// silences is told all names, so it also finds a sensor that never reports.
func silences(readings stage.Stream[reading], names []string) stage.Stream[alert] {
	return operators.Map(operators.Silence(readings, patience, names), func(v event.Keyed[string, operators.Quiet]) alert {
		if v.Value.Silent {
			return alert{Key: v.Key, Value: "has been silent since " + v.Value.Since.Time().Format(time.TimeOnly)}
		}
		return alert{Key: v.Key, Value: "is back"}
	})
}

// tooHot alerts when a sensor has been above the limit for five minutes, and when
// it is below again. Each reading is judged by the limit that holds as it passes.
func tooHot(readings stage.Stream[reading], limit *operators.Setting[float64]) stage.Stream[alert] {
	excess := operators.KeyBy(operators.Control(readings, limit), func(v event.Pair[reading, float64]) (string, float64) {
		return v.A.Key, v.A.Value - v.B
	})
	hot := operators.Sustained(excess, func(degrees float64) bool { return degrees > 0 }, hotFor)
	return operators.MapValues(hot, func(isHot bool) string {
		if isHot {
			return "has been too hot for five minutes"
		}
		return "has cooled down"
	})
}
