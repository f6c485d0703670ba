package stage_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestAnUnreadJoinHoldsNobodyBack(t *testing.T) {
	joins := map[string]func(a, silent ints){
		"alone":         func(a, silent ints) { operators.CombineLatest2(a, silent) },
		"after a stage": func(a, silent ints) { operators.CombineLatest2(chain(a, 1), silent) },
		"before a function": func(a, silent ints) {
			operators.Map(operators.CombineLatest2(a, silent), func(event.Pair[int, int]) int { return 0 })
		},
	}
	for name, join := range joins {
		bubble(t, name, func(t *testing.T) {
			p := stage.NewPipeline()
			a := counting(p, 100_000)
			_, silent := newFeed(p)
			join(a, silent)
			got := sink.Collect(a)
			require.NoError(t, runBriefly(t, p))
			assert.Len(t, got.Values(), 100_000)
		})
		bubble(t, name+", shedding", func(t *testing.T) {
			p := stage.NewPipeline()
			f, a := newFeed(p, source.DropOldest(10))
			_, silent := newFeed(p)
			join(a, silent)
			got := sink.Collect(a)
			wait := start(t, p)
			for i := range 200 {
				f.send(event.Index(i), i)
			}
			close(f)
			require.NoError(t, wait())
			assert.Equal(t, upTo[int](200), got.Values())
		})
	}
}

func TestAnUnreadFunctionStillRuns(t *testing.T) {
	bubble(t, "below a join", func(t *testing.T) {
		p := stage.NewPipeline()
		a := counting(p, long)
		var calls atomic.Int64
		operators.Map(operators.Zip(a, a), func(event.Pair[int, int]) int64 { time.Sleep(time.Millisecond); return calls.Add(1) })
		sink.Discard(a)
		require.NoError(t, runBriefly(t, p))
		assert.EqualValues(t, long, calls.Load())
		assert.Less(t, deepest(p), 1000, "and it slows its source")
	})
}

func TestAnUnreadConcatKeepsNoSourceWaitingForItsTurn(t *testing.T) {
	bubble(t, "stored", func(t *testing.T) {
		p := stage.NewPipeline()
		a := counting(p, long)
		operators.Concat(a, counting(p, long))
		sink.Discard(a)
		assert.NoError(t, runBriefly(t, p))
	})
}
