package formula

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
)

// Window is the state of a Rolling function of numbers.
type Window interface {
	Step(at event.Index, x float64) float64
	Run(at []event.Index, in, out []float64)
}

// Rolling is a window over the last n values of a formula's own making. It gives
// NaN until it is full. An undefined value keeps its place: the result is NaN
// until that has left.
type Rolling struct {
	window Window `checkpoint:"window"`
	period int    `checkpoint:"-"`
	wait   int    `checkpoint:"wait"`
}

// NewRolling returns the part that runs a fresh window of period samples.
func NewRolling(w Window, period int) Rolling { return Rolling{w, period, period - 1} }

// Run gives the result after each value. out must not be in.
func (r *Rolling) Run(in, out []float64) {
	if len(in) == 1 {
		out[0] = r.window.Step(0, in[0])
	} else {
		r.window.Run(nil, in, out)
		if r.wait == 0 && !nan.Any(in) {
			return
		}
	}
	for i, x := range in {
		if math.IsNaN(x) {
			r.wait = r.period - 1
		} else if r.wait > 0 {
			r.wait--
			out[i] = notANumber
		}
	}
}
