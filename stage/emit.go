package stage

import (
	"fmt"

	"github.com/braid/braid/event"
)

// Emit offers one event, and blocks while the pipeline is full. The index is
// ignored by a positional source and one that stamps on arrival.
//
// Nil means that the event was admitted, or given to the late policy. Otherwise
// it was refused: with [ErrStopped], or with an [*OrderError] that fails the run.
func (e *Emitter[T]) Emit(at event.Index, v T) error { return e.emit(at, v, false) }

func (e *Emitter[T]) emit(at event.Index, v T, midCall bool) error {
	e.lock()
	if err := e.refusal(midCall); err != nil {
		e.mu.Unlock()
		return err
	}
	e.enter()
	late, err := e.admit(at, v)
	full := e.publish()
	if late {
		full = e.sendLate(at, v) || full
	}
	e.node.touch()
	if e.config.OnArrival {
		e.node.p.clock.spread()
	}
	e.mu.Unlock()
	if late && e.late.callback != nil {
		e.late.callback(event.Event[T]{Index: at, Value: v})
	}
	if full {
		e.awaitRoom()
	}
	e.leave()
	return err
}

// lock takes e.mu in order to emit. A source with a position is unfit to be saved
// from now until it sets that position.
func (e *Emitter[T]) lock() {
	e.node.report(true)
	if e.placed {
		e.node.enterGate()
	}
	e.mu.Lock()
}

// EmitBatch is Emit for many events, and much faster. It copies them. Index may
// be nil where Emit would ignore it.
func (e *Emitter[T]) EmitBatch(index []event.Index, values []T) error {
	return e.emitAll(index, values, true)
}

// Lend is EmitBatch without the copy, for slices that nobody changes until Run
// returns.
func (e *Emitter[T]) Lend(index []event.Index, values []T) error {
	return e.emitAll(index, values, false)
}

func (e *Emitter[T]) emitAll(index []event.Index, values []T, private bool) error {
	for done := 0; done < max(len(values), len(index)); {
		n, full, err := e.emitRun(index, values, done, private)
		if full {
			e.awaitRoom()
		}
		if n == 0 && err == nil {
			var at event.Index
			if index != nil {
				at = index[done]
			}
			n, err = 1, e.emit(at, values[done], true)
		}
		if err != nil {
			return err
		}
		done += n
	}
	return nil
}

// emitRun sends up to one batch of the events from start on, as far as they
// need no attention one by one, and returns how many that was.
func (e *Emitter[T]) emitRun(index []event.Index, values []T, start int, private bool) (n int, full bool, err error) {
	e.lock()
	defer e.mu.Unlock()
	c := &e.config
	if err := e.refusal(start > 0); err != nil {
		return 0, false, err
	}
	if len(index) != len(values) && (index != nil || c.Kind != event.Positional && !c.OnArrival) {
		return 0, false, e.fail(fmt.Errorf("%d values but %d indexes", len(values), len(index)))
	}
	if c.Lateness > 0 || c.MaxJump > 0 || c.IdleTimeout > 0 || c.OnArrival || c.DropOldest > 0 || e.leading != nil || e.floor > e.mark {
		return 0, false, nil
	}
	n = min(len(values)-start, e.out.batch)
	p := parcel[T]{private: private}
	if c.Kind == event.Positional {
		p.index = e.out.indexes.get(n)
		defer p.index.release()
		p.Index = p.index.data[:n]
		e.out.number(&p)
	} else {
		n = inOrder(index[start:start+n], e.mark)
		if n == 0 {
			return 0, false, nil
		}
		p.Index, p.Watermark = index[start:start+n], index[start+n-1]
	}
	p.Values = values[start : start+n]
	e.offered += int64(n)
	e.begun, e.seen, e.high, e.mark = true, true, p.Watermark, p.Watermark
	full = e.out.send(&p)
	e.advanceLate()
	e.node.touch()
	return n, full, nil
}

// publish sends the ready events and the watermark, and reports whether the
// producer must now wait for room. The caller holds e.mu.
func (e *Emitter[T]) publish() (full bool) {
	e.ready.Watermark = max(e.mark, e.floor)
	if e.config.DropOldest > 0 {
		e.shed(e.ready)
	} else {
		full = e.send(e.ready)
	}
	e.advanceLate()
	if cap(e.ready.Index) > 2*e.node.p.settings.batch {
		e.ready = event.Batch[T]{} // a burst is over
	}
	empty(&e.ready)
	return full
}

// send copies b to the readers, a batch at a time.
func (e *Emitter[T]) send(b event.Batch[T]) (full bool) {
	for more := true; more; more = b.Len() > 0 {
		p := parcel[T]{private: true}
		p.Batch, b = b.Cut(min(b.Len(), e.out.batch))
		if e.config.Kind == event.Positional {
			e.out.number(&p)
		}
		full = e.out.send(&p)
	}
	return full
}

func (e *Emitter[T]) awaitRoom() {
	e.turnstile <- struct{}{}
	e.node.awaitRoom()
	<-e.turnstile
}
