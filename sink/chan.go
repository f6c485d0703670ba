package sink

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// chanBuffer is the capacity of the channels that sinks return.
const chanBuffer = 64

// Chan returns a channel of the events of s. Read it to its end, from a
// goroutine of its own. It is closed however the run ends, so only the result of
// Run says whether the stream was complete.
func Chan[T any](s stage.Stream[T]) <-chan event.Event[T] {
	return forward(context.Background(), s, "Chan", nil, func(e event.Event[T]) event.Event[T] { return e })
}

// Values is [Chan] without the indexes.
func Values[T any](s stage.Stream[T]) <-chan T {
	return forward(context.Background(), s, "Values", nil, func(e event.Event[T]) T { return e.Value })
}

// Seq returns an iterator over the events of s, for one range loop in another
// goroutine than Run's. If the run is cancelled or fails before the stream ends,
// the last pair holds the error. A break finishes this sink early.
func Seq[T any](s stage.Stream[T]) iter.Seq2[event.Event[T], error] {
	var (
		used   atomic.Bool
		result error
	)
	looping, quit := context.WithCancel(context.Background())
	events := forward(looping, s, "Seq", &result, func(e event.Event[T]) event.Event[T] { return e })
	return func(yield func(event.Event[T], error) bool) {
		if used.Swap(true) {
			yield(event.Event[T]{}, errors.New("sink.Seq: the events have been ranged over already"))
			return
		}
		defer quit()
		for e := range events {
			if !yield(e, nil) {
				return
			}
		}
		if result != nil {
			yield(event.Event[T]{}, result)
		}
	}
}

// forward sends the events of s on a new channel while wanted lasts. It stores
// the run's error in result before it closes the channel.
func forward[T, M any](wanted context.Context, s stage.Stream[T], name string, result *error, pack func(event.Event[T]) M) <-chan M {
	ch := make(chan M, chanBuffer)
	spec := stage.Spec{Name: name, Close: func(err error) {
		if result != nil {
			*result = err
		}
		close(ch)
	}}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		defer context.AfterFunc(wanted, in.Stop)()
		return eachEvent(ctx, in, func(e event.Event[T]) error {
			select {
			case ch <- pack(e):
			case <-ctx.Done():
			}
			return nil
		})
	})
	return ch
}
