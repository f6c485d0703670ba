package operators_test

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Each key's events are gathered for five ticks from the first, and then sent on.
func ExampleProcessByKey() {
	p := stage.NewPipeline()
	type key = operators.Key[string, []float64, []float64]
	batches := operators.ProcessByKey(quotes(p), operators.Handlers[string, []float64, float64, []float64]{
		OnEvent: func(k *key, e event.Event[float64]) error {
			if k.State == nil {
				k.SetTimer(e.Index + 5)
			}
			k.State = append(k.State, e.Value)
			return nil
		},
		OnTimer: func(k *key, _ event.Index) error {
			k.Emit(k.State)
			k.Forget()
			return nil
		},
		OnEnd: func(k *key) error {
			k.Emit(k.State)
			return nil
		},
	})
	printAll(p, batches)
	// Output:
	// 6: {Key:A Value:[10 12]}
	// 7: {Key:B Value:[50]}
	// 9: {Key:A Value:[11]}
}

func ExampleSliding() {
	p := stage.NewPipeline()
	means := operators.ResampleByKey(quotes(p), operators.Sliding(4, 2), window.ExpandingMean())
	printAll(p, means)
	// Output:
	// 2: {Key:A Value:10}
	// 4: {Key:A Value:11}
	// 4: {Key:B Value:50}
	// 6: {Key:A Value:12}
	// 6: {Key:B Value:50}
	// 10: {Key:A Value:11}
}

func ExampleSessions() {
	p := stage.NewPipeline()
	printAll(p, operators.ResampleByKey(quotes(p), operators.Sessions(3), window.Count[float64]()))
	// Output:
	// 5: {Key:B Value:1}
	// 6: {Key:A Value:2}
	// 12: {Key:A Value:1}
}

func ExampleJoinWithin() {
	p := stage.NewPipeline()
	type message = event.Keyed[int, string] // keyed by the request's id
	requests := source.Indexed(p, []message{{Key: 1, Value: "/a"}, {Key: 2, Value: "/b"}, {Key: 3, Value: "/c"}}, []event.Index{10, 20, 60})
	responses := source.Indexed(p, []message{{Key: 1, Value: "200"}, {Key: 2, Value: "too late"}}, []event.Index{14, 55})
	calls := operators.JoinWithin(requests, responses, 0, 30, operators.Unmatched())
	printAll(p, calls)
	// Output:
	// 14: {Key:1 Value:{Left:/a Right:200 Found:true LeftIndex:10 RightIndex:14}}
	// 50: {Key:2 Value:{Left:/b Right: Found:false LeftIndex:20 RightIndex:0}}
}

func ExampleWindowJoin() {
	p := stage.NewPipeline()
	news := source.Indexed(p, []string{"rates"}, []event.Index{10})
	volumes := source.Indexed(p, []float64{1, 2, 4, 8}, []event.Index{7, 8, 13, 14})
	around := operators.WindowJoin(news, volumes, 2, 3, window.ExpandingSum())
	printAll(p, around)
	// Output:
	// 13: {Left:rates At:10 Value:6}
}

func ExampleWindowJoinByKey() {
	p := stage.NewPipeline()
	s := quotes(p)
	printAll(p, operators.WindowJoinByKey(s, s, 0, 2, window.ExpandingMax()))
	// Output:
	// 3: {Key:A Value:{Left:10 At:1 Value:12}}
	// 4: {Key:B Value:{Left:50 At:2 Value:50}}
	// 5: {Key:A Value:{Left:12 At:3 Value:12}}
}

func ExampleThrottle() {
	p := stage.NewPipeline()
	printAll(p, operators.Throttle(quotes(p), 5))
	// Output:
	// 1: {Key:A Value:10}
	// 2: {Key:B Value:50}
	// 9: {Key:A Value:11}
}

func ExampleSustained() {
	p := stage.NewPipeline()
	printAll(p, operators.Sustained(quotes(p), func(price float64) bool { return price > 11 }, 4))
	// Output:
	// 6: {Key:B Value:true}
	// 7: {Key:A Value:true}
	// 9: {Key:A Value:false}
}

func ExampleAcross() {
	p := stage.NewPipeline()
	printAll(p, operators.Across(quotes(p), operators.MaxAge(1)))
	// Output:
	// 1: [{Key:A Value:10}]
	// 2: [{Key:A Value:10} {Key:B Value:50}]
	// 3: [{Key:A Value:12} {Key:B Value:50}]
	// 9: [{Key:A Value:11}]
}

// scores has three keys at one index.
func scores(p *stage.Pipeline) stage.Stream[quote] {
	return source.Indexed(p, []quote{{Key: "A", Value: 4}, {Key: "B", Value: 6}, {Key: "C", Value: 2}}, []event.Index{1, 1, 1})
}

func ExampleRankAcross() {
	p := stage.NewPipeline()
	printAll(p, operators.RankAcross(scores(p)))
	// Output:
	// 1: {Key:A Value:2}
	// 1: {Key:B Value:3}
	// 1: {Key:C Value:1}
}

func ExampleZscoreAcross() {
	p := stage.NewPipeline()
	printAll(p, operators.ZscoreAcross(scores(p)))
	// Output:
	// 1: {Key:A Value:0}
	// 1: {Key:B Value:1}
	// 1: {Key:C Value:-1}
}

func ExampleMeanAcross() {
	p := stage.NewPipeline()
	printAll(p, operators.MeanAcross(scores(p)))
	// Output:
	// 1: 4
}

// The busiest key of each bar.
func ExampleTopAcross() {
	p := stage.NewPipeline()
	counts := operators.ResampleByKey(quotes(p), operators.Every(5), window.Count[float64]())
	busiest := operators.TopAcross(counts, 1)
	printAll(p, busiest)
	// Output:
	// 5: [{Key:A Value:2}]
	// 10: [{Key:A Value:1}]
}

// shopSales has sales of 1, 2, 4 and so on, around Christmas 2025, and the shop's hours.
func shopSales(p *stage.Pipeline) (stage.Stream[float64], operators.Schedule) {
	hours := operators.Schedule{
		Zone: time.UTC, Open: "09:30", Close: "16:00",
		Days:     []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday},
		Holidays: []string{"2025-12-25"},
		Closes:   map[string]string{"2025-12-24": "13:00"},
	}
	at := func(day, hour int) time.Time { return time.Date(2025, time.December, day, hour, 0, 0, 0, time.UTC) }
	return source.Timed(p, []float64{1, 2, 4, 8, 16}, []time.Time{at(24, 10), at(24, 12), at(24, 14), at(25, 10), at(26, 10)}), hours
}

func ExampleDuring() {
	p := stage.NewPipeline()
	sales, hours := shopSales(p)
	printAll(p, operators.During(sales, hours))
	// Output:
	// 2025-12-24T10:00:00Z: 1
	// 2025-12-24T12:00:00Z: 2
	// 2025-12-26T10:00:00Z: 16
}

func ExampleEveryDuring() {
	p := stage.NewPipeline()
	sales, hours := shopSales(p)
	bars := operators.Resample(sales, operators.EveryDuring(time.Hour, hours), window.ExpandingSum(), operators.FillNaN())
	printAll(p, bars)
	// Output:
	// 2025-12-24T10:30:00Z: 1
	// 2025-12-24T11:30:00Z: NaN
	// 2025-12-24T12:30:00Z: 2
	// 2025-12-24T13:00:00Z: NaN
	// 2025-12-26T10:30:00Z: 16
}

func ExampleResetAtOpen() {
	p := stage.NewPipeline()
	sales, hours := shopSales(p)
	today := operators.Apply(operators.During(sales, hours), operators.ResetAtOpen(window.ExpandingSum(), hours))
	printAll(p, today)
	// Output:
	// 2025-12-24T10:00:00Z: 1
	// 2025-12-24T12:00:00Z: 3
	// 2025-12-26T10:00:00Z: 16
}
