//go:build !amd64 || purego

package ta

import "github.com/braid/braid/event"

// Without assembly, the plain loops take every bar.

func trueRangeFours(*float64, []event.Bar, []float64) int          { return 0 }
func movementFours(_ *movement, _ []event.Bar, _, _ []float64) int { return 0 }
func bopFours([]event.Bar, []float64) int                          { return 0 }
func adFours(*float64, []event.Bar, []float64) int                 { return 0 }
func adoscFours(*adoscLanes, []event.Bar, []float64) int           { return 0 }
