package sink

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// chanBuffer is the capacity of the channels that sinks return.
const chanBuffer = 64

// Chan returns a channel of the events of s. Read it to its end, from a
// goroutine of its own. It is closed however the run ends, so only the result of
// Run says whether the stream was complete. A checkpoint waits until the events
// before it have been received.
func Chan[T any](s stage.Stream[T]) <-chan event.Event[T] {
	return forward(context.Background(), s, "Chan", nil, func(e event.Event[T]) event.Event[T] { return e }).ch
}

// Values is [Chan] without the indexes.
func Values[T any](s stage.Stream[T]) <-chan T {
	return forward(context.Background(), s, "Values", nil, func(e event.Event[T]) T { return e.Value }).ch
}

// Seq returns an iterator over the events of s, for one range loop in another
// goroutine than Run's. If the run is cancelled or fails before the stream ends,
// the last pair holds the error. A break finishes this sink early. A checkpoint
// waits until the loop's body has run for the events before it.
func Seq[T any](s stage.Stream[T]) iter.Seq2[event.Event[T], error] {
	var (
		used    atomic.Bool
		handled atomic.Int64
	)
	looping, quit := context.WithCancel(context.Background())
	f := forward(looping, s, "Seq", &handled, func(e event.Event[T]) event.Event[T] { return e })
	return func(yield func(event.Event[T], error) bool) {
		if used.Swap(true) {
			yield(event.Event[T]{}, errors.New("sink.Seq: the events have been ranged over already"))
			return
		}
		defer quit()
		for e := range f.ch {
			if !yield(e, nil) {
				return
			}
			handled.Add(1)
		}
		if f.result != nil {
			yield(event.Event[T]{}, f.result)
		}
	}
}

// forwarder sends a stream on a channel.
type forwarder[M any] struct {
	ch     chan M
	result error // the run's, stored before ch is closed

	wanted  context.Context // ends when the receiver has gone
	handled *atomic.Int64   // the events that the receiver is done with, if it counts them
	sent    atomic.Int64
	owed    int64 // what sent was at the latest checkpoint
}

// forward sends the events of s on a new channel while wanted lasts.
func forward[T, M any](wanted context.Context, s stage.Stream[T], name string, handled *atomic.Int64, pack func(event.Event[T]) M) *forwarder[M] {
	f := &forwarder[M]{ch: make(chan M, chanBuffer), wanted: wanted, handled: handled}
	spec := stage.Spec{Name: name, State: stage.Stateless(), Commit: stage.Commit{Prepare: f.note, Sync: f.awaitReceiver}}
	spec.Close = func(err error) {
		f.result = err
		close(f.ch)
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		defer context.AfterFunc(wanted, in.Stop)()
		return eachEvent(ctx, in, func(e event.Event[T]) error {
			select {
			case f.ch <- pack(e):
				f.sent.Add(1)
			case <-ctx.Done():
			}
			return nil
		})
	})
	return f
}

func (f *forwarder[M]) note(context.Context) error {
	f.owed = f.sent.Load()
	return nil
}

// awaitReceiver holds a checkpoint back while events from before it are in the
// channel's buffer, where a kill would lose them. A channel does not tell its
// sender of a receive, so it has to look.
func (f *forwarder[M]) awaitReceiver(ctx context.Context) error {
	for f.taken() < f.owed {
		select {
		case <-time.After(time.Millisecond):
		case <-f.wanted.Done():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// taken never counts an event too many, though the sink may be sending.
func (f *forwarder[M]) taken() int64 {
	if f.handled != nil {
		return f.handled.Load()
	}
	sent := f.sent.Load()
	return sent - int64(len(f.ch))
}
