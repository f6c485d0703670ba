package operators_test

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleReplay() {
	p := stage.NewPipeline()
	open := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	stored := source.Timed(p, []float64{10, 11}, []time.Time{open, open.Add(time.Minute)})
	printAll(p, operators.Replay(stored, 6000)) // the minute takes 10 ms
	// Output:
	// 2024-03-14T09:30:00Z: 10
	// 2024-03-14T09:31:00Z: 11
}

func ExampleHistoryThenLive() {
	type trade struct{ ID int }
	feed := make(chan event.Event[trade], 2)
	feed <- event.Event[trade]{Index: 20, Value: trade{2}} // the history has it too
	feed <- event.Event[trade]{Index: 30, Value: trade{3}}
	close(feed)

	p := stage.NewPipeline()
	history := source.Indexed(p, []trade{{1}, {2}}, []event.Index{10, 20})
	trades, seam := operators.HistoryThenLive(history, source.Chan(p, feed), func(a, b trade) bool { return a.ID == b.ID })
	sink.Func(trades, func(e event.Event[trade]) error {
		fmt.Println("trade", e.Value.ID, "live:", seam.Live(e.Index))
		return nil
	})
	mustRun(p)
	// Output:
	// trade 1 live: false
	// trade 2 live: false
	// trade 3 live: true
}

// A journal appends the trades that it does not have yet.
func ExampleHistoryThenLiveTagged() {
	type trade struct{ ID int }
	feed := make(chan event.Event[trade], 2)
	feed <- event.Event[trade]{Index: 20, Value: trade{2}} // the journal has it
	feed <- event.Event[trade]{Index: 20, Value: trade{3}} // new, at the journal's last index
	close(feed)

	p := stage.NewPipeline()
	journal := source.Indexed(p, []trade{{1}, {2}}, []event.Index{10, 20})
	tagged, _ := operators.HistoryThenLiveTagged(journal, source.Chan(p, feed), func(a, b trade) bool { return a.ID == b.ID })
	fresh := operators.Split(tagged, 2)[1]
	printAll(p, fresh)
	// Output:
	// 20: {ID:3}
}
