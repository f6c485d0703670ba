package window_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// Joining text is associative but not commutative, so it shows every sample of
// a window in its place.
func TestRollingFuncAndAggregateSeeTheWindowInOrder(t *testing.T) {
	lift := func(v rollingPair) string { return fmt.Sprint(v) }
	combine := func(older, newer string) string { return older + newer }
	whole := func(samples []rollingPair) string {
		var b strings.Builder
		for _, v := range samples {
			b.WriteString(lift(v))
		}
		return b.String()
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 2, 7} {
		for _, s := range rollingSetups(size, event.Index(3*size)) {
			at, in := rollingFeed(rng, 200, 15, math.NaN())
			want := make([]string, len(in))
			xs, ys := s.windows(rollingCase{pairs: true}, at, in)
			for i := range want {
				for j := range xs[i] {
					want[i] += lift(rollingPair{A: xs[i][j], B: ys[i][j]})
				}
			}
			funcs := []window.Func[rollingPair, string]{
				window.RollingFunc(s.size.count, whole, s.opts...),
				window.RollingAggregate(s.size.count, lift, combine, s.opts...),
			}
			if s.size.span != 0 {
				funcs[0] = window.RollingFunc(s.size.span, whole, s.opts...)
				funcs[1] = window.RollingAggregate(s.size.span, lift, combine, s.opts...)
			}
			for _, f := range funcs {
				got := make([]string, len(in))
				require.NoError(t, f.Into(got, at, in))
				require.Equal(t, want, got, "%s", f)
			}
		}
	}
}

func TestRollingFuncMaySortAndKeepItsSamples(t *testing.T) {
	got, err := window.RollingFunc(3, func(x []int) []int { slices.Sort(x); return x }).Slice([]int{5, 1, 4, 2, 9, 0})
	require.NoError(t, err)
	assert.Equal(t, [][]int{nil, nil, {1, 4, 5}, {1, 2, 4}, {2, 4, 9}, {0, 2, 9}}, got)
}

func TestRollingAggregateCombinesThreeTimesASample(t *testing.T) {
	const samples = 10_000
	calls := 0
	sum := window.RollingAggregate(500, math.Abs, func(a, b float64) float64 { calls++; return a + b })
	got, err := sum.Slice(slices.Repeat([]float64{-1}, samples))
	require.NoError(t, err)
	assert.True(t, math.IsNaN(got[498]))
	assert.Equal(t, slices.Repeat([]float64{500}, samples-499), got[499:])
	assert.LessOrEqual(t, calls, 3*samples)
}
