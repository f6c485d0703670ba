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
//
// With checkpoints the channel has no buffer, and an event counts as done once it
// has been received. For it to count only once it is handled, use [Func].
func Chan[T any](s stage.Stream[T]) <-chan event.Event[T] {
	return forward(context.Background(), s, "Chan", nil, func(e event.Event[T]) event.Event[T] { return e })
}

// Values is [Chan] without the indexes.
func Values[T any](s stage.Stream[T]) <-chan T {
	return forward(context.Background(), s, "Values", nil, func(e event.Event[T]) T { return e.Value })
}

// Seq returns an iterator over the events of s, for one range loop in another
// goroutine than Run's. If the run is cancelled or fails before the stream ends,
// the last pair holds the error. A break finishes this sink early. Checkpoints
// count events as they do for [Chan].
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

// unreceived is what a channel sink has yet to send of its batch.
type unreceived[T any] struct {
	Index  []event.Index `checkpoint:"Index"`
	Values []T           `checkpoint:"Values"`
}

// forward sends the events of s on a new channel while wanted lasts. It stores
// the run's error in result before it closes the channel.
func forward[T, M any](wanted context.Context, s stage.Stream[T], name string, result *error, pack func(event.Event[T]) M) <-chan M {
	buffer := chanBuffer
	if s.Checkpointed() {
		buffer = 0 // a kill would lose what a checkpoint had counted as sent
	}
	ch := make(chan M, buffer)
	var unsent unreceived[T]
	spec := stage.Spec{Name: name, State: stage.Remember(&unsent), Close: func(err error) {
		if result != nil {
			*result = err
		}
		close(ch)
	}}
	stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
		defer context.AfterFunc(wanted, in.Stop)()
		send := func(b event.Batch[T]) error {
			defer func() { unsent.Index, unsent.Values = nil, nil }() // the batch will be reused
			for i := range b.Len() {
				unsent.Index, unsent.Values = b.Index[i:], b.Values[i:]
				if err := stage.Send(in, ch, pack(b.At(i))); err != nil {
					return err
				}
			}
			return nil
		}
		restored := event.Batch[T]{Index: unsent.Index, Values: unsent.Values}
		if err := send(restored); err != nil {
			return err
		}
		return eachBatch(in, send)
	})
	return ch
}
