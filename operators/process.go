package operators

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// Handlers are the functions that [ProcessByKey] calls, one at a time and in index
// order. An error from one fails the run.
type Handlers[K comparable, S, In, Out any] struct {
	// OnEvent is called for each event.
	OnEvent func(k *Key[K, S, Out], e event.Event[In]) error
	// OnTimer is called for each timer that fires. It may be nil if none is set.
	OnTimer func(k *Key[K, S, Out], at event.Index) error
	// OnEnd, which may be nil, is called for each key that remains when the input
	// ends or is drained. What it emits takes the index of the last watermark.
	OnEnd func(k *Key[K, S, Out]) error
}

// ProcessByKey runs a state machine of your own for each key, with timers. It
// serves jobs that wait for something: a timeout, a retry, an alarm.
//
// A timer for t fires once, after every event at t and before any later one. The
// watermark drives it, so it needs no event. Timers for one index fire in the
// order they were set. One that lies beyond the last watermark never fires.
//
// A key is held until [Key.Forget], or until [ExpireAfter] drops it with its
// timers. It also takes [MaxKeys] and [MaxTimers]. The row numbers of a positional
// stream count as ticks.
func ProcessByKey[K comparable, S, In, Out any](s stage.Stream[event.Keyed[K, In]], h Handlers[K, S, In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	o := configure(forKeys|forTimers, opts)
	o.refuse(errIf(h.OnEvent == nil, errors.New("its handler OnEvent is nil")))
	spec := stage.Spec{Name: o.name("ProcessByKey"), Describe: func(out *stage.Info, _ []stage.Info) error {
		err := o.fits(out.Kind)
		if out.Kind == event.Positional {
			out.Kind = event.Ticks
		}
		notBars(out)
		return err
	}}
	return process(s, spec, o, h)
}

// process makes a stage that runs handlers.
func process[K comparable, S, In, Out any](from stage.Stream[event.Keyed[K, In]], spec stage.Spec, o *options, h Handlers[K, S, In, Out]) stage.Stream[event.Keyed[K, Out]] {
	p := &processor[K, S, Out]{keys: newKeyTable[K, Key[K, S, Out]](o).OfUser(nil), onTimer: h.OnTimer, maxTimers: o.maxTimers, now: math.MinInt64}
	spec.Err, spec.State = o.err, stage.Remember(p)
	s := stage.New(spec)
	in := stage.In(s, from)
	p.out = stage.Out[event.Keyed[K, Out]](s)
	step := func(ctx context.Context) error {
		events := in.Take()
		for i, v := range events.Values {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			at := events.Index[i]
			k, err := p.arrive(ctx, v.Key, at)
			if err != nil {
				return err
			}
			err = h.OnEvent(k, event.Event[In]{Index: at, Value: v.Value})
			if err := p.leave(k, err); err != nil {
				return err
			}
		}
		if in.Done() {
			return p.finishIndex(ctx, s.Watermark())
		}
		return p.reach(ctx, s.Watermark())
	}
	s.Do(step, func(ctx context.Context) error { return p.end(ctx, h.OnEnd) })
	return p.out.Stream()
}

// processor holds the keys and timers of a stage that runs handlers.
type processor[K comparable, S, Out any] struct {
	keys   *keyed.Table[K, Key[K, S, Out]]
	timers keyed.Timers
	now    event.Index

	onTimer   func(*Key[K, S, Out], event.Index) error
	maxTimers int
	out       *stage.Output[event.Keyed[K, Out]]

	// These concern the handler that is running.
	current   *keyed.Slot[K, Key[K, S, Out]]
	forgotten bool
	misuse    error

	firing bool // the timers for now have begun to fire
	echoes int  // how many timers they have set for now
}

func (p *processor[K, S, Out]) SaveState(e *codec.Encoder) {
	codec.Put(e, &p.now)
	p.keys.SaveState(e)
	p.keys.SaveTimers(e, &p.timers)
}

func (p *processor[K, S, Out]) LoadState(d *codec.Decoder) {
	codec.Get(d, &p.now)
	p.keys.LoadState(d)
	p.keys.LoadTimers(d, &p.timers)
}

func (p *processor[K, S, Out]) CheckState() error { return p.keys.CheckState() }

// arrive moves on to an event, and returns its key.
func (p *processor[K, S, Out]) arrive(ctx context.Context, key K, at event.Index) (*Key[K, S, Out], error) {
	if err := p.reach(ctx, at); err != nil {
		return nil, err
	}
	slot, _, err := p.keys.Touch(key, at)
	if err != nil {
		return nil, atIndex(p.out.Info().Kind, at, err)
	}
	return p.enter(slot), nil
}

// reach fires the timers before an index, and drops the keys that expire before it.
func (p *processor[K, S, Out]) reach(ctx context.Context, at event.Index) error {
	if at == p.now {
		return nil
	}
	if err := p.finishIndex(ctx, at-1); err != nil {
		return err
	}
	p.advance(at)
	return nil
}

// finishIndex fires the timers up to an index at which no more events can come.
func (p *processor[K, S, Out]) finishIndex(ctx context.Context, last event.Index) error {
	for i := 0; p.timers.Due(last); i++ {
		if interrupted(ctx, i) {
			return stage.ErrStopped
		}
		id, at := p.timers.Pop()
		slot := p.keys.At(id)
		if p.keys.Expires() && p.keys.Deadline(slot) < at {
			p.drop(slot)
			continue
		}
		p.advance(at)
		p.firing = true
		k := p.enter(slot)
		if err := p.leave(k, p.onTimer(k, at)); err != nil {
			return err
		}
	}
	p.advance(last)
	return nil
}

// advance moves the current index, and drops the keys that have expired by then.
func (p *processor[K, S, Out]) advance(at event.Index) {
	if at <= p.now {
		return
	}
	p.now, p.firing, p.echoes = at, false, 0
	for slot := p.keys.Expired(at); slot != nil; slot = p.keys.Expired(at) {
		p.drop(slot)
	}
}

func (p *processor[K, S, Out]) drop(slot *keyed.Slot[K, Key[K, S, Out]]) {
	p.timers.CancelAll(slot.ID())
	p.keys.Remove(slot)
}

// enter returns a key for a handler to use.
func (p *processor[K, S, Out]) enter(slot *keyed.Slot[K, Key[K, S, Out]]) *Key[K, S, Out] {
	p.current, p.forgotten = slot, false
	k := &slot.State
	k.Key, k.processor = slot.Key, p
	return k
}

// leave follows a handler that returned err. A key that it forgot is dropped,
// unless it went on to give the key a new state or timer.
func (p *processor[K, S, Out]) leave(k *Key[K, S, Out], err error) error {
	slot := p.current
	p.current = nil
	if err != nil || p.misuse != nil {
		err = fmt.Errorf("key %.80q: %w", fmt.Sprint(slot.Key), errors.Join(p.misuse, err))
		return atIndex(p.out.Info().Kind, p.now, err)
	}
	if p.forgotten && !p.timers.Has(slot.ID()) && reflect.ValueOf(&k.State).Elem().IsZero() {
		p.keys.Remove(slot)
	}
	return nil
}

// end shows onEnd the keys that remain.
func (p *processor[K, S, Out]) end(ctx context.Context, onEnd func(*Key[K, S, Out]) error) error {
	if onEnd == nil {
		return nil
	}
	for slot := range p.keys.All() {
		if ctx.Err() != nil {
			return stage.ErrStopped
		}
		k := p.enter(slot)
		if err := p.leave(k, onEnd(k)); err != nil {
			return err
		}
	}
	return nil
}
