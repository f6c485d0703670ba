package stage_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func deepest(p *stage.Pipeline) (events int) {
	for _, s := range p.Snapshot() {
		events = max(events, s.MaxQueued)
	}
	return events
}

// Each of these graphs needs a queue of about 500 events, however long it runs.
var deepGraphs = map[string]func(p *stage.Pipeline, n int) stage.Stream[event.Tagged[int]]{
	"a stream beside a copy that lags": func(p *stage.Pipeline, n int) stage.Stream[event.Tagged[int]] {
		s := counting(p, n/2)
		return operators.Merge(s, operators.Delay(s, 500))
	},
	"long runs of one index": func(p *stage.Pipeline, n int) stage.Stream[event.Tagged[int]] {
		index := upTo[event.Index](n / 2)
		for i := range index {
			index[i] /= 500
		}
		s := source.Indexed(p, upTo[int](n/2), index)
		return operators.Merge(s, s)
	},
	"a split into a merge": func(p *stage.Pipeline, n int) stage.Stream[event.Tagged[int]] {
		tagged := operators.Map(source.Slice(p, upTo[int](n)), func(i int) event.Tagged[int] { return event.Tagged[int]{Source: i / 500 % 2} })
		return operators.Merge(operators.Split(tagged, 2)...)
	},
}

func TestQueuesGrowOnlyAsFarAsTheDataNeeds(t *testing.T) {
	for name, wire := range deepGraphs {
		bubble(t, name, func(t *testing.T) {
			p := small()
			got := recordSlowly(wire(p, 4*long), time.Second)
			require.NoError(t, runBriefly(t, p))
			assert.Len(t, got.values(), 4*long)
			assert.Greater(t, deepest(p), 200)
			assert.Less(t, deepest(p), 1500)
		})
	}
}

func TestQueueLimitNamesTheEdge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.QueueLimit(200))
		s := counting(p, long)
		sink.Discard(operators.Merge(s, operators.Delay(s, 500)))
		assert.Regexp(t, `^Merge: while it waits for input 0, the edge from (Indexed to input 0 of Delay\(500\)|Delay\(500\) to input 1 of Merge) `+
			`holds 2\d\d events, .* raise stage.QueueLimit$`, runBriefly(t, p))
	})
}

func TestSlowReaderGrowsNoQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s := counting(p, long)
		recordSlowly(operators.Zip(s, operators.Map(s, same)), time.Second)
		require.NoError(t, runBriefly(t, p))
		assert.LessOrEqual(t, deepest(p), 32+8)
	})
}

func TestProducersAndWorkersShareAnEdgeThatMustGrow(t *testing.T) {
	for range 100 {
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline(stage.BatchSize(1), stage.Capacity(1))
			s := source.Push(p, func(_ context.Context, emit emitf) error {
				var producers sync.WaitGroup
				for range 4 {
					producers.Go(func() {
						for i := 0; i < 20 && emit(0, i) == nil; i++ {
						}
					})
				}
				producers.Wait()
				return nil
			})
			w := stage.Workers(s, stage.Spec{}, 3, echo)
			got := sink.Collect(operators.Merge(w, w, s))
			require.NoError(t, runBriefly(t, p))
			require.Len(t, got.Values(), 3*4*20)
		})
	}
}

func TestQueueMemoryFollowsItsEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const events = 50_000
		before := liveHeap()
		p := stage.NewPipeline(stage.Capacity(events))
		s, _ := endless(p) // one event to a batch
		stuck(s)
		start(t, p)
		require.Equal(t, events, deepest(p))
		assert.Less(t, liveHeap()-before, int64(events*16*2))
	})
}

func TestBusyWorkersGrowNoQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.QueueLimit(400))
		s := counting(p, long)
		rare := operators.Keep(s, func(v int) bool { return v%1000 == 0 })
		looked := stage.Workers(rare, stage.Spec{}, 2, func(_ context.Context, e tick) (int, error) {
			time.Sleep(3 * time.Second)
			return e.Value, nil
		})
		got := sink.Collect(operators.AsOf(s, looked))
		require.NoError(t, runBriefly(t, p))
		assert.Len(t, got.Values(), long)
		assert.Less(t, deepest(p), 100)
	})
}

// The loop of waits has two full edges. The one with a capacity of its own is at
// the limit already, so only the small one can grow.
func TestTheSmallestEdgeOfALoopGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.QueueLimit(400))
		s := counting(p, long)
		delayed := operators.Delay(s, 500)
		got := sink.Collect(operators.Merge(s, delayed.Buffered(400)))
		require.NoError(t, runBriefly(t, p))
		assert.Len(t, got.Values(), 2*long)
	})
}
