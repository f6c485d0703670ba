package window_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// rollingFeed returns samples that change character every so often, with NaNs,
// repeated indexes and gaps. One sample in each 'rare' is taken from odd.
func rollingFeed(rng *rand.Rand, n, rare int, odd ...float64) ([]event.Index, []rollingPair) {
	regimes := []func() float64{
		rng.NormFloat64,
		func() float64 { return float64(rng.IntN(3) - 1) },
		func() float64 { return 1e9 + float64(rng.IntN(50))*0.001 },
		func() float64 { return 0.3 },
		func() float64 { return rng.NormFloat64() * 1e-30 },
	}
	column := func() (x []float64) {
		for len(x) < n {
			next := regimes[rng.IntN(len(regimes))]
			for range 1 + rng.IntN(n/6) {
				if x = append(x, next()); rng.IntN(rare) == 0 {
					x[len(x)-1] = odd[rng.IntN(len(odd))]
				}
			}
		}
		return x
	}
	a, b := column(), column()
	at, in := make([]event.Index, n), make([]rollingPair, n)
	now := event.Index(-40)
	for i := range in {
		now += []event.Index{0, 0, 1, 1, 1, 2, 3, 1, 0, 2, 1, 25}[rng.IntN(12)]
		at[i], in[i] = now, rollingPair{A: a[i], B: b[i]}
	}
	return at, in
}

// rollingSetup is a window and, restated for the model, what its options mean.
type rollingSetup struct {
	size                 rollingSize
	opts                 []window.Option
	least                int // 0 for the function's default
	padded, waitsForSpan bool
}

func rollingSetups(count int, span event.Index) []rollingSetup {
	c, s := rollingSize{count: count}, rollingSize{span: span}
	with := func(o ...window.Option) []window.Option { return o }
	return []rollingSetup{
		{size: c},
		{size: c, opts: with(window.Strict()), least: count},
		{size: c, opts: with(window.Partial()), least: 1},
		{size: c, opts: with(window.ZeroPad()), least: 1, padded: true},
		{size: c, opts: with(window.MinSamples(count/2 + 1)), least: count/2 + 1},
		{size: c, opts: with(window.MinSamples(count/2+1), window.ZeroPad()), least: count/2 + 1, padded: true},
		{size: s, least: 1},
		{size: s, opts: with(window.MinSamples(3)), least: 3},
		{size: s, opts: with(window.Strict()), least: 1, waitsForSpan: true},
	}
}

// windows returns the columns of each sample's window, or nil where there is no
// result.
func (s rollingSetup) windows(c rollingCase, at []event.Index, in []rollingPair) (xs, ys [][]float64) {
	least := s.least
	if least == 0 && !c.partial {
		least = s.size.count
	}
	xs, ys = make([][]float64, len(in)), make([][]float64, len(in))
	var x, y []float64
	var when []event.Index
	for i, v := range in {
		if math.IsNaN(v.A) || c.pairs && math.IsNaN(v.B) {
			continue
		}
		x, y, when = append(x, v.A), append(y, v.B), append(when, at[i])
		from := max(len(x)-s.size.count, 0)
		if s.size.span != 0 {
			from, _ = slices.BinarySearch(when, at[i]-s.size.span+1)
		}
		if len(x)-from < least || s.waitsForSpan && at[i]-when[0] < s.size.span {
			continue
		}
		xs[i], ys[i] = x[from:], y[from:]
		if s.padded && len(x) < s.size.count {
			zeros := make([]float64, s.size.count-len(x))
			xs[i], ys[i] = slices.Concat(zeros, x), slices.Concat(zeros, y)
		}
	}
	return xs, ys
}

// checkRolling compares every stride-th output with the model. It passes over
// windows that hold an infinity.
func checkRolling(t *testing.T, c rollingCase, s rollingSetup, at []event.Index, in []rollingPair, stride int) {
	t.Helper()
	state, _, err := c.start(s.size, s.opts...)
	require.NoError(t, err)
	got := make([]float64, len(in))
	state.Run(at, in, got)
	xs, ys := s.windows(c, at, in)
	for i := 0; i < len(in); i += stride {
		want, scale := math.NaN(), 0.0
		if xs[i] != nil {
			if math.IsInf(rollingLevel(xs[i]), 0) || c.pairs && math.IsInf(rollingLevel(ys[i]), 0) {
				continue
			}
			want, scale = c.model(xs[i], ys[i])
		}
		unit := 2e-15 * float64(len(xs[i])+4) * scale
		if got[i] != want && !(math.Abs(got[i]-want) <= unit) && (!math.IsNaN(want) || !math.IsNaN(got[i])) {
			t.Fatalf("%+v, row %d: got %v, want %v", s, i, got[i], want)
		}
	}
}

func TestRollingEqualsItsFormula(t *testing.T) {
	for _, c := range rollingCases() {
		t.Run(c.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			for _, size := range []int{1, 2, 5, 12} {
				for _, s := range rollingSetups(size, event.Index(2*size-1)) {
					at, in := rollingFeed(rng, 120, 20, math.NaN(), math.NaN(), 1e18, math.Inf(1), math.Inf(-1), math.Copysign(0, -1))
					checkRolling(t, c, s, at, in, 1)
				}
			}
			for _, s := range rollingSetups(700, 2000) {
				at, in := rollingFeed(rng, 3000, 900, math.NaN(), 1e18)
				checkRolling(t, c, s, at, in, 577)
			}
		})
	}
}

func TestRollingGivesTheSameBitsInAnyCuts(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e100, -1e200, 1e-100, 5e-324, math.MaxFloat64, math.Copysign(0, -1)}
	for _, c := range rollingCases() {
		t.Run(c.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, 4))
			for _, size := range []int{1, 3, 4, 5, 7, 8, 9, 16, 20, 37, 100} {
				for _, s := range rollingSetups(size, event.Index(size))[2:7] {
					at, in := rollingFeed(rng, 1500, 3+rng.IntN(500), odd...)
					steps, _, _ := c.start(s.size, s.opts...)
					runs, _, _ := c.start(s.size, s.opts...)
					got := make([]float64, len(in))
					for i := 0; i < len(in); {
						end := min(len(in), i+rng.IntN(1<<rng.IntN(12)+1))
						runs.Run(at[i:end], in[i:end], got[i:end])
						i = end
					}
					for i, v := range in {
						if want := steps.Step(at[i], v); math.Float64bits(want) != math.Float64bits(got[i]) {
							t.Fatalf("%+v, row %d: Run gives %v, Step %v", s, i, got[i], want)
						}
					}
				}
			}
		})
	}
}

func TestRollingWarmupCountsTheLeadingNaNs(t *testing.T) {
	for _, c := range rollingCases() {
		for _, s := range rollingSetups(6, 50)[:8] {
			state, warmup, err := c.start(s.size, s.opts...)
			require.NoError(t, err)
			first := 0
			for x := 1.0; first < 10 && math.IsNaN(state.Step(event.Index(x), rollingPair{A: x * x, B: x})); x++ {
				first++
			}
			assert.Equal(t, first, warmup, "%s %+v", c.name, s)
		}
	}
}

func TestRollingMinMaxIsMinAndMax(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	at, in := rollingFeed(rng, 3000, 40, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1))
	x := make([]float64, len(in))
	for i, v := range in {
		x[i] = v.A
	}
	check := func(both window.Func[float64, window.MinMax], lo, hi window.Func[float64, float64]) {
		got, low, high := make([]window.MinMax, len(x)), make([]float64, len(x)), make([]float64, len(x))
		require.NoError(t, both.Into(got, at, x))
		require.NoError(t, lo.Into(low, at, x))
		require.NoError(t, hi.Into(high, at, x))
		steps, _ := both.New()
		for i := range x {
			want := fmt.Sprint(window.MinMax{Min: low[i], Max: high[i]})
			require.Equal(t, want, fmt.Sprint(got[i]), "%s, row %d", both, i)
			require.Equal(t, want, fmt.Sprint(steps.Step(at[i], x[i])), "%s, row %d", both, i)
		}
	}
	for _, o := range []window.Option{nil, window.Strict(), window.ZeroPad()} {
		check(window.RollingMinMax(17, o), window.RollingMin(17, o), window.RollingMax(17, o))
	}
	check(window.RollingMinMax(time.Duration(30)), window.RollingMin(time.Duration(30)), window.RollingMax(time.Duration(30)))
}

func TestRollingWithInfinitiesInTheWindow(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		f    window.Func[float64, float64]
		want []float64
	}{
		{window.RollingMean(3), []float64{inf, inf, nan, nan, -inf, 4}},
		{window.RollingVar(3), []float64{nan, nan, nan, nan, nan, 1}},
		{window.RollingMax(3), []float64{inf, inf, inf, inf, 4, 5}},
		{window.RollingMedian(3), []float64{2, inf, inf, 3, 3, 4}},
		{window.RollingMedian(2), []float64{inf, inf, nan, -inf, 3.5, 4.5}},
		{window.RollingQuantile(3, 0.75), []float64{inf, inf, inf, inf, 3.5, 4.5}},
		{window.RollingRank(3), []float64{3, 2.5, 1, 2, 3, 3}},
		{window.RollingMad(2), []float64{nan, nan, nan, nan, 0.5, 0.5}},
		{window.RollingMedianAD(3), []float64{1, nan, nan, inf, 1, 1}},
	} {
		got, err := c.f.Slice([]float64{1, 2, inf, inf, -inf, 3, 4, 5})
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(c.want), fmt.Sprint(got[2:]), "%s", c.f)
	}
}

func TestRollingCorrAtExtremeScales(t *testing.T) {
	for _, scale := range []float64{0x1p-480, 0x1p-260, 1, 0x1p260, 0x1p480} {
		var same, opposite []rollingPair
		for i := range 100 {
			x := float64(i*i%17) * scale
			same, opposite = append(same, rollingPair{A: x, B: x}), append(opposite, rollingPair{A: x, B: -x})
		}
		for sign, in := range map[float64][]rollingPair{1: same, -1: opposite} {
			got, err := window.RollingCorr(20).Slice(in)
			require.NoError(t, err)
			for _, r := range got[19:] {
				require.InDelta(t, sign, r, 1e-15, "scale %v", scale)
				require.LessOrEqual(t, math.Abs(r), 1.0)
			}
		}
	}
}

func TestRollingSpanAtExtremeIndexes(t *testing.T) {
	at := []event.Index{math.MinInt64, math.MinInt64 + 1, -1, 0, math.MaxInt64 - 1, math.MaxInt64}
	x := []float64{1, 2, 4, 8, 16, 32}
	got := make([]float64, len(x))
	require.NoError(t, window.RollingSum(event.Index(math.MaxInt64)).Into(got, at, x))
	assert.Equal(t, []float64{1, 3, 6, 12, 24, 48}, got)
	require.NoError(t, window.RollingMedian(event.Index(2)).Into(got, at, x))
	assert.Equal(t, []float64{1, 1.5, 4, 6, 16, 24}, got)
}

func TestRollingRefusesBadParameters(t *testing.T) {
	for want, f := range map[string]window.Func[float64, float64]{
		"RollingMean(0): the window is below 1":                           window.RollingMean(0),
		"RollingMin(span -3): the window is below 1":                      window.RollingMin(event.Index(-3)),
		"RollingMedian(0s): the window is below 1":                        window.RollingMedian(time.Duration(0)),
		"RollingSum(3, MinSamples(0)): MinSamples is below 1":             window.RollingSum(3, window.MinSamples(0)),
		"RollingSum(3, MinSamples(4)): MinSamples is more than":           window.RollingSum(3, window.MinSamples(4)),
		"RollingSum(1m0s, ZeroPad): ZeroPad needs a count":                window.RollingSum(time.Minute, window.ZeroPad()),
		"RollingQuantile(3, 1.5): the quantile must be from 0 to 1":       window.RollingQuantile(3, 1.5),
		"RollingQuantile(3, NaN): the quantile must be from 0 to 1":       window.RollingQuantile(3, math.NaN()),
		"RollingMean(1m0s) needs an index":                                window.RollingMean(time.Minute),
		"RollingFunc(3): the function is nil":                             window.RollingFunc[int, float64, float64](3, nil),
		"RollingFunc(2000000, ZeroPad): with ZeroPad, the window must be": window.RollingFunc(2_000_000, slices.Max[[]float64], window.ZeroPad()),
		"RollingAggregate(3): lift or combine is nil":                     window.RollingAggregate(3, math.Abs, nil),
	} {
		_, err := f.Slice([]float64{1})
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, window.RollingMean(time.Minute).Check(event.Ticks), "needs times")
	assert.NoError(t, window.RollingMean(event.Index(5)).Check(event.Times))
	assert.NoError(t, window.RollingMean(int64(5)).Check(event.Positional))
}

// rollingAllocated returns the bytes that f allocates.
func rollingAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRollingHugeWindowAllocatesAsSamplesArrive(t *testing.T) {
	at, in := rollingFeed(rand.New(rand.NewPCG(7, 8)), 100, 10, math.NaN())
	out := make([]float64, len(in))
	for _, c := range rollingCases() {
		for _, s := range rollingSetups(math.MaxInt, math.MaxInt64) {
			assert.Less(t, rollingAllocated(func() {
				state, _, err := c.start(s.size, s.opts...)
				require.NoError(t, err)
				state.Run(at, in, out)
			}), uint64(1<<20), "%s %+v", c.name, s)
		}
	}
}

func TestRollingDoesNotAllocateOnceWarm(t *testing.T) {
	_, in := rollingFeed(rand.New(rand.NewPCG(9, 10)), 4000, 100, math.NaN())
	for _, c := range rollingCases() {
		for _, size := range []rollingSize{{count: 20}, {count: 1000}, {span: 50}} {
			state, _, _ := c.start(size)
			var now event.Index
			assert.LessOrEqual(t, testing.AllocsPerRun(3, func() {
				for _, v := range in {
					now++
					state.Step(now, v)
				}
			}), 2.0, "%s %+v", c.name, size)
		}
	}
}

func TestRollingMeanStateIsSmall(t *testing.T) {
	const keys = 1000
	f := window.RollingMean(20)
	assert.Less(t, rollingAllocated(func() {
		for range keys {
			state, _ := f.New()
			for range 50 {
				state.Step(0, 1)
			}
		}
	}), uint64(300*keys))
}
