// Package define makes a window.Func from a formula, for the packages of the
// families. Package formula says how to write one.
package define

import (
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
)

// Func makes the function that ignores NaN, and whose first warmup outputs are
// NaN. missing reports whether a sample counts as NaN; nil means that any NaN in
// it does, except in the volume of a bar.
func Func[In, Out any](c Call, warmup int, missing func(In) bool, fresh func() formula.Formula[In, Out]) window.Func[In, Out] {
	if c.Err != nil {
		warmup = 0
	}
	if missing == nil {
		missing = nan.Test[In]()
	}
	states := formula.States(warmup, missing, fresh)
	return window.Define(window.Definition[In, Out]{
		Name:    c.Name,
		Err:     c.Err,
		Warmup:  warmup,
		Missing: missing,
		New:     func() window.Stepper[In, Out] { return states() },
	})
}

// Rolling returns the maker of parts that run a Rolling function.
func Rolling(f func(int, ...window.Option) window.Func[float64, float64], period int) func() formula.Rolling {
	described := f(period)
	return func() formula.Rolling { return formula.NewRolling(Start(described), period) }
}

// Start returns the state of a function whose parameters have been checked.
func Start[In, Out any](f window.Func[In, Out]) window.State[In, Out] {
	state, _ := f.New()
	return state
}
