package stage

import (
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
)

// shedding is the state of a source whose producer must not block. A second
// goroutine, the pump, waits for room in the producer's place.
type shedding struct {
	jammed bool // an edge is full, and the pump knows
	jams   chan struct{}
	// popped counts the events that have left the front of the waiting ones, and spared
	// lists, by that count, those that must not be dropped.
	popped int64
	spared queue.FIFO[int64]
}

// spare keeps n of the ready events, from the first on, from being dropped.
func (e *Emitter[T]) spare(first, n int) {
	for i := range n {
		e.spared.Push(e.popped + int64(e.waiting.Len()+first+i))
	}
}

// dropOldest makes room among the waiting events. One that is spared is sent instead.
func (e *Emitter[T]) dropOldest() {
	ev := e.waiting.Pop()
	if e.spared.Len() > 0 && *e.spared.At(0) == e.popped {
		e.spared.Pop()
		e.send(event.Batch[T]{Index: []event.Index{ev.Index}, Values: []T{ev.Value}, Watermark: ev.Index})
	} else {
		e.node.dropped.Add(1)
	}
	e.popped++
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
			e.dropOldest()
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
		e.ready.Index, e.ready.Values = append(e.ready.Index, ev.Index), append(e.ready.Values, ev.Value)
	}
	e.jammed, e.spared = false, queue.FIFO[int64]{}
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
