package sink

import (
	"context"
	"errors"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Broadcast hands the events of s to readers that join and leave while the
// pipeline runs, such as the clients of a server. What each gets depends on when
// it joins and how fast it reads. It never waits for them, and with none it
// discards the events.
func Broadcast[T any](s stage.Stream[T]) *Subscribers[T] {
	all := &Subscribers[T]{joined: map[*Subscription[T]]func() bool{}}
	stage.Sink(s, stage.Spec{Name: "Broadcast", State: stage.Stateless(), Close: all.close}, func(_ context.Context, in *stage.Reader[T]) error {
		return eachBatch(in, func(b event.Batch[T]) error {
			all.send(b)
			return nil
		})
	})
	return all
}

// Subscribers are the readers of a [Broadcast]. It is safe for any goroutine,
// before, during and after the run.
type Subscribers[T any] struct {
	mu     sync.Mutex                       // taken before that of a subscription
	joined map[*Subscription[T]]func() bool // with what stops the watch on its context
	over   bool
	err    error // the run's, once it is over
}

// Subscribe adds a reader, which gets the events from now on until ctx ends or
// the stream does. Up to buffer events wait for it, and each one more drops the
// oldest, so choose a buffer that holds a burst. It must be at least 1.
func (all *Subscribers[T]) Subscribe(ctx context.Context, buffer int) *Subscription[T] {
	s := &Subscription[T]{events: make(chan event.Event[T], max(buffer, 0))}
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case buffer < 1:
		s.end(errors.New("sink.Subscribers.Subscribe: the buffer must be at least 1"))
	case ctx.Err() != nil:
		s.end(context.Cause(ctx))
	case all.over:
		s.end(all.err)
	default:
		all.joined[s] = context.AfterFunc(ctx, func() { all.leave(s, context.Cause(ctx)) })
	}
	return s
}

func (all *Subscribers[T]) leave(s *Subscription[T], cause error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.joined[s] != nil {
		delete(all.joined, s)
		s.end(cause)
	}
}

func (all *Subscribers[T]) send(b event.Batch[T]) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for s := range all.joined {
		s.send(b)
	}
}

func (all *Subscribers[T]) close(err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.over, all.err = true, err
	for s, stopWatching := range all.joined {
		stopWatching()
		s.end(err)
	}
	clear(all.joined)
}

// Subscription is one reader's share of a [Broadcast].
type Subscription[T any] struct {
	events chan event.Event[T]

	mu     sync.Mutex
	missed int64
	err    error
}

// Events returns the reader's events, in order. The channel is closed when the
// reader's context or the stream ends; what waits in it can still be read.
func (s *Subscription[T]) Events() <-chan event.Event[T] { return s.events }

// Missed returns how many events have been dropped so far because the buffer was
// full. It counts every one that came before the last event received.
func (s *Subscription[T]) Missed() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.missed
}

// Err says why the channel was closed: nil at the end of the stream, and otherwise
// the cause that ended the reader's context or halted the run.
func (s *Subscription[T]) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// send never blocks: nobody else sends on the channel, so room that it sees or
// makes stays free.
func (s *Subscription[T]) send(b event.Batch[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	buffer := cap(s.events)
	for i := 0; i < b.Len(); i++ {
		if len(s.events) == buffer {
			// Go straight to the events that will stay, so that a stalled reader
			// costs one buffer's work for a batch, however long that is.
			skipped := max(b.Len()-buffer-i, 0)
			i += skipped
			s.missed += int64(skipped)
			s.dropOldest()
		}
		s.events <- b.At(i)
	}
}

func (s *Subscription[T]) dropOldest() {
	select {
	case <-s.events:
		s.missed++
	default: // the reader has emptied the buffer meanwhile
	}
}

func (s *Subscription[T]) end(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cause
	close(s.events)
}
