package window_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func TestMostFrequentEqualsAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 0))
	in := make([]int, 400)
	for i := range in {
		in[i] = rng.IntN(12)
	}
	for _, n := range []int{1, 3, 20} {
		var counts []window.Frequency[int]
		distinct := outputsOf(t, window.CountDistinct[int](), in...)
		for i, got := range outputsOf(t, window.MostFrequent[int](n), in...) {
			place := slices.IndexFunc(counts, func(f window.Frequency[int]) bool { return f.Value == in[i] })
			if place < 0 {
				place, counts = len(counts), append(counts, window.Frequency[int]{Value: in[i]})
			}
			counts[place].Count++
			want := slices.SortedStableFunc(slices.Values(counts), func(a, b window.Frequency[int]) int { return cmp.Compare(b.Count, a.Count) })
			require.Equal(t, want[:min(n, len(want))], got)
			require.EqualValues(t, len(counts), distinct[i])
		}
	}
}

func TestMergedBarsOfEventsAndLevels(t *testing.T) {
	at, in := []event.Index{1, 4, 4, 9, 10, 17}, []float64{2, 8, 6, math.NaN(), 3, 5}
	for want, f := range map[float64]window.Func[float64, float64]{6: window.Size[float64](), (2*3 + 6*6 + 3*7) / 16.0: window.TimeWeightedMean()} {
		reduce := func(from, to int) window.Merger[float64, float64] {
			r, err := f.NewReducer()
			require.NoError(t, err)
			r.Add(at[from:to], in[from:to])
			return r.(window.Merger[float64, float64])
		}
		for cut := range len(in) + 1 {
			all := reduce(0, 0)
			require.True(t, all.Merge(reduce(0, cut)) && all.Merge(reduce(cut, len(in))))
			require.Equal(t, want, all.Result(), "%s cut at %d", f, cut)
		}
	}
}

func TestAMatrixHoldsTheFunctionOfEachTwoColumns(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 0))
	rows := make([]event.Row, 700)
	for i := range rows {
		rows[i] = event.Row{rng.NormFloat64(), 1e9 + rng.NormFloat64(), float64(i)}
	}
	got := outputsOf(t, window.RollingCorrMatrix(20, []string{"a", "b", "c"}), slices.Insert(slices.Clone(rows), 5, event.Row{1, 2})...)
	require.True(t, math.IsNaN(got[5][0]), "a short row")
	got = slices.Delete(got, 5, 6)
	for cell := range 9 {
		f := window.Of(window.RollingCorr(20), func(r event.Row) trade { return trade{A: r[cell/3], B: r[cell%3]} })
		for i, want := range outputsOf(t, f, rows...) {
			require.InDelta(t, want, got[i][cell], 0)
		}
	}
}
