package operators_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

// A strategy warms up on history, and places orders only for whole, live bars.
func ExampleSeam_Live() {
	type trade struct {
		ID          int
		Price, Size float64
	}
	feed := make(chan event.Event[trade], 3)
	feed <- event.Event[trade]{Index: 25, Value: trade{3, 12, 1}}
	feed <- event.Event[trade]{Index: 35, Value: trade{4, 9, 2}}
	feed <- event.Event[trade]{Index: 45, Value: trade{5, 20, 1}} // its bar never closes
	close(feed)

	p := stage.NewPipeline()
	history := source.Indexed(p, []trade{{1, 10, 1}, {2, 11, 3}, {3, 12, 1}}, []event.Index{5, 15, 25})
	trades, seam := operators.HistoryThenLive(history, source.Chan(p, feed), func(a, b trade) bool { return a.ID == b.ID })

	candle := window.Of(window.OHLCV(), func(t trade) event.Pair[float64, float64] {
		return event.Pair[float64, float64]{A: t.Price, B: t.Size}
	})
	bars := operators.Resample(trades, operators.Every(10), candle, operators.DropPartial())
	trend := operators.Apply(bars, window.Of(window.Chain(ta.EMA(2), window.Diff(1)), ta.Close))
	orders := operators.Scan(trend, 0, func(position *int, e event.Event[float64]) (int, bool) {
		held := *position
		switch {
		case !seam.Live(e.Index): // no order was placed, so the position stays
		case e.Value > 0:
			*position = 1
		case e.Value < 0:
			*position = -1
		}
		return *position - held, *position != held
	})

	sink.Func(orders, func(e event.Event[int]) error {
		fmt.Printf("%d: order %+d\n", e.Index, e.Value)
		return nil
	})
	mustRun(p)
	// Output:
	// 30: order +1
	// 40: order -2
}
