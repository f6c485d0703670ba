package stage

import (
	"sync"

	"github.com/braid/braid/event"
)

// shedding is the state of a source whose producer must not block. A second
// goroutine, the pump, waits for room in the producer's place.
type shedding struct {
	jammed bool // an edge is full, and the pump knows
	jams   chan struct{}
}

// shed sends b, or keeps its events while the pipeline is full. The caller
// holds e.mu.
func (e *Emitter[T]) shed(b event.Batch[T]) {
	if !e.jammed {
		e.jammed = e.send(b)
		if e.jammed {
			e.callPump()
		}
		return
	}
	for ev := range b.All() {
		if e.waiting.Len() >= e.config.DropOldest {
			e.waiting.Pop()
			e.node.dropped.Add(1)
		}
		e.waiting.Push(ev)
	}
	if e.waiting.Len() > 0 {
		b.Watermark = e.waiting.At(0).Index
	}
	e.send(event.Batch[T]{Watermark: b.Watermark})
}

func (e *Emitter[T]) callPump() {
	select {
	case e.jams <- struct{}{}:
	default: // it has been called already
	}
}

// unshed sends the events that were waiting. The caller holds e.mu.
func (e *Emitter[T]) unshed() {
	if !e.jammed && e.waiting.Len() == 0 {
		return
	}
	for e.waiting.Len() > 0 {
		ev := e.waiting.Pop()
		e.release(ev.Index, ev.Value)
	}
	e.jammed = false
	e.publish()
}

// startPump starts the pump, if the source has one, and returns the function
// that ends it.
func (e *Emitter[T]) startPump() (stop func()) {
	if e.jams == nil {
		return func() {}
	}
	var pump sync.WaitGroup
	over := make(chan struct{})
	pump.Go(func() {
		for {
			select {
			case <-e.jams:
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
