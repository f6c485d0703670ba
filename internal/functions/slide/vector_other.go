//go:build !amd64 || purego

package slide

// vector is never true here, so nothing calls the routines below.
var vector bool

const noVector = "slide: no vector routines in this build"

func scanSumsAVX2(_, _, _, _, _ *float64, _ int, _ bool) int { panic(noVector) }
func scanVarianceAVX2(_ *momentBlock, _ *powers2, _, _, _ *float64, _ int, _ bool) int {
	panic(noVector)
}
func scanCorrAVX2(*pairBlock, *products, *Pair, *float64, *float64, int) int      { panic(noVector) }
func scanSkewAVX2(_ *higherBlock, _ *powers4, _, _, _ *float64, _ int) int        { panic(noVector) }
func scanKurtAVX2(_ *higherBlock, _ *powers4, _, _, _ *float64, _ int) int        { panic(noVector) }
func scanBoundsAVX2(_, _ *bounds, _, _ *float64, _ int, _ part) int               { panic(noVector) }
func foldSumsAVX2([]float64) float64                                              { panic(noVector) }
func foldPairsAVX2([]products, float64, float64)                                  { panic(noVector) }
func foldMomentsAVX2([]powers2, float64)                                          { panic(noVector) }
func foldBoundsAVX2([]bounds)                                                     { panic(noVector) }
func replaceAVX2([]float64, float64, float64)                                     { panic(noVector) }
func sweepSumsAVX2(_, _ *float64, _ *tailSpace, _, _ int, _ bool)                 { panic(noVector) }
func sweepMomentsAVX2(_, _ *float64, _ *tailSpace, _, _ int, _ spread)            { panic(noVector) }
func sweepExtremeAVX2(_, _ *float64, _ *tailSpace, _, _ int, _ bool)              { panic(noVector) }
func sweepArgAVX2(_, _ *float64, _ *tailSpace, _, _ int, _ bool)                  { panic(noVector) }
func sweepWeightedAVX2(_, _ *float64, _ *tailSpace, _, _ int)                     { panic(noVector) }
func rankEightsAVX2(_, _ *float64, _, _ int)                                      { panic(noVector) }
func deviationEightsAVX2(_, _ *float64, _, _ int)                                 { panic(noVector) }
func sweepPairsAVX2(_ *Pair, _ *float64, _ *tailSpace, _, _ int, _ relation) bool { panic(noVector) }
