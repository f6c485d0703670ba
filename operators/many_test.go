package operators_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

var spreads = map[string]func(r *rand.Rand, input int) event.Index{
	"one index":  func(*rand.Rand, int) event.Index { return highest },
	"ties":       func(r *rand.Rand, _ int) event.Index { return event.Index(r.IntN(300) - 150) },
	"all int64":  func(r *rand.Rand, _ int) event.Index { return event.Index(r.Uint64()) },
	"every size": func(r *rand.Rand, _ int) event.Index { return event.Index(r.Uint64()) >> r.IntN(64) },
	"both ends": func(r *rand.Rand, _ int) event.Index {
		return []event.Index{lowest, lowest + 1, highest - 1, highest}[r.IntN(4)]
	},
	"in turn": func(r *rand.Rand, input int) event.Index { return event.Index(r.Int64N(1<<40) - int64(input)<<40) },
}

func TestManyInputsAgainstAStableSort(t *testing.T) {
	for name, draw := range spreads {
		for _, size := range []struct{ inputs, events, batch int }{{1, 100, 64}, {2, 20000, 4096}, {3, 30000, 1 << 15}, {17, 4000, 4096}, {200, 60, 7}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				r, p := seeded(size.inputs), stage.NewPipeline(stage.BatchSize(size.batch))
				var streams []floats
				var want []event.Event[event.Tagged[float64]]
				for input := range size.inputs {
					index := make([]event.Index, size.events/2+r.IntN(size.events/2))
					for i := range index {
						index[i] = draw(r, input)
					}
					slices.Sort(index)
					streams = append(streams, numbered(p, index...))
					for i, at := range index {
						want = append(want, event.Event[event.Tagged[float64]]{Index: at, Value: event.Tagged[float64]{Source: input, Value: float64(i + 1)}})
					}
				}
				slices.SortStableFunc(want, func(a, b event.Event[event.Tagged[float64]]) int { return cmp.Compare(a.Index, b.Index) })

				merged, rows := sink.Collect(Merge(streams...)), sink.Collect(CombineLatest(streams))
				pairs := sink.Collect(CombineLatest2(streams[0], streams[size.inputs-1]))
				twoRows := sink.Collect(CombineLatest([]floats{streams[0], streams[size.inputs-1]}))
				require.NoError(t, p.Run(t.Context()))
				require.True(t, slices.Equal(want, slices.Collect(merged.All())), "Merge")
				holdRows(t, want, size.inputs, rows)
				require.True(t, slices.Equal(twoRows.Index(), pairs.Index()) && slices.EqualFunc(twoRows.Values(), pairs.Values(),
					func(row event.Row, pair event.Pair[float64, float64]) bool {
						return row[0] == pair.A && row[1] == pair.B
					}), "CombineLatest2")
			})
		}
	}
}

// holdRows holds rows equal to the latest values at each index of merged events.
func holdRows(t *testing.T, merged []event.Event[event.Tagged[float64]], inputs int, rows *sink.Collected[event.Row]) {
	latest, n := make(event.Row, inputs), 0
	for i, e := range merged {
		latest[e.Value.Source] = e.Value.Value
		if i+1 < len(merged) && merged[i+1].Index == e.Index || slices.Contains(latest, 0) {
			continue
		}
		if n >= len(rows.Index()) || rows.Index()[n] != e.Index || !slices.Equal(rows.Values()[n], latest) {
			require.Failf(t, "CombineLatest", "row %d is not %v at %d", n, latest, e.Index)
		}
		n++
	}
	require.Len(t, rows.Index(), n)
}

func TestAStreamJoinedWithItsDelayedCopy(t *testing.T) {
	gives(t, "1:{2 1} 2:{3 2} 3:{3 3}", func(p pipeline) stage.Stream[event.Pair[float64, float64]] {
		s := numbered(p, 0, 1, 2)
		return CombineLatest2(s, Delay(s, 1))
	})
}

func TestInputsWithNoEvents(t *testing.T) {
	gives(t, "1:{1 1}", func(p pipeline) stage.Stream[event.Tagged[float64]] {
		return Merge(numbered(p), numbered(p, 1), numbered(p))
	})
	gives(t, "", func(p pipeline) stage.Stream[event.Row] { return CombineLatest([]floats{numbered(p), numbered(p, 1)}) })
	gives(t, "1:[NaN 1]", func(p pipeline) stage.Stream[event.Row] {
		return CombineLatest([]floats{numbered(p), numbered(p, 1)}, OnAny())
	})
	gives(t, "", func(p pipeline) floats { return Filter(numbered(p, 1), numbered(p)) })
	gives(t, "", func(p pipeline) floats { return Take(numbered(p, 1), 0) })
}
