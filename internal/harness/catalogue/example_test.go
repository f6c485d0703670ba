package catalogue

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

// These are the code blocks of docs/functions.md.

func Example_forms() {
	forms := func(ctx context.Context) error {
		mean := window.RollingMean(2)
		prices := []float64{1, 3, 5}

		out, err := mean.Slice(prices) // [NaN 2 4]
		if err != nil {
			return err
		}

		state, err := mean.New()
		if err != nil {
			return err
		}
		state.Step(0, 1)
		next := state.Step(1, 3) // 2

		p := stage.NewPipeline()
		means := sink.Collect(operators.Apply(source.Slice(p, prices), mean))
		if err := p.Run(ctx); err != nil {
			return err
		}
		fmt.Println(out, next, means.Values())
		return nil
	}
	fmt.Println(forms(context.Background()))
	// Output:
	// [NaN 2 4] 2 [NaN 2 4]
	// <nil>
}

func Example_into() {
	const second = event.Index(time.Second)
	times, prices := []event.Index{0, 30 * second, 80 * second}, []float64{1, 3, 5}

	out := make([]float64, len(prices))
	err := window.RollingMean(time.Minute, window.MinSamples(2)).Into(out, times, prices)
	fmt.Println(out, err)
	// Output: [NaN 2 4] <nil>
}

func Example_table() {
	volatility := window.Chain(window.LogReturn(1), window.RollingStd(20))
	features := window.Table(
		window.Named("rsi", window.Of(ta.RSI(14), ta.Close)),
		window.Named("macd", window.Of(ta.MACD(12, 26, 9), ta.Close)),
		window.Named("volatility", window.Of(volatility, ta.Close)),
		window.Named("atr", ta.ATR(14)),
	)
	fmt.Println(features.Columns(), features.Warmup())
	// Output: [rsi macd_line macd_signal macd_histogram volatility atr] 33
}

// streak counts the rises in a row.
type streak struct{ last, length float64 }

func (s *streak) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	if s.length++; !(x > s.last) {
		s.length = 0
	}
	s.last = x
	return s.length
}

var rises = window.Define(window.Definition[float64, float64]{
	Name: "Rises()",
	New:  func() window.Stepper[float64, float64] { return &streak{last: math.NaN()} },
})

func Example_define() {
	fmt.Println(rises.Slice([]float64{1, 2, math.NaN(), 3, 2}))
	// Output: [0 1 NaN 2 0] <nil>
}
