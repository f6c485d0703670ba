package stage

import (
	"context"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Resumable is [Source] for events that can be read again from a position of
// type P, such as an offset in a file or a sequence number in a queue. It ignores
// the config's State.
//
// A suspend does not interrupt run until the checkpoint is safe: the source is
// held in its next call of the emitter or of [Place.Set].
func Resumable[P, T any](p *Pipeline, c SourceConfig, run func(ctx context.Context, e *Emitter[T], place *Place[P]) error) Stream[T] {
	place := new(Place[P])
	c.State = remember(&place.now)
	e := &Emitter[T]{e: newEmitter(c, untyped.TypeOf[T](), run != nil)}
	e.onLate, _ = c.Late.callback.(func(event.Event[T]))
	place.of(e.e)
	return Stream[T]{h: e.e.wire(p, func(ctx context.Context) error {
		place.first = place.now
		return run(ctx, e, place)
	})}
}

// Place is where a [Resumable] source has got to.
type Place[P any] struct {
	e                 *emitter
	first, now, saved position[P]

	mu      sync.Mutex // guards now and onSaved
	onSaved func(P) error
}

// of makes p the place of a source.
func (p *Place[P]) of(e *emitter) {
	p.e, e.placed = e, true
	e.node.spec.Commit = Commit{Prepare: p.prepare, Done: p.done}
	e.position = func() any {
		if !p.now.set {
			return nil
		}
		return p.now.at
	}
}

type position[P any] struct {
	at  P    `checkpoint:"at"`
	set bool `checkpoint:"set"`
}

// Checkpointed reports whether the pipeline takes checkpoints. Without them a
// source need not work out its position.
func (p *Place[P]) Checkpointed() bool { return p.e.node.p.checkpointed() }

// Restored returns the position from which this run is to go on, and false if it
// starts afresh.
func (p *Place[P]) Restored() (P, bool) { return p.first.at, p.first.set }

// Retyped reports whether the type of the events has changed since that position was set,
// so that a checksum of them in it no longer holds.
func (p *Place[P]) Retyped() bool {
	p.e.mu.Lock()
	defer p.e.mu.Unlock()
	return p.e.retyped
}

// Set says that exactly the events before a position have been emitted. Nothing
// that the position refers to may change afterwards. Set may block as Emit does.
//
// Once a source has emitted, every checkpoint waits for its next Set. So call it
// after each event or batch, and always before waiting for input.
func (p *Place[P]) Set(at P) {
	if p.Checkpointed() {
		p.e.setPlace(func() {
			p.mu.Lock()
			p.now = position[P]{at, true}
			p.mu.Unlock()
		})
	}
}

// setPlace calls set, after which the position accounts for every event so far.
func (e *emitter) setPlace(set func()) {
	n := e.node
	e.mu.Lock()
	n.stir()
	set()
	e.placedAt, e.retyped = e.offered, false
	n.rest()
	e.mu.Unlock()
	if now := n.p.keeper.suspendWhen; now != nil && now() {
		n.p.Suspend()
		<-n.ctx.Done()
	}
	e.awaitRoomIdly() // a cut may have let it overrun an edge
}

// OnSaved has f called with the position that each checkpoint holds, once that is
// safe on disk: the moment to acknowledge the events before it. An error fails the
// run.
//
// The call comes from another goroutine, also after the source's function has
// returned, and perhaps while the source is held in Emit or Set. So f must not wait
// for the source.
func (p *Place[P]) OnSaved(f func(P) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onSaved = f
}

func (p *Place[P]) prepare(context.Context) error {
	p.saved = p.now
	return nil
}

func (p *Place[P]) done(context.Context) error {
	p.mu.Lock()
	f := p.onSaved
	p.mu.Unlock()
	if f == nil || !p.saved.set {
		return nil
	}
	return f(p.saved.at)
}

// awaitRoomIdly waits for room as Emit does, so the time does not count as silence.
// Unlike Emit it does not end a silence: a source that polls sets its place all along.
func (e *emitter) awaitRoomIdly() {
	if e.jams != nil {
		return
	}
	e.mu.Lock()
	e.stopWaiting()
	e.mu.Unlock()
	e.awaitRoom()
	e.leave()
}

// pastItsPlace reports whether the source has emitted more than its position says. A
// drain lets it get to the next, so that a later run can go on. The caller holds e.mu.
func (e *emitter) pastItsPlace() bool {
	return e.placed && e.offered != e.placedAt && e.node.p.checkpointed()
}

// canGoOn reports whether a later run could go on from where the source stands.
func (e *emitter) canGoOn() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.node.resting
}

// resume brings the emitter in line with the state that was loaded.
func (e *emitter) resume() {
	if known := e.out.known.Load(); known.settled && !e.settled {
		e.config.Kind, e.config.Columns, e.settled = known.Kind, known.Columns, true
	}
	e.placedAt = e.offered
	e.expect()
	e.unshed()
}
