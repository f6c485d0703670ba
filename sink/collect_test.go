package sink_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestCollectOwnsItsSlices(t *testing.T) {
	p, values := stage.NewPipeline(), countUp(manyEvents)
	s := source.Slice(p, values)
	known, unknown := sink.Collect(s), sink.Collect(operators.Keep(s, func(int) bool { return true }))
	require.NoError(t, p.Run(t.Context()))
	clear(values)
	for _, got := range []*sink.Collected[int]{known, unknown} {
		assert.Equal(t, countUp(manyEvents), got.Values())
		assert.Equal(t, event.Event[int]{Index: manyEvents - 1, Value: manyEvents - 1}, slices.Collect(got.All())[manyEvents-1])
	}
}

func TestCollectKeepsWhatArrivedBeforeAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		got := sink.Collect(paced(p, thenFail, 0, 1))
		assert.ErrorIs(t, p.Run(t.Context()), errRefused)
		assert.Equal(t, []int{0, 1}, got.Values())
	})
}

func TestCollectShowsNoMemoryThatItHasNotWritten(t *testing.T) {
	numbers := make([]int, 300_000)
	for i := range numbers {
		numbers[i] = i
	}
	p := stage.NewPipeline()
	even := sink.Collect(operators.Keep(source.Slice(p, numbers), func(n int) bool { return n%2 == 0 }))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, len(numbers)/2, cap(even.Values()))
	assert.Equal(t, len(numbers)/2, cap(even.Index()))
	for i, n := range even.Values() {
		require.Equal(t, 2*i, n)
	}
}
