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

// spliceAtOneIndex splices at index 0, after which the live feed goes on.
func spliceAtOneIndex(t *testing.T, stored, live []int, same func(a, b int) bool) []int {
	const later = -1
	p := stage.NewPipeline(stage.BatchSize(3))
	history := source.Indexed(p, stored, make([]event.Index, len(stored)))
	feed := source.Indexed(p, append(slices.Clone(live), later), append(make([]event.Index, len(live)), 1))
	s, _ := HistoryThenLive(history, feed, same)
	got := sink.Collect(Keep(s, func(v int) bool { return v != later }))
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

func TestALiveFeedThatIsDrainedInsideTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		live := newFeed[float64](p)
		s, seam := HistoryThenLive(numbered(p, 7, 7, 7), live.Stream, equal)
		got := news(s)
		drain := start(t, p)
		live.emit(7, 1)
		live.emit(7, 2)
		drain()
		assert.Equal(t, "7:1 7:2 7:3", got())
		assert.EqualValues(t, 2, seam.Overlap())
	})
}

func TestWhereverTheLiveFeedBeginsAndEndsEachEventIsTaggedOnce(t *testing.T) {
	index := []event.Index{5, 7, 7, 7, 7, 9}
	values := counting(len(index))
	for stored := range len(index) + 1 {
		for from := range stored + 1 {
			for to := from; to <= len(index); to++ {
				var want []event.Event[event.Tagged[float64]]
				for i := range max(stored, to) {
					tag := 0
					if i >= stored {
						tag = 1
					}
					want = append(want, event.Event[event.Tagged[float64]]{Index: index[i], Value: event.Tagged[float64]{Source: tag, Value: values[i]}})
				}
				gives(t, show(want), func(p pipeline) stage.Stream[event.Tagged[float64]] {
					s, _ := HistoryThenLiveTagged(numbered(p, index[:stored]...), source.Indexed(p, values[from:to], index[from:to]), equal)
					return s
				})
			}
		}
	}
}

func TestAJournalLosesNothingOverRestarts(t *testing.T) {
	r := seeded(11)
	index := make([]event.Index, 2000)
	for i := range index {
		index[i] = event.Index(i / 9)
	}
	trades, journal := counting(len(index)), []float64{}
	for restart := range 10 {
		p := stage.NewPipeline(stage.BatchSize(16))
		from, to := max(len(journal)-r.IntN(12), 0), 200*(restart+1)
		s, _ := HistoryThenLiveTagged(source.Indexed(p, journal, index[:len(journal)]), source.Indexed(p, trades[from:to], index[from:to]), equal)
		fresh := sink.Collect(Split(s, 2)[1])
		require.NoError(t, p.Run(t.Context()))
		journal = append(journal, fresh.Values()...)
	}
	assert.Equal(t, trades, journal)
}
