//go:build !purego

package column

// vector says whether the routines below do anything.
var vector = HasAVX2() //nolint:unused // the assembly reads it

// Each routine returns how many numbers it took, which is a multiple of four.

//go:noescape
func subtractFours(a, b, out []float64) int

// changeFours stops at any four with a difference that is not finite.
//
//go:noescape
func changeFours(now, then, out []float64) int

//go:noescape
func percentFours(part, whole, out []float64) int

//go:noescape
func clipFours(in, out []float64, lower, upper float64) int

//go:noescape
func fillFours(in, out []float64, with float64) int

//go:noescape
func distanceFours(a, b, out []float64) int

//go:noescape
func rootFours(x []float64) int

// logChangeFours stops at any four with a change that is not small.
//
//go:noescape
func logChangeFours(now, then, out []float64) int
