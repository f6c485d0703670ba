package operators_test

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleMap() {
	p := stage.NewPipeline()
	printAll(p, operators.Map(source.Slice(p, []float64{4, 9}), math.Sqrt))
	// Output:
	// 0: 2
	// 1: 3
}

func ExampleMapContext() {
	p := stage.NewPipeline()
	texts := source.Slice(p, []string{"7", "11", "13"})
	parse := func(_ context.Context, s string) (int, error) { return strconv.Atoi(s) }
	printAll(p, operators.MapContext(texts, parse, operators.Workers(3)))
	// Output:
	// 0: 7
	// 1: 11
	// 2: 13
}

func ExampleKeep() {
	p := stage.NewPipeline()
	lines := source.Indexed(p, []string{"ok", "error: disk", "ok"}, []event.Index{10, 20, 30})
	printAll(p, operators.Keep(lines, func(s string) bool { return strings.HasPrefix(s, "error") }))
	// Output: 20: error: disk
}

func ExampleTake() {
	p := stage.NewPipeline()
	endless := source.Seq(p, func(yield func(event.Event[string]) bool) {
		for i := event.Index(0); yield(event.Event[string]{Index: i, Value: "tick"}); i += 5 {
			continue
		}
	})
	printAll(p, operators.Take(endless, 2))
	// Output:
	// 0: tick
	// 5: tick
}

func ExampleScan() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 9, 12, 11, 15}, []event.Index{1, 2, 3, 4, 5})
	records := operators.Scan(prices, math.Inf(-1), func(high *float64, e event.Event[float64]) (float64, bool) {
		isRecord := e.Value > *high
		*high = max(*high, e.Value)
		return e.Value, isRecord
	})
	printAll(p, records)
	// Output:
	// 1: 10
	// 3: 12
	// 5: 15
}

func ExampleDropna() {
	p := stage.NewPipeline()
	rows := source.Indexed(p, []event.Row{{1, 2}, {3, math.NaN()}, {math.NaN(), math.NaN()}}, []event.Index{1, 2, 3})
	printAll(p, operators.Dropna(rows))
	// Output: 1: [1 2]
}

func ExampleAllNaN() {
	p := stage.NewPipeline()
	rows := source.Indexed(p, []event.Row{{1, 2}, {3, math.NaN()}, {math.NaN(), math.NaN()}}, []event.Index{1, 2, 3})
	printAll(p, operators.Dropna(rows, operators.AllNaN()))
	// Output:
	// 1: [1 2]
	// 2: [3 NaN]
}

func ExampleSelect() {
	p := stage.NewPipeline()
	printAll(p, operators.Select(source.Slice(p, []event.Row{{1, 2, 3}}), 2, 0))
	// Output: 0: [3 1]
}

func ExampleColumn() {
	p := stage.NewPipeline()
	printAll(p, operators.Column(source.Slice(p, []event.Row{{1, 2, 3}}), 1))
	// Output: 0: 2
}

func ExampleDelay() {
	p := stage.NewPipeline()
	orders := source.Timed(p, []string{"buy"}, []time.Time{time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)})
	printAll(p, operators.Delay(orders, 250*time.Millisecond))
	// Output: 2024-03-14T09:30:00.25Z: buy
}
