package stage

import (
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/queue"
)

// shedding is the state of a source whose producer must not block. A second
// goroutine, the pump, waits for room in the producer's place.
type shedding[T any] struct {
	jammed  bool // an edge is full, and the pump knows
	waiting queue.FIFO[event.Event[T]]
	jams    chan struct{}
}

// shed sends b, or keeps its events while the pipeline is full. The caller
// holds e.mu.
func (e *Emitter[T]) shed(b event.Batch[T]) {
	if !e.backlog.jammed {
		if e.backlog.jammed = e.send(b); e.backlog.jammed {
			e.backlog.jams <- struct{}{}
		}
		return
	}
	for ev := range b.All() {
		if e.backlog.waiting.Len() == e.config.DropOldest {
			e.backlog.waiting.Pop()
			e.node.dropped.Add(1)
		}
		e.backlog.waiting.Push(ev)
	}
	if e.backlog.waiting.Len() > 0 {
		b.Watermark = e.backlog.waiting.At(0).Index
	}
	e.send(event.Batch[T]{Watermark: b.Watermark})
}

// unshed sends the events that were waiting. The caller holds e.mu.
func (e *Emitter[T]) unshed() {
	if !e.backlog.jammed {
		return
	}
	for e.backlog.waiting.Len() > 0 {
		ev := e.backlog.waiting.Pop()
		e.release(ev.Index, ev.Value)
	}
	if e.closed {
		e.config.DropOldest = 0
	}
	e.backlog.jammed = false
	e.publish()
}

// startPump starts the pump, if the source has one, and returns the function
// that ends it.
func (e *Emitter[T]) startPump() (stop func()) {
	if e.backlog.jams == nil {
		return func() {}
	}
	var pump sync.WaitGroup
	over := make(chan struct{})
	pump.Go(func() {
		for {
			select {
			case <-e.backlog.jams:
			case <-over:
				return
			}
			e.awaitRoom()
			e.mu.Lock()
			e.unshed()
			e.mu.Unlock()
		}
	})
	return func() {
		close(over)
		e.node.unblock()
		pump.Wait()
	}
}
