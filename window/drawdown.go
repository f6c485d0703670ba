package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Drawdown is the fall from the highest sample so far, as a fraction of it: 0
// at a new high, and −0.2 at a fifth below. It is NaN until a sample is above 0.
//
//	drawdown = x/max(x) − 1
func Drawdown() Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name: "Drawdown()",
		New:  func() Stepper[float64, float64] { return new(drawdown) },
	})
}

type drawdown struct {
	opaque.State `checkpoint:"-"`
	peak         float64 `checkpoint:"peak"`
}

func (s *drawdown) Step(_ event.Index, x float64) float64 {
	if x > s.peak {
		s.peak = x
	}
	return formula.Ratio(x-s.peak, s.peak)
}

func (s *drawdown) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		out[i] = s.Step(0, x)
	}
}

// MaxDrawdown is the deepest [Drawdown] so far, so it is 0 or negative. Both
// are for a price or a capital. For a profit that starts at 0, a fraction of the
// highest means nothing: use [MoneyDrawdown].
func MaxDrawdown() Func[float64, float64] {
	f := Chain(Drawdown(), ExpandingMin())
	f.def.Name, f.signature = "MaxDrawdown()", ""
	return f
}
