package slide

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// awkward returns samples that change scale every so often, with runs of one
// value and a few that need special care.
func awkward(rng *rand.Rand, n int) []float64 {
	scales := []float64{0, 1, 1, 1, 1e9, 1e-80, 1e80, 1e-151, 1e-160, 1e-170, 1e154, 1e160}
	odd := []float64{nan, nan, math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e18, 5e-324, -math.MaxFloat64}
	x := make([]float64, n)
	level, scale, rare := 0.0, 1.0, 5+rng.IntN(1000)
	for i := range x {
		if rng.IntN(300) == 0 {
			level, scale = scales[rng.IntN(len(scales))], scales[rng.IntN(len(scales))]
		}
		if x[i] = level + rng.NormFloat64()*scale; rng.IntN(rare) == 0 {
			x[i] = odd[rng.IntN(len(odd))]
		}
	}
	return x
}

func awkwardPairs(rng *rand.Rand, n int) []Pair {
	pairs, y := make([]Pair, n), awkward(rng, n)
	for i, x := range awkward(rng, n) {
		pairs[i] = Pair{A: x, B: y[i]}
	}
	return pairs
}

// withoutVector runs f on the Go code alone.
func withoutVector(f func()) {
	defer func(was bool) { vector = was }(vector)
	vector = false
	f()
}

func saved[In, Out any](t *testing.T, w State[In, Out]) []byte {
	data, err := codec.Marshal(&w)
	require.NoError(t, err)
	return data
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

// checkTwins holds the assembly, in random cuts, equal to the Go code both in
// one run and in single steps.
func checkTwins[In, Out any](
	t *testing.T, name string, states func(Shape) func() State[In, Out],
	feed func(*rand.Rand, int) []In, same func(a, b Out) bool,
) {
	t.Run(name, func(t *testing.T) {
		const samples = 7000
		rng := rand.New(rand.NewPCG(1, 2))
		at := make([]event.Index, samples)
		for i := 1; i < samples; i++ {
			at[i] = at[i-1] + event.Index(rng.IntN(3))
		}
		for _, size := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 20, 101, shortLimit, scanLimit + 3, sweepLimit, sweepLimit + 1} {
			for _, s := range []Shape{{Count: size, Min: 1}, {Count: size, Min: 1, Pad: true}, {Span: uint64(size), Min: size}} {
				state, in := states(s), feed(rng, samples)
				cut, run, stepped := make([]Out, samples), make([]Out, samples), make([]Out, samples)
				w := state()
				for i := 0; i < samples; {
					end := min(samples, i+rng.IntN(2<<rng.IntN(13)))
					w.Run(at[i:end], in[i:end], cut[i:end])
					require.True(t, end == samples || same(cut[end], *new(Out)), "%+v: wrote past row %d", s, end)
					i = end
				}
				var savedRun, savedSteps []byte
				withoutVector(func() {
					whole, single := states(s)(), states(s)()
					whole.Run(at, in, run)
					stepEach(single, at, in, stepped)
					savedRun, savedSteps = saved(t, whole), saved(t, single)
				})
				require.Equal(t, savedSteps, savedRun, "%+v: the state that Run leaves", s)
				require.Equal(t, savedSteps, saved(t, w), "%+v: the state that the assembly leaves", s)
				for i, want := range stepped {
					if !same(cut[i], want) || !same(run[i], want) {
						t.Fatalf("%+v, row %d: assembly gives %v, Run %v, Step %v", s, i, cut[i], run[i], want)
					}
				}
			}
		}
	})
}

func sliding[In comparable, A, Out any](k Kernel[In, A, Out]) func(Shape) func() State[In, Out] {
	return func(s Shape) func() State[In, Out] { return Aggregate(s, k) }
}

func TestAssemblyGivesTheBitsOfGo(t *testing.T) {
	if !vector {
		t.Skip("this build or processor runs no assembly")
	}
	for name, states := range map[string]func(Shape) func() State[float64, float64]{
		"Sum": sliding(Sum{}), "Mean": sliding(Mean{}), "Rms": sliding(Rms{}),
		"Var": sliding(Var{}), "Std": sliding(Std{}), "Zscore": sliding(Zscore{}), "Skew": sliding(Skew{}), "Kurt": sliding(Kurt{}),
		"Min": sliding(Min()), "Max": sliding(Max()), "Range": sliding(Range()),
		"Argmin": sliding(Argmin()), "Argmax": sliding(Argmax()), "Weighted": sliding(Weighted{}),
		"Ranks": Ranks, "Deviations": Deviations,
	} {
		checkTwins(t, name, states, awkward, sameBits)
	}
	for name, stat := range map[string]Statistic{"Median": Median} {
		checkTwins(t, name, func(s Shape) func() State[float64, float64] { return Ordered(s, stat) }, awkward, sameBits)
	}
	checkTwins(t, "Corr", sliding(Corr{}), awkwardPairs, sameBits)
	checkTwins(t, "Beta", sliding(Beta{}), awkwardPairs, sameBits)
	checkTwins(t, "Cov", sliding(Cov{}), awkwardPairs, sameBits)
	checkTwins(t, "MinMax", sliding(MinMax[minMax]{}), awkward, func(a, b minMax) bool {
		return sameBits(a.Min, b.Min) && sameBits(a.Max, b.Max)
	})
}

func TestReplaceTouchesOnlyItsKeys(t *testing.T) {
	check := func() {
		rng := rand.New(rand.NewPCG(3, 4))
		for n := 1; n < 40; n++ {
			fenced := slices.Repeat([]float64{-7}, n+2*lanes)
			keys := fenced[lanes:][:n]
			clear(keys)
			for range 300 {
				i, v := rng.IntN(n), float64(rng.IntN(2*n))
				want := slices.Clone(fenced)
				want[lanes+i] = v
				slices.Sort(want[lanes:][:n])
				replace(keys, keys[i], v)
				require.Equal(t, want, fenced)
				require.Equal(t, slices.Index(keys, v), search(keys, v))
			}
		}
	}
	check()
	withoutVector(check)
}
