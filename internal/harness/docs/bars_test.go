package docs

import (
	"context"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func Example_barsStampedAtTheirStart() {
	// Each minute's prices are its own number, from 09:30 to 09:39.
	var bars []event.Bar
	var starts []time.Time
	for minute := 30; minute < 40; minute++ {
		price := float64(minute)
		bars = append(bars, event.Bar{Open: price, High: price, Low: price, Close: price})
		starts = append(starts, time.Date(2025, 3, 3, 9, minute, 0, 0, time.UTC))
	}
	p := stage.NewPipeline()
	minutes := source.Timed(p, bars, starts)

	known := operators.Delay(minutes, time.Minute) // from a file that stamps each minute at its start
	fives := operators.Resample(known, operators.Every(5*time.Minute), window.MergeBars(), operators.IncludeEnd())

	sink.Func(fives, func(e event.Event[event.Bar]) error {
		fmt.Println(e.Index.Time().Format("15:04"), e.Value.Open, e.Value.Close)
		return nil
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 09:35 30 34
	// 09:40 35 39
	// <nil>
}
