//go:build !purego

package slide

// vector says whether the AVX2 routines may run.
var vector = hasAVX2()

func hasAVX2() bool {
	const (
		osSavesAVX = 1<<27 | 1<<28 // leaf 1, ECX: OSXSAVE and AVX
		wideState  = 1<<1 | 1<<2   // XCR0: the XMM and YMM registers
		avx2       = 1 << 5        // leaf 7, EBX
	)
	leaves, _, _ := cpuid(0)
	if _, _, c := cpuid(1); leaves < 7 || c&osSavesAVX != osSavesAVX || xcr0()&wideState != wideState {
		return false
	}
	_, b, _ := cpuid(7)
	return b&avx2 != 0
}

func cpuid(leaf uint32) (a, b, c uint32)
func xcr0() uint32

// Each scan routine takes samples four at a time and returns how many it took.
// It leaves to its caller the last few, and any four that hold a NaN or need
// special care. Its pointers address count elements.

//go:noescape
func scanSumsAVX2(total, cells, in, out *float64, count int, n float64) int

//go:noescape
func scanVarianceAVX2(b *momentBlock, cells *powers2, in, out *float64, count int, n float64, root bool) int

//go:noescape
func scanCorrAVX2(b *pairBlock, cells *products, in *Pair, out *float64, count int, n float64) int

// foldSumsAVX2 folds all but the first len(cells)%4 cells and returns their sum.
//
//go:noescape
func foldSumsAVX2(cells []float64) float64

//go:noescape
func foldPairsAVX2(cells []products, pivot *Pair)

// searchAVX2 needs at least 4 keys.
//
//go:noescape
func searchAVX2(keys []float64, v float64) int

// replaceAVX2 needs at least 5 keys.
//
//go:noescape
func replaceAVX2(keys []float64, old, v float64)
