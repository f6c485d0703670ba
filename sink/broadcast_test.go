package sink_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleBroadcast() {
	ctx := context.Background()
	p := stage.NewPipeline()
	subscribers := sink.Broadcast(source.Slice(p, []string{"a", "b", "c", "d", "e"}))

	slow := subscribers.Subscribe(ctx, 2) // it reads nothing until the run is over
	fmt.Println(p.Run(ctx))
	for e := range slow.Events() {
		fmt.Println(e.Value)
	}
	fmt.Println("missed", slow.Missed())
	// Output:
	// <nil>
	// d
	// e
	// missed 3
}

func indexesOf[T any](s *sink.Subscription[T]) (all []event.Index) {
	for e := range s.Events() {
		all = append(all, e.Index)
	}
	return all
}

func TestSubscribersJoinAndLeave(t *testing.T) {
	for _, result := range []error{nil, errors.New("the feed broke")} {
		synctest.Test(t, func(t *testing.T) {
			var all *sink.Subscribers[int]
			var left, stayed *sink.Subscription[int]
			p := stage.NewPipeline()
			all = sink.Broadcast(source.Push(p, func(_ context.Context, emit func(event.Index, int) error) error {
				visit, leave := context.WithCancel(t.Context())
				defer leave()
				for i := range event.Index(6) {
					switch i {
					case 1:
						left = all.Subscribe(visit, 10)
					case 2:
						stayed = all.Subscribe(t.Context(), 10)
					case 4:
						leave()
						synctest.Wait()
					}
					assert.NoError(t, emit(i, 0))
					synctest.Wait()
				}
				return result
			}))
			require.ErrorIs(t, p.Run(t.Context()), result)
			assert.Equal(t, []event.Index{1, 2, 3}, indexesOf(left))
			assert.ErrorIs(t, left.Err(), context.Canceled)
			assert.Equal(t, []event.Index{2, 3, 4, 5}, indexesOf(stayed))
			assert.ErrorIs(t, stayed.Err(), result)

			late := all.Subscribe(t.Context(), 1)
			assert.Empty(t, indexesOf(late))
			assert.ErrorIs(t, late.Err(), result)
			assert.ErrorContains(t, all.Subscribe(t.Context(), -1).Err(), "at least 1")
		})
	}
}

func TestEverySubscriberCanAccountForEveryEvent(t *testing.T) {
	const n = 200_000
	p := stage.NewPipeline()
	all := sink.Broadcast(source.Slice(p, make([]int, n)))
	stalled := all.Subscribe(t.Context(), 3)
	var readers sync.WaitGroup
	for _, buffer := range []int{1, 7, 1000, n} {
		s := all.Subscribe(t.Context(), buffer)
		readers.Go(func() {
			got, last := int64(0), event.Index(-1)
			for e := range s.Events() {
				if e.Index <= last || got+s.Missed() < int64(e.Index) {
					t.Errorf("event %d follows %d, with %d received and %d missed", e.Index, last, got, s.Missed())
				}
				got, last = got+1, e.Index
			}
			assert.EqualValues(t, n-1, last)
			assert.EqualValues(t, n, got+s.Missed())
			assert.True(t, buffer < n || got == n)
		})
	}
	readers.Go(func() {
		for range 200 {
			visit, leave := context.WithCancel(t.Context())
			s := all.Subscribe(visit, 2)
			leave()
			assert.IsIncreasing(t, indexesOf(s))
		}
	})
	require.NoError(t, p.Run(t.Context()))
	readers.Wait()
	assert.Equal(t, []event.Index{n - 3, n - 2, n - 1}, indexesOf(stalled))
	assert.EqualValues(t, n-3, stalled.Missed())
}
