package operators_test

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleResample() {
	p := stage.NewPipeline()
	open := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	prices := source.Timed(p, []float64{10, 12, 11, 14},
		[]time.Time{open, open.Add(20 * time.Second), open.Add(40 * time.Second), open.Add(time.Minute)})
	bars := operators.Resample(prices, operators.Every(time.Minute), window.OHLC())
	printAll(p, bars)
	// Output:
	// 2024-03-14T09:31:00Z: {Open:10 High:12 Low:10 Close:11 Volume:0}
	// 2024-03-14T09:32:00Z: {Open:14 High:14 Low:14 Close:14 Volume:0}
}

func ExampleResample_widerBars() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11, 14}, []event.Index{0, 4, 9, 10})
	narrow := operators.Resample(prices, operators.Every(5), window.OHLC())
	printAll(p, operators.Resample(narrow, operators.Every(10), window.MergeBars()))
	// Output:
	// 10: {Open:10 High:12 Low:10 Close:11 Volume:0}
	// 20: {Open:14 High:14 Low:14 Close:14 Volume:0}
}

func ExampleResampleForming() {
	p := stage.NewPipeline()
	sizes := source.Indexed(p, []float64{1, 2}, []event.Index{1, 3})
	printAll(p, operators.ResampleForming(sizes, operators.Every(5), window.ExpandingSum()))
	// Output:
	// 1: {Value:1 Forming:true}
	// 3: {Value:3 Forming:true}
	// 5: {Value:3 Forming:false}
}

func ExampleDaily() {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		panic(err)
	}
	p := stage.NewPipeline()
	sales := source.Timed(p, []float64{1, 2}, []time.Time{
		time.Date(2024, 3, 30, 12, 0, 0, 0, berlin),
		time.Date(2024, 3, 31, 12, 0, 0, 0, berlin), // a day of 23 hours
	})
	printAll(p, operators.Resample(sales, operators.Daily(berlin), window.ExpandingSum()))
	// Output:
	// 2024-03-30T23:00:00Z: 1
	// 2024-03-31T22:00:00Z: 2
}

func ExampleWeekly() {
	p := stage.NewPipeline()
	sales := source.Timed(p, []float64{1}, []time.Time{time.Date(2024, 3, 14, 12, 0, 0, 0, time.UTC)})
	aFridayEvening := time.Date(2024, 1, 5, 17, 0, 0, 0, time.UTC)
	printAll(p, operators.Resample(sales, operators.Weekly(time.UTC), window.ExpandingSum(), operators.Origin(aFridayEvening)))
	// Output: 2024-03-15T17:00:00Z: 1
}

func ExampleMonthly() {
	p := stage.NewPipeline()
	sales := source.Timed(p, []float64{1}, []time.Time{time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)})
	printAll(p, operators.Resample(sales, operators.Monthly(time.UTC), window.ExpandingSum()))
	// Output: 2024-03-01T00:00:00Z: 1
}

func ExampleByCount() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 7, 8})
	printAll(p, operators.Resample(prices, operators.ByCount(2), window.ExpandingMean()))
	// Output:
	// 7: 11
	// 8: 11
}

func ExampleByThreshold() {
	p := stage.NewPipeline()
	trades := source.Indexed(p, []event.Row{{10, 60}, {12, 60}, {11, 100}}, []event.Index{1, 7, 8})
	price, volume := operators.Column(trades, 0), operators.Column(trades, 1)
	printAll(p, operators.Resample(operators.Zip(price, volume), operators.ByThreshold(volume, 100), window.OHLCV()))
	// Output:
	// 7: {Open:10 High:12 Low:10 Close:12 Volume:120}
	// 8: {Open:11 High:11 Low:11 Close:11 Volume:100}
}

func ExampleByClock() {
	p := stage.NewPipeline()
	sales := source.Indexed(p, []float64{1, 2, 4, 8}, []event.Index{1, 5, 6, 10})
	bells := source.Indexed(p, []string{"noon", "close"}, []event.Index{5, 9})
	printAll(p, operators.Resample(sales, operators.ByClock(bells), window.ExpandingSum()))
	// Output:
	// 5: 3
	// 9: 4
}
