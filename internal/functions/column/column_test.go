package column

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// A column of one number never reaches the assembly.
func TestColumnsGiveTheBitsOfSingleNumbers(t *testing.T) {
	odd := []float64{nan, math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, -1, 5e-324, math.MaxFloat64, -math.MaxFloat64}
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = 1 + 0.01*rng.NormFloat64()
			if rng.IntN(10) == 0 {
				x[i] = odd[rng.IntN(len(odd))]
			}
		}
		return x
	}
	for name, f := range map[string]func(a, b, out []float64){
		"Subtract": Subtract, "Changes": Changes, "Percents": Percents, "Distances": Distances,
		"LogChanges": LogChanges,
		"Roots":      func(a, _, out []float64) { Roots(out[:copy(out, a)]) },
		"Clip":       func(a, _, out []float64) { Clip(a, out, 0, 1) },
		"Fill":       func(a, _, out []float64) { Fill(a, out, 7) },
	} {
		for n := range 200 {
			a, b, got, want := draw(n), draw(n), make([]float64, n+1), make([]float64, 1)
			f(a, b, got[:n])
			require.Zero(t, got[n], "%s wrote past the end", name)
			for i := range n {
				f(a[i:i+1], b[i:i+1], want)
				same := math.Float64bits(want[0]) == math.Float64bits(got[i]) || math.IsNaN(want[0]) && math.IsNaN(got[i])
				require.True(t, same, "%s of %v and %v is %v, want %v", name, a[i], b[i], got[i], want[0])
			}
		}
	}
}

func TestTheSeriesForSmallChangesIsRightToTheLastDigit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		now := 1 + (2*rng.Float64()-1)*smallChange
		r := new(big.Float).SetPrec(200).SetFloat64(now - 1)
		exact, power := new(big.Float).SetPrec(200), new(big.Float).Set(r)
		for k := 1.0; k < 25; k++ {
			exact.Add(exact, new(big.Float).Quo(power, big.NewFloat(k)))
			power.Neg(power.Mul(power, r))
		}
		got := LogChange(now, 1)
		off, _ := exact.Sub(exact, big.NewFloat(got)).Float64()
		require.Less(t, math.Abs(off), 0.6*math.Abs(math.Nextafter(got, 2*got)-got), "ln %v", now)
	}
}
