package keyed

import (
	"errors"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// An engine is saved the same way whatever its shards:
//
//	progress   the index, the number of events and the index of the last
//	shared     the operator's own struct, if it has one
//	keys       for each: the key, its latest event's index, its order, its timers with
//	           their turns, and its state
//	held       for each input, and each event: its index, its order and itself

// saved is what the stage remembers.
type saved struct {
	e *savedEngine `checkpoint:"keyed,inplace"`
}

// savedEngine is an Engine with the methods that the codec calls.
type savedEngine Engine

// CheckState implements [codec.Checker].
func (s *savedEngine) CheckState() error {
	e := (*Engine)(s)
	if e.Hold != nil {
		for i := range e.inputs {
			if err := codec.CheckType(e.valueType(i)); err != nil {
				return err
			}
		}
	}
	if e.Shared != nil {
		if err := codec.CheckFresh(e.Shared); err != nil {
			return err
		}
	}
	maker := codec.Maker{Key: e.keys.typ.Reflect, State: e.layout.state.Reflect, Make: e.shards[0].rule.start.make}
	if maker.Make == nil {
		maker.Make = e.shards[0].rule.loadOver.make
	}
	e.form = codec.OwnStates(maker)
	if e.UserState {
		e.form = codec.NewStates(maker)
	}
	return errors.Join(codec.CheckKey(maker.Key), e.shards[0].form().Check())
}

func (s *shard) form() Form {
	if s.rule.form != nil {
		return s.rule.form
	}
	return s.e.form
}

// SaveState implements [codec.Custom].
func (s *savedEngine) SaveState(out *codec.Encoder) {
	e := (*Engine)(s)
	e.tidy()
	if !out.Summing() { // a watermark that changes no key is no change
		out.Int(int64(e.now))
	}
	out.Int(int64(e.events))
	out.Int(int64(e.lastEvent))
	if e.Shared != nil {
		codec.Put(out, e.Shared)
	}
	e.saveKeys(out)
	if e.Hold != nil {
		for input := range e.inputs {
			e.saveHeld(out, input)
		}
	}
}

func (e *Engine) saveKeys(out *codec.Encoder) {
	keys := e.Len()
	out.Len(keys)
	// The size of the first sixteenth foretells the rest, give or take one.
	const parts, largeTable = 16, 4096
	start, saved := out.Size(), 0
	for _, s := range e.shards {
		form := s.form()
		for id := s.first; id != 0; id = s.table.at(id).next {
			if saved == keys/parts && keys >= largeTable {
				out.Expect(parts * min(out.Size()-start, math.MaxInt/4/parts))
			}
			saved++
			s.saveKey(out, s.table.at(id), form)
		}
	}
}

func (s *shard) saveKey(out *codec.Encoder, key *slot, form Form) {
	out.PutAt(s.key.Reflect, s.keyOf(key))
	out.Int(int64(s.e.lastEvent - key.last))
	out.Int(int64(s.e.events - key.order))
	count, id := s.timers.of(key.id)
	out.Len(count)
	for range count {
		t := s.timers.timer(id)
		out.Int(int64(t.at - key.last))
		out.Int(int64(t.turn))
		id = t.ring.next
	}
	form.PutAt(out, s.keyOf(key), s.stateOf(key))
}

func (e *Engine) saveHeld(out *codec.Encoder, input int) {
	count := 0
	for _, s := range e.shards {
		count += s.backlogs[input].len()
	}
	out.Len(count)
	for _, s := range e.shards {
		b := &s.backlogs[input]
		for i := range b.len() {
			out.Int(int64(e.lastEvent - b.events.Index(i)))
			out.Int(int64(e.events - b.links.At(i).order))
			out.PutAt(e.inputs[input].typ.Reflect, b.events.Value(i))
		}
	}
}

// LoadState implements [codec.Custom].
func (s *savedEngine) LoadState(d *codec.Decoder) {
	e := (*Engine)(s)
	e.now, e.events, e.lastEvent = event.Index(d.Int()), uint64(d.Int()), event.Index(d.Int())
	if e.Shared != nil {
		codec.Get(d, e.Shared)
	}
	l := newLoader(e, d)
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		e.keys.typ.Zero(l.key.At(0))
		d.GetAt(e.keys.typ.Reflect, l.key.At(0))
		last, order := e.lastEvent-event.Index(d.Int()), e.events-uint64(d.Int())
		s, key := l.add(last, order)
		if key == nil {
			return
		}
		for range d.Len() {
			l.timers = append(l.timers, loadedTimer{s, key.id, last + event.Index(d.Int()), uint64(d.Int())})
		}
		s.form().GetAt(d, s.keyOf(key), s.stateOf(key))
	}
	for input := 0; e.Hold != nil && input < len(e.inputs); input++ {
		typ := e.inputs[input].typ
		held := typ.Make(1).At(0)
		for n := d.Len(); n > 0 && d.Err() == nil; n-- {
			at, order := e.lastEvent-event.Index(d.Int()), e.events-uint64(d.Int())
			typ.Zero(held)
			d.GetAt(typ.Reflect, held)
			l.hold(input, at, order, held)
		}
	}
	l.finish()
}
