package stage_test

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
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

// slowSteps each take a while over every event.
var slowSteps = map[string]func(s ints, each time.Duration) ints{
	"Map": func(s ints, each time.Duration) ints {
		return operators.Map(s, func(v int) int { time.Sleep(each); return v })
	},
	"MapContext": func(s ints, each time.Duration) ints {
		return operators.MapContext(s, func(_ context.Context, v int) (int, error) { time.Sleep(each); return v, nil }, operators.Workers(4))
	},
	"a sink": func(s ints, each time.Duration) ints { recordSlowly(s, each); return s },
	"Each": func(s ints, each time.Duration) ints {
		sink.Each(s, 4, func(context.Context, tick) error { time.Sleep(each); return nil })
		return s
	},
}

func chain(s ints, stages int) ints {
	for range stages {
		s = operators.Map(s, same)
	}
	return s
}

func TestDrainIsQuickWhicheverStageIsSlow(t *testing.T) {
	for name, slow := range slowSteps {
		for _, each := range []time.Duration{4 * time.Millisecond, 10 * time.Millisecond} {
			for _, before := range []int{0, 3, 20} {
				for _, running := range []time.Duration{time.Millisecond, 50 * time.Millisecond, 3 * time.Second} {
					bubble(t, fmt.Sprint(name, each, before, running), func(t *testing.T) {
						p := stage.NewPipeline()
						s, admitted := endless(p)
						got := sink.Collect(chain(slow(chain(s, before), each), 2))
						wait := start(t, p)
						pass(running)
						p.Drain()
						require.NoError(t, wait())
						assert.Less(t, time.Since(epoch)-running, time.Second)
						assert.Equal(t, upTo[int](int(admitted.Load())), got.Values())
					})
				}
			}
		}
	}
}

func TestEdgesShrinkWhenTheirReaderSlowsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, admitted := endless(p)
		var done atomic.Int64
		sink.Func(chain(s, 1), func(e tick) error {
			if e.Value > 1000 {
				time.Sleep(10 * time.Millisecond)
			}
			done.Add(1)
			return nil
		})
		start(t, p)
		pass(30 * time.Minute)
		assert.Less(t, admitted.Load()-done.Load(), int64(100))
	})
}

// batchSizes is a sink that takes a while over each batch, whatever its size.
func batchSizes[T any](s stage.Stream[T], each time.Duration) (largest *int) {
	largest = new(int)
	stage.Sink(s, stage.Spec{}, func(_ context.Context, in *stage.Reader[T]) error {
		for {
			b, err := in.Next()
			if err == io.EOF { //nolint:errorlint // Next returns it bare
				return nil
			} else if err != nil {
				return err
			}
			*largest = max(*largest, b.Len())
			time.Sleep(each)
		}
	})
	return largest
}

func TestBatchesGrowForAReaderThatIsQuickForEachEvent(t *testing.T) {
	for _, each := range []time.Duration{0, 300 * time.Millisecond} {
		bubble(t, each.String(), func(t *testing.T) {
			p := stage.NewPipeline()
			largest := batchSizes(chain(counting(p, 300_000), 3), each)
			require.NoError(t, p.Run(t.Context()))
			assert.GreaterOrEqual(t, *largest, 4096)
			assert.LessOrEqual(t, time.Since(epoch), 120*each)
		})
	}
}

func TestEdgesHoldFewLargeValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type page struct{ body []byte }
		body := make([]byte, 128<<10)
		p := stage.NewPipeline()
		s, admitted := endless(p)
		pages := operators.Map(s, func(int) page { return page{body} })
		var most int64
		sink.Func(pages, func(e event.Event[page]) error { // quick, so only the bytes limit the edges
			most = max(most, pages.Stats().Out-int64(e.Index))
			if e.Index == 20_000 {
				return stage.ErrStopped
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Less(t, most*int64(len(body)), int64(80<<20))
		assert.Less(t, admitted.Load(), int64(22_000))
	})
}

func TestBufferedSizesOneEdge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, admitted := endless(p)
		stuck(chain(s, 1).Buffered(1000))
		start(t, p)
		assert.InDelta(t, 1000, admitted.Load(), 10)
	})
	p := stage.NewPipeline()
	sink.Discard(counting(p, 1).Buffered(0))
	assert.EqualError(t, p.Run(t.Context()), "Discard: Stream.Buffered(0): must be positive")
}

func TestAJoinThatWaitsForOneInputLendsRoomToTheOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		first, a := newFeed(p)
		second, b := newFeed(p)
		got := sink.Collect(operators.Merge(a, chain(b, 1)))
		wait := start(t, p)
		for _, f := range []feed{second, first} { // from one goroutine, so the first must fit
			for i := range long {
				f <- tick{Index: event.Index(i)}
			}
			close(f)
		}
		require.NoError(t, wait())
		assert.Len(t, got.Values(), 2*long)
	})
}

func TestDeliveredValuesAreLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		before := liveHeap()
		p := stage.NewPipeline()
		ch := make(chan event.Event[[]byte])
		sink.Discard(source.Chan(p, ch, source.Lateness(10)))
		start(t, p)
		for range 1000 {
			ch <- event.Event[[]byte]{Value: make([]byte, 32<<10)}
		}
		for i := range 100 { // a trickle keeps the pooled memory in use
			ch <- event.Event[[]byte]{Index: event.Index(100 + i)}
			synctest.Wait()
		}
		assert.Less(t, liveHeap()-before, int64(2<<20))
	})
}

func TestChannelsThatAreReadInTurnGetTheFullRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s := chain(counting(p, 20_000), 2)
		first, second := sink.Values(s), sink.Values(s)
		wait := start(t, p)
		for _, ch := range []<-chan int{first, second} {
			var got []int
			for v := range ch {
				got = append(got, v)
			}
			assert.Equal(t, upTo[int](20_000), got)
		}
		assert.NoError(t, wait())
	})
}

func TestAStuckSinkIsLentFewLargeValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := make([]byte, 128<<10)
		p := stage.NewPipeline()
		s, admitted := endless(p)
		stuck(operators.Map(s, func(int) []byte { return body }))
		start(t, p)
		pass(time.Hour)
		assert.Less(t, admitted.Load(), int64(600))
	})
}
