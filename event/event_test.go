package event_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

func TestFromTimeHoldsExactlyInt64(t *testing.T) {
	for _, i := range []event.Index{math.MinInt64, -1, 0, math.MaxInt64} {
		got, err := event.FromTime(i.Time())
		require.NoError(t, err)
		assert.Equal(t, i, got)
	}
	for _, at := range []time.Time{{}, event.Index(math.MinInt64).Time().Add(-1), event.Index(math.MaxInt64).Time().Add(1)} {
		_, err := event.FromTime(at)
		assert.ErrorContains(t, err, "out of range")
	}
}

func TestFromSeconds(t *testing.T) {
	for s, want := range map[float64]event.Index{
		1710408600.123: 1710408600123000000, -1.5: -1500000000, 0: 0, 1e-9: 1, 1.6e-9: 2, 1e-300: 0, 0.9999999996: 1e9,
	} {
		got, err := event.FromSeconds(s)
		require.NoError(t, err)
		assert.Equal(t, want, got, "%v", s)
	}
	for _, s := range []float64{math.NaN(), math.Inf(1), 9.3e9, -9.3e9, 1e300} {
		_, err := event.FromSeconds(s)
		assert.ErrorContains(t, err, "out of range")
	}
}

func TestCutKeepsTheWatermarkTrue(t *testing.T) {
	b := event.Batch[string]{Index: []event.Index{1, 4, 6}, Values: []string{"a", "b", "c"}, Watermark: 9}
	head, rest := b.Cut(1)
	assert.Equal(t, event.Index(4), head.Watermark)
	assert.Equal(t, []event.Event[string]{{Index: 4, Value: "b"}, {Index: 6, Value: "c"}}, slices.Collect(rest.All()))
	head, rest = b.Cut(3)
	assert.Equal(t, b, head)
	assert.Zero(t, rest.Len())
}
