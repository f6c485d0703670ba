package stage

import (
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// An event is offered in three calls, so that its value needs no allocation and the
// function for late events runs with no lock held.

// beginEmit takes e.mu, and returns the place for the value to offer.
func (e *emitter) beginEmit() unsafe.Pointer {
	e.lock()
	return e.offering.At(0)
}

// outcome is what became of an event.
type outcome struct {
	err                 error
	entered, late, full bool
}

// offer admits that value, and releases e.mu.
func (e *emitter) offer(at event.Index, midCall bool) (o outcome) {
	v := e.offering.At(0)
	o.err = e.refusal(midCall)
	if o.err == nil {
		e.enter()
		o.entered = true
		o.late, o.err = e.admit(at, v)
		o.full = e.publish()
		if o.late {
			o.full = e.sendLate(at, v) || o.full
		}
		e.node.touch()
		if e.config.OnArrival {
			e.node.p.clock.spread()
		}
	}
	e.offering.Release()
	e.mu.Unlock()
	return o
}

// endEmit waits for room.
func (e *emitter) endEmit(o outcome) error {
	if o.full {
		e.awaitRoom()
	}
	if o.entered {
		e.leave()
	}
	return o.err
}

// emit offers one event of a batch.
func (e *emitter) emit(at event.Index, v unsafe.Pointer) error {
	e.out.typ.Copy(e.beginEmit(), v)
	o := e.offer(at, true)
	if o.late && e.late.callback != nil {
		e.late.callback(at, v)
	}
	return e.endEmit(o)
}

// lock takes e.mu in order to emit. A source with a position is unfit to be saved
// from now until it sets that position.
func (e *emitter) lock() {
	e.report(true)
	e.mu.Lock()
	if e.placed {
		e.node.stir()
	}
}

// emitAll offers the count values that begin at first. Private says that they must be copied.
func (e *emitter) emitAll(index []event.Index, first unsafe.Pointer, count int, private bool) error {
	values := e.out.typ.Slice(first, count)
	for done := 0; done < max(count, len(index)); {
		n, full, err := e.emitRun(index, values, done, private)
		if full {
			e.awaitRoom()
		}
		if n == 0 && err == nil {
			var at event.Index
			if index != nil {
				at = index[done]
			}
			n, err = 1, e.emit(at, values.At(done))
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
func (e *emitter) emitRun(index []event.Index, values untyped.Slice, start int, private bool) (n int, full bool, err error) {
	e.lock()
	defer e.mu.Unlock()
	c := &e.config
	if err := e.refusal(start > 0); err != nil {
		return 0, false, err
	}
	if len(index) != values.Len() && (index != nil || c.Kind != event.Positional && !c.OnArrival) {
		return 0, false, e.fail(fmt.Errorf("%d values but %d indexes", values.Len(), len(index)))
	}
	if c.Lateness > 0 || c.MaxJump > 0 || c.IdleTimeout > 0 || c.OnArrival || c.DropOldest > 0 || e.leading.Len()+e.held.Len() > 0 || e.floor > e.mark {
		return 0, false, nil
	}
	n = min(values.Len()-start, e.out.batch)
	p := parcel{private: private}
	if c.Kind == event.Positional {
		p.index = e.out.indexes.get(n)
		defer p.index.release()
		p.Index = p.index.indexes()[:n]
		e.out.number(&p)
	} else {
		n = inOrder(index[start:start+n], e.mark)
		if n == 0 {
			return 0, false, nil
		}
		p.Index, p.Watermark = index[start:start+n], index[start+n-1]
	}
	p.Values = values.Range(start, start+n)
	e.offered += int64(n)
	e.begun, e.seen, e.high, e.mark = true, true, p.Watermark, p.Watermark
	full = e.out.send(&p)
	e.advanceLate()
	e.node.touch()
	return n, full, nil
}

// publish sends the ready events and the watermark, and reports whether the
// producer must now wait for room. The caller holds e.mu.
func (e *emitter) publish() (full bool) {
	ready := e.ready.Batch()
	ready.Watermark = max(e.mark, e.floor)
	if e.config.DropOldest > 0 {
		e.shed(ready)
	} else {
		full = e.send(ready)
	}
	e.advanceLate()
	e.ready.Reset()
	if e.ready.Cap() > 2*e.node.p.settings.batch {
		e.ready = untyped.NewBuffer(e.out.typ) // a burst is over
	}
	return full
}

// send copies b to the readers, a batch at a time.
func (e *emitter) send(b untyped.Batch) (full bool) {
	for more := true; more; more = b.Len() > 0 {
		p := parcel{private: true}
		p.Batch, b = b.Cut(min(b.Len(), e.out.batch))
		if e.config.Kind == event.Positional {
			e.out.number(&p)
		}
		full = e.out.send(&p)
	}
	return full
}

func (e *emitter) awaitRoom() {
	e.turnstile <- struct{}{}
	e.node.awaitRoom()
	<-e.turnstile
}
