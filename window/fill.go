package window

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/opaque"
)

// Ffill replaces each NaN with the last sample that was not NaN. NaNs before
// the first such sample stay. It costs O(1) a sample.
func Ffill() Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name: "Ffill()",
		New:  func() Stepper[float64, float64] { return &fillState{with: math.NaN(), carry: true} },
	})
}

// FillNa replaces each NaN with v. It costs O(1) a sample.
func FillNa(v float64) Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name: fmt.Sprintf("FillNa(%v)", v),
		New:  func() Stepper[float64, float64] { return &fillState{with: v} },
	})
}

type fillState struct {
	opaque.State `checkpoint:"-"`
	with         float64 `checkpoint:"with"`
	carry        bool    `checkpoint:"-"` // whether each sample becomes the replacement
}

func (s *fillState) Step(_ event.Index, v float64) float64 {
	if math.IsNaN(v) {
		return s.with
	}
	if s.carry {
		s.with = v
	}
	return v
}

func (s *fillState) Run(_ []event.Index, in, out []float64) {
	if !s.carry {
		column.Fill(in, out, s.with)
		return
	}
	with := math.Float64bits(s.with) // bits are chosen without a branch
	out = out[:len(in)]
	for i, v := range in {
		if bits := math.Float64bits(v); bits<<1 <= math.Float64bits(math.Inf(1))<<1 { // not NaN
			with = bits
		}
		out[i] = math.Float64frombits(with)
	}
	s.with = math.Float64frombits(with)
}
