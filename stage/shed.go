package stage

import (
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/internal/base/untyped"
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
func (e *emitter) spare(first, n int) {
	for i := range n {
		e.spared.Push(e.popped + int64(e.waiting.Len()+first+i))
	}
}

// dropOldest makes room among the waiting events. One that is spared is sent instead.
func (e *emitter) dropOldest() {
	if e.spared.Len() > 0 && *e.spared.At(0) == e.popped {
		e.spared.Pop()
		at := e.waiting.Index(0)
		e.send(untyped.Batch{Index: []event.Index{at}, Values: e.out.typ.Slice(e.waiting.Value(0), 1), Watermark: at})
	} else {
		e.dropped.Add(1)
	}
	e.waiting.Drop()
	e.popped++
}

// shed sends b, or keeps its events while the pipeline is full. The caller
// holds e.mu.
func (e *emitter) shed(b untyped.Batch) {
	if !e.jammed {
		e.jammed = e.send(b)
		if e.jammed {
			e.callPump()
		}
		return
	}
	for i, at := range b.Index {
		if e.waiting.Len() >= e.config.DropOldest {
			e.dropOldest()
		}
		e.waiting.Push(at, b.Values.At(i))
	}
	if e.waiting.Len() > 0 {
		b.Watermark = e.waiting.Index(0)
	}
	e.send(untyped.Batch{Watermark: b.Watermark})
}

func (e *emitter) callPump() {
	select {
	case e.jams <- struct{}{}:
	default: // it has been called already
	}
}

// unshed sends the events that were waiting. The caller holds e.mu.
func (e *emitter) unshed() {
	if !e.jammed && e.waiting.Len() == 0 {
		return
	}
	for e.waiting.Len() > 0 {
		e.ready.Push(e.waiting.Index(0), e.waiting.Value(0))
		e.waiting.Drop()
	}
	e.jammed, e.spared = false, queue.FIFO[int64]{}
	e.publish()
}

// startPump starts the pump, if the source has one, and returns the function
// that ends it.
func (e *emitter) startPump() (stop func()) {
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
