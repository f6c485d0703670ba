package operators_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestEverySeamGivesEachEventOnce(t *testing.T) {
	for _, index := range [][]event.Index{{-1, 0, 0, 0, 0, 2, 2, 3}, {lowest, lowest, 0, highest, highest}} {
		values := counting(len(index))
		want := show(collect(t, func(p pipeline) floats { return numbered(p, index...) }))
		for stored := range len(index) + 1 {
			for connected := range stored + 1 {
				var seam *Seam
				gives(t, want, func(p pipeline) (s floats) {
					s, seam = HistoryThenLive(numbered(p, index[:stored]...), source.Indexed(p, values[connected:], index[connected:]), equal)
					return s
				})
				assert.EqualValues(t, stored-connected, seam.Overlap())
				for _, at := range index {
					assert.Equal(t, at > lowest && (stored == 0 || at > index[stored-1]), seam.Live(at), "index %d after %d stored", at, stored)
				}
			}
		}
	}
}

func TestEqualValuesAtTheSeamAreCounted(t *testing.T) {
	gives(t, "1:7 2:7 2:7 2:7", func(p pipeline) floats {
		s, _ := HistoryThenLive(source.Indexed(p, []float64{7, 7, 7}, []event.Index{1, 2, 2}),
			source.Indexed(p, []float64{7, 7, 7, 7}, []event.Index{1, 2, 2, 2}), equal)
		return s
	})
}

func TestTheLongestSharedRunIsLeftOut(t *testing.T) {
	r := seeded(3)
	coins := func() []int {
		values := make([]int, r.IntN(12))
		for i := range values {
			values[i] = r.IntN(4) / 3
		}
		return values
	}
	for range 300 {
		stored, live := coins(), coins()
		n := min(len(stored), len(live))
		for !slices.Equal(stored[len(stored)-n:], live[:n]) {
			n--
		}
		assert.Equal(t, slices.Concat(stored, live[n:]), spliceAtOneIndex(t, stored, live, equal))
	}
}

func TestALongRunAtTheSeamTakesLinearTime(t *testing.T) {
	const n = 5000
	calls := 0
	got := spliceAtOneIndex(t, append(make([]int, n), 1), make([]int, n), func(a, b int) bool {
		calls++
		return a == b
	})
	assert.Len(t, got, 2*n+1)
	assert.Less(t, calls, 10*n)
}

func spliceAtOneIndex(t *testing.T, stored, live []int, same func(a, b int) bool) []int {
	p := stage.NewPipeline(stage.BatchSize(3))
	atZero := func(values []int) stage.Stream[int] {
		return source.Indexed(p, values, make([]event.Index, len(values)))
	}
	s, _ := HistoryThenLive(atZero(stored), atZero(live), same)
	got := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	return append([]int(nil), got.Values()...)
}

func TestLiveEventsWaitForTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.BatchSize(2), stage.Capacity(2))
		history, live := newFeed[int](p), newFeed[int](p)
		s, seam := HistoryThenLive(history.Stream, live.Stream, equal)
		var got, orders []int
		sink.Func(s, func(e event.Event[int]) error {
			if got = append(got, e.Value); seam.Live(e.Index) {
				orders = append(orders, e.Value)
			}
			return nil
		})
		defer start(t, p)()

		var all []int
		for i := range 1000 { // three to an index
			if all = append(all, i); i >= 10 {
				live.emit(event.Index(i/3), i)
			}
		}
		for i := range 20 {
			history.emit(event.Index(i/3), i)
		}
		assert.Equal(t, all[:20], got)
		assert.Empty(t, orders)
		history.end()
		assert.Equal(t, all, got)
		assert.Equal(t, all[21:], orders)
	})
}

func TestALiveFeedThatLagsTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		live := newFeed[float64](p)
		s, _ := HistoryThenLive(numbered(p, 1, 5, 5), live.Stream, equal)
		got := news(s)
		defer start(t, p)()
		assert.Equal(t, "1:1 5:2 5:3", got())
		live.emit(1, 1)
		live.emit(5, 2)
		live.emit(5, 3)
		assert.Empty(t, got())
		live.emit(5, 4)
		assert.Equal(t, "5:4", got())
		live.advance(9)
		assert.EqualValues(t, 9, s.Stats().Watermark)
	})
}
