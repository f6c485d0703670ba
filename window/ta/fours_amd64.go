//go:build !purego

package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
)

// vector says whether the routines below do anything.
var vector = column.HasAVX2() //nolint:unused // the assembly reads it

// These are twins of the loops of the indicators that do the least to a bar,
// and round alike. Each takes the bars four at a time, stops at the last few or at
// any four with a NaN in a field that it reads, and returns how many it took.

//go:noescape
func trueRangeFours(closed *float64, in []event.Bar, out []float64) int

//go:noescape
func movementFours(last *movement, in []event.Bar, out, falls []float64) int

//go:noescape
func bopFours(in []event.Bar, out []float64) int

//go:noescape
func adFours(total *float64, in []event.Bar, out []float64) int

//go:noescape
func adoscFours(state *adoscLanes, in []event.Bar, out []float64) int
