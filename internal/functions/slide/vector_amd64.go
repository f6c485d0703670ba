//go:build !purego

package slide

import "github.com/braid/braid/internal/functions/column"

// vector says whether the AVX2 routines may run.
var vector = column.HasAVX2()

// The routines below are generated, by internal/harness/asm.

// A scan routine returns how many samples it took, and its pointers address
// count elements. The first five take four at a time, and stop at the last few
// or at any four that hold a NaN or need special care.

//go:noescape
func scanSumsAVX2(total, cells, in, out, n *float64, count int, mean bool) int

//go:noescape
func scanVarianceAVX2(b *momentBlock, cells *powers2, in, out, n *float64, count int, root bool) int

//go:noescape
func scanCorrAVX2(b *pairBlock, cells *products, in *Pair, out, n *float64, count int) int

//go:noescape
func scanSkewAVX2(b *higherBlock, cells *powers4, in, out, n *float64, count int) int

//go:noescape
func scanKurtAVX2(b *higherBlock, cells *powers4, in, out, n *float64, count int) int

// scanBoundsAVX2 takes every sample up to the first NaN.
//
//go:noescape
func scanBoundsAVX2(total, cells *bounds, in, out *float64, count int, give part) int

// foldSumsAVX2 folds all but the first len(cells)%4 cells and returns their sum.
//
//go:noescape
func foldSumsAVX2(cells []float64) float64

//go:noescape
func foldPairsAVX2(cells []products, x, y float64)

//go:noescape
func foldMomentsAVX2(cells []powers2, pivot float64)

//go:noescape
func foldBoundsAVX2(cells []bounds)

// replaceAVX2 needs at least 5 keys.
//
//go:noescape
func replaceAVX2(keys []float64, old, v float64)

// A sweep routine gives count results, a multiple of n and at least 4n. in
// addresses n samples more.

//go:noescape
func sweepSumsAVX2(in, out *float64, tails *tailSpace, n, count int, mean bool)

//go:noescape
func sweepMomentsAVX2(in, out *float64, tails *tailSpace, n, count int, give spread)

//go:noescape
func sweepExtremeAVX2(in, out *float64, tails *tailSpace, n, count int, highest bool)

//go:noescape
func sweepArgAVX2(in, out *float64, tails *tailSpace, n, count int, highest bool)

//go:noescape
func sweepWeightedAVX2(in, out *float64, tails *tailSpace, n, count int)

// sweepPairsAVX2 returns false if some result needs more care than it takes.
//
//go:noescape
func sweepPairsAVX2(in *Pair, out *float64, tails *tailSpace, n, count int, give relation) bool

// These two are the eights of a [shortPlan].

//go:noescape
func rankEightsAVX2(samples, out *float64, count, n int)

//go:noescape
func deviationEightsAVX2(samples, out *float64, count, n int)
