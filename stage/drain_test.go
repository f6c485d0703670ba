package stage_test

import (
	"context"
	"fmt"
	"runtime"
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

func TestDrainDeliversAllThatALiveSourceAdmitted(t *testing.T) {
	for name, opts := range map[string][]source.Option{"in order": nil, "reordered": {source.Lateness(100)}, "on arrival": {source.OnArrival()}} {
		for _, when := range []time.Duration{0, 1, time.Second, 777 * time.Second} {
			bubble(t, fmt.Sprint(name, " after ", when), func(t *testing.T) {
				p := small(stage.Heartbeat(time.Minute))
				s, admitted := endless(p, opts...)
				got, sum := recordSlowly(stage.Workers(s, stage.Spec{}, 3, echo), time.Second), record(total(s))
				wait := start(t, p)
				time.Sleep(when)
				p.Drain()
				require.NoError(t, wait())
				n := int(admitted.Load())
				assert.Equal(t, upTo[int](n), got.values())
				assert.Equal(t, []int{n * (n - 1) / 2}, sum.values())
			})
		}
	}
}

func TestDrainIsSafeAtAnyTime(t *testing.T) {
	for i := range 200 {
		p := small()
		s, admitted := endless(p)
		got := sink.Collect(s)
		var drains sync.WaitGroup
		for range 2 {
			drains.Go(func() {
				for admitted.Load() < int64(i/2) {
					runtime.Gosched()
				}
				p.Drain()
			})
		}
		require.NoError(t, p.Run(t.Context()))
		drains.Wait()
		p.Drain()
		require.Len(t, got.Values(), int(admitted.Load()))
	}
}

func TestDrainBeforeRun(t *testing.T) {
	p := small()
	ch := make(chan int, long)
	for i := range long {
		ch <- i
	}
	live, stored := sink.Collect(source.Values(p, ch, nil)), sink.Collect(counting(p, long))
	p.Drain()
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, upTo[int](long), live.Values())
	assert.Empty(t, stored.Values())
}

func TestDrainStopsAJoinWhereAStoredSourceWasCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s, twin := counting(p, long), counting(p, long)
		sparse := source.Indexed(p, []int{0, 1}, []event.Index{0, long - 1})
		got := recordSlowly(operators.CombineLatest2(s, sparse), time.Second)
		zipped := record(operators.Zip(s, twin))
		wait := start(t, p)
		pass(1000 * time.Second)
		p.Drain()
		require.NoError(t, wait())
		reached := int(s.Stats().Watermark)
		require.Less(t, reached, 1200)
		assert.Equal(t, upTo[event.Index](reached), got.index(), "no row may hold a stale value of the cut source")
		assert.Len(t, zipped.values(), int(min(s.Stats().Out, twin.Stats().Out)))
	})
}

// ending is what a sink can tell at the end of its stream.
type ending struct{ cut, draining bool }

func endingOf(s ints) *ending {
	e := new(ending)
	stage.Sink(s, stage.Spec{}, func(_ context.Context, in *stage.Reader[int]) (err error) {
		for err == nil {
			_, err = in.Next()
		}
		*e = ending{in.Cut(), in.Draining()}
		return nil
	})
	return e
}

func TestSinkCanTellADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		_, live := newFeed(p)
		stored := counting(p, long)
		recordSlowly(stored, time.Second)
		whole, drained := endingOf(counting(p, long)), endingOf(live)
		cut := endingOf(stage.Workers(operators.Map(stored, same), stage.Spec{}, 2, echo))
		wait := start(t, p)
		p.Drain()
		require.NoError(t, wait())
		assert.Equal(t, []ending{{}, {draining: true}, {true, true}}, []ending{*whole, *drained, *cut})
	})
}

func TestDrainOnCancel(t *testing.T) {
	bubble(t, "flushes", func(t *testing.T) {
		p := small(stage.DrainOnCancel(time.Minute))
		f, s := newFeed(p)
		got := recordSlowly(total(s), 59*time.Second)
		go f.send(1, 7)
		require.NoError(t, runBriefly(t, p))
		assert.Equal(t, []int{7}, got.values())
	})
	bubble(t, "gives up at its deadline", func(t *testing.T) {
		p := small(stage.DrainOnCancel(time.Minute))
		stuck(counting(p, long))
		err := runBriefly(t, p)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.ErrorContains(t, err, "the drain took longer than 1m0s")
		assert.Equal(t, 24*time.Hour+time.Minute, time.Since(epoch))
	})
	bubble(t, "reports a failure on the way", func(t *testing.T) {
		p := small(stage.DrainOnCancel(time.Minute))
		_, s := newFeed(p)
		sink.Func(total(s), func(tick) error { return errBoom })
		assert.ErrorIs(t, runBriefly(t, p), errBoom)
	})
}

func TestDrainOnCancelWhenTheProducerSeesTheCancelFirst(t *testing.T) {
	for range 100 {
		ctx, cancel := context.WithCancel(t.Context())
		p := small(stage.DrainOnCancel(time.Minute))
		got := endingOf(source.Push(p, func(context.Context, emitf) error {
			cancel()
			return ctx.Err()
		}))
		require.NoError(t, p.Run(ctx))
		require.True(t, got.draining)
	}
}
