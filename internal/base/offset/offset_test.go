package offset_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

func TestArithmeticAtTheLimits(t *testing.T) {
	limits := []int64{math.MinInt64, math.MinInt64 + 1, -1, 0, 1, math.MaxInt64 - 1, math.MaxInt64}
	for _, i := range limits {
		for _, n := range limits {
			exact := new(big.Int).Add(big.NewInt(i), big.NewInt(n))
			want := exact.Int64()
			if !exact.IsInt64() {
				want = map[int]int64{-1: math.MinInt64, 1: math.MaxInt64}[exact.Sign()]
			}
			sum, ok := offset.Add(event.Index(i), n)
			assert.Equal(t, exact.IsInt64(), ok, "%d + %d", i, n)
			assert.Equal(t, event.Index(want), sum)
			assert.Equal(t, sum, offset.Clamp(event.Index(i), n))
			if i <= n {
				assert.Equal(t, exact.Sub(big.NewInt(n), big.NewInt(i)).Uint64(), offset.Between(event.Index(i), event.Index(n)))
			}
		}
	}
}

func TestSearchesCountLikeALoop(t *testing.T) {
	var sorted []event.Index
	for n := range 150 {
		for limit := event.Index(-1); limit < 52; limit++ {
			require.Equal(t, min(n, max(0, 3*int(limit))), offset.Below(sorted, limit))
			require.Equal(t, min(n, 3*int(limit+1)), offset.Through(sorted, limit))
		}
		sorted = append(sorted, event.Index(n/3))
	}
	assert.Zero(t, offset.Below([]event.Index{math.MinInt64}, math.MinInt64))
}

func TestSpanFits(t *testing.T) {
	ticks, second := offset.Of(5), offset.Of(time.Second)
	assert.NoError(t, ticks.Fits(event.Ticks))
	assert.NoError(t, ticks.Fits(event.Unknown))
	assert.NoError(t, second.Fits(event.Times))
	assert.NoError(t, second.Fits(event.Unknown))
	assert.ErrorContains(t, ticks.Fits(event.Positional), "the span 5 needs an index")
	assert.ErrorContains(t, second.Fits(event.Positional), "the duration 1s needs a stream of times")
	assert.ErrorContains(t, second.Fits(event.Ticks), "source.Times")
}

func TestAPlainNumberDoesNotFitTimes(t *testing.T) {
	for span, want := range map[offset.Span]string{
		offset.Of(60):                   "the span 60 has no unit, but the stream has times: write a time.Duration, such as 60*time.Second or 60*time.Millisecond",
		offset.Of(int64(time.Minute)):   "such as 60*time.Second",
		offset.Of(int64(1_500_000_000)): "such as 1500000000*time.Nanosecond",
	} {
		assert.ErrorContains(t, span.Fits(event.Times), want)
	}
	assert.NoError(t, offset.Of(0).Fits(event.Times))
	assert.NoError(t, offset.Of(event.Index(60)).Fits(event.Times))
	assert.Equal(t, offset.Of(60).String(), offset.Of(event.Index(60)).String(), "a checkpoint holds this text")
}
