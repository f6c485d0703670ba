package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const (
	bandSpan = 3 * time.Second
	patience = 2 * time.Second // before a feed counts as silent
	barWidth = 10 * time.Second
	saveTime = 2 * time.Second
)

func wire(p *stage.Pipeline, out *log.Logger) {
	// Stamped on arrival, neither feed can keep the join waiting.
	fast := source.Push(p, feed{price: 100, period: 250 * time.Millisecond}.produce, source.OnArrival()).Named("fast")
	slow := source.Push(p, feed{price: 95, period: time.Second, outages: true}.produce, source.OnArrival()).Named("slow")
	spread := operators.Map(operators.CombineLatest2(fast, slow), func(v event.Pair[float64, float64]) float64 { return v.A - v.B })

	bands := operators.Apply(spread, window.RollingMinMax(bandSpan))
	show(out, operators.Scan(bands, "", func(shown *string, e event.Event[window.MinMax]) (string, bool) {
		before := *shown
		*shown = fmt.Sprintf("spread between %.2f and %.2f", e.Value.Min, e.Value.Max)
		return *shown, *shown != before
	}))

	feeds := operators.KeyBy(operators.Merge(fast, slow), func(v event.Tagged[float64]) (string, float64) {
		return []string{"fast", "slow"}[v.Source], v.Value
	})
	show(out, operators.Map(operators.Silence(feeds, patience, nil), func(v event.Keyed[string, operators.Quiet]) string {
		if v.Value.Silent {
			return "the " + v.Key + " feed is silent"
		}
		return "the " + v.Key + " feed is back"
	}))

	show(out, operators.MapContext(operators.Resample(spread, operators.Every(barWidth), window.OHLC()), save))
}

// save stands for a slow database, so that a drain takes a moment.
func save(ctx context.Context, bar event.Bar) (string, error) {
	select {
	case <-time.After(saveTime):
		return fmt.Sprintf("saved the bar: open %.2f, high %.2f, low %.2f, close %.2f", bar.Open, bar.High, bar.Low, bar.Close), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func show(out *log.Logger, lines stage.Stream[string]) {
	sink.Func(lines, func(e event.Event[string]) error {
		return out.Output(0, e.Index.Time().Local().Format("15:04:05.000  ")+e.Value)
	})
}
