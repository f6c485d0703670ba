package keyed

import (
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Released loads the parts of a keyed stage as the first release of checkpoints saved them.
// Each operator had its own arrangement of them, which [Config.Released] follows.
type Released struct {
	*loader
	Decoder *codec.Decoder
	head    reflect.Value // a key and an index
}

// LoadEarlier implements [codec.Successor].
func (s *saved) LoadEarlier(d *codec.Decoder) {
	e := (*Engine)(s.e)
	r := &Released{loader: newLoader(e, d), Decoder: d}
	r.head = Struct("key", e.keys.typ.Reflect, "at", reflect.TypeFor[event.Index]())
	e.lastEvent = math.MinInt64
	if e.Released == nil {
		d.Fail(errors.New("it is not the state of a keyed stage"))
		return
	}
	e.Released(r)
	r.finish()
}

// Struct returns a new struct of two fields, which are saved under the given names.
func Struct(first string, a reflect.Type, second string, b reflect.Type) reflect.Value {
	return reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "A", Type: a, Tag: reflect.StructTag(`checkpoint:"` + first + `"`)},
		{Name: "B", Type: b, Tag: reflect.StructTag(`checkpoint:"` + second + `"`)},
	})).Elem()
}

// Part is a saved value that a function loads.
type Part struct{ Load func() }

// LoadState implements [codec.Custom].
func (p *Part) LoadState(*codec.Decoder) { p.Load() }

// SaveState implements [codec.Custom]. Nothing is saved this way now.
func (p *Part) SaveState(e *codec.Encoder) { e.Fail(errors.ErrUnsupported) }

// each calls load for each item of a list that begin with a key, which it leaves in r.key,
// and an index.
func (r *Released) each(load func(at event.Index)) {
	for n := r.d.Len(); n > 0 && r.d.Err() == nil; n-- {
		r.head.SetZero()
		codec.Get(r.d, r.head.Addr().Interface())
		r.e.keys.typ.Copy(r.key.At(0), r.head.Addr().UnsafePointer())
		if r.d.Err() == nil {
			load(event.Index(r.head.Field(1).Int()))
		}
	}
}

// number counts an event at an index, and returns its order.
func (r *Released) number(at event.Index) uint64 {
	r.e.events++
	r.e.lastEvent = max(r.e.lastEvent, at)
	return r.e.events - 1
}

// Keys loads a table. Load is given the cursor of each key and its state, which is zero. If
// it is nil, the states have the form that they have now.
func (r *Released) Keys(load func(k *Cursor, state unsafe.Pointer)) {
	r.each(func(at event.Index) {
		s, key := r.add(at, r.number(at))
		if key == nil {
			return
		}
		s.point(key)
		if load == nil {
			r.State(&s.Cursor)
		} else {
			load(&s.Cursor, s.state)
		}
		if s.forgotten {
			s.detach(key)
			s.release(key)
			s.forgotten = false
			r.keys--
		}
	})
}

// KeysBefore is Keys for a table whose keys stand before those that are loaded already.
func (r *Released) KeysBefore(load func(k *Cursor, state unsafe.Pointer)) {
	const room = Most // for their orders
	for _, s := range r.e.shards {
		for id := s.first; id != 0; id = s.slotAt(id).next {
			s.slotAt(id).order += room
		}
	}
	later := r.e.events + room
	r.e.events = 0
	r.Keys(load)
	r.e.events = later
}

// StateValue returns a state, for a migration that cannot name its type.
func (r *Released) StateValue(state unsafe.Pointer) reflect.Value {
	return reflect.NewAt(r.e.layout.state.Reflect, state).Elem()
}

// State loads the state of a key in the form that it has now.
func (r *Released) State(k *Cursor) { k.s.form().GetAt(r.d, k.s.keyOf(k.slot), k.state) }

// SetNow says that all that fell due before an index has been done.
func (r *Released) SetNow(at event.Index) { r.e.now = max(r.e.now, at) }

// SetTimer gives a key a timer, after those that were loaded before.
func (r *Released) SetTimer(k *Cursor, at event.Index) {
	r.timers = append(r.timers, loadedTimer{k.s, k.slot.id, at, uint64(len(r.timers)) + 1})
}

// Timers loads a list of timers, once their keys are loaded.
func (r *Released) Timers() {
	r.each(func(at event.Index) {
		s, key := r.find(r.key.At(0))
		if key == nil {
			r.d.Fail(errors.New("it has a timer that belongs to no key"))
			return
		}
		s.point(key)
		r.SetTimer(&s.Cursor, at)
	})
}

// Backlog loads the held events of an input, and adds their keys. Load reads each value.
func (r *Released) Backlog(input int, load func(at event.Index, state unsafe.Pointer, value reflect.Value)) {
	in := r.e.inputs[input]
	r.each(func(at event.Index) {
		order := r.number(at)
		s, key := r.find(r.key.At(0))
		if key == nil {
			s, key = r.add(at, order)
		}
		if key == nil {
			return
		}
		held := reflect.New(in.typ.Reflect)
		r.e.keys.typ.Copy(held.UnsafePointer(), r.key.At(0))
		load(at, s.stateOf(key), held.Elem().Field(1))
		r.hold(input, at, order, held.UnsafePointer())
	})
}

// Visitors loads a queue of the first input's events.
func (r *Released) Visitors() {
	saved := Struct("Index", reflect.TypeFor[event.Index](), "Value", r.e.inputs[0].typ.Reflect)
	for n := r.d.Len(); n > 0 && r.d.Err() == nil; n-- {
		saved.SetZero()
		codec.Get(r.d, saved.Addr().Interface())
		at := event.Index(saved.Field(0).Int())
		r.hold(0, at, r.number(at), saved.Field(1).Addr().UnsafePointer())
	}
}

// Len returns the number of keys so far.
func (r *Released) Len() int { return r.keys }
