//go:build !amd64 || purego

package column

// Without assembly, the plain loops take every number.

func subtractFours(_, _, _ []float64) int        { return 0 }
func changeFours(_, _, _ []float64) int          { return 0 }
func percentFours(_, _, _ []float64) int         { return 0 }
func clipFours(_, _ []float64, _, _ float64) int { return 0 }
func fillFours(_, _ []float64, _ float64) int    { return 0 }
func distanceFours(_, _, _ []float64) int        { return 0 }
func rootFours(_ []float64) int                  { return 0 }
func logChangeFours(_, _, _ []float64) int       { return 0 }
