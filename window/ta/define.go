package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Close returns a bar's close. With [window.Of], it runs an indicator of one
// price on bars.
func Close(b event.Bar) float64 { return b.Close }

// onPrices makes an indicator of one price.
func onPrices[Out any](c define.Call, warmup int, fresh func() formula.Formula[float64, Out]) window.Func[float64, Out] {
	return define.Func(c, warmup, nil, fresh)
}

// onBars makes an indicator that reads the given fields of a bar.
func onBars[Out any](c define.Call, warmup int, reads define.Fields, fresh func() formula.Formula[event.Bar, Out]) window.Func[event.Bar, Out] {
	return define.Func(c, warmup, reads.Missing, fresh)
}

// The formulas that give one number.
type (
	priceFormula = formula.Formula[float64, float64]
	barFormula   = formula.Formula[event.Bar, float64]
)

// highsAndLows copies the bars' highs and lows to two columns.
func highsAndLows(in []event.Bar, scratch *formula.Scratch) (highs, lows []float64) {
	highs, lows = scratch.Column()[:len(in)], scratch.Column()[:len(in)]
	for i := range in {
		highs[i], lows[i] = in[i].High, in[i].Low
	}
	return highs, lows
}

// lacksHL and lacksHLC are the tests of a [formula.Scanner] that reads those fields.
func lacksHL(b *event.Bar) bool  { return math.IsNaN(b.High) || math.IsNaN(b.Low) }
func lacksHLC(b *event.Bar) bool { return lacksHL(b) || math.IsNaN(b.Close) }

func typicalPrice(b *event.Bar) float64 { return (b.High + b.Low + b.Close) / 3 }
