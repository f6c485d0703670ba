package keyed

import (
	"errors"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// form is how a table saves, loads and checks its states.
type form[K comparable, S any] interface {
	save(e *codec.Encoder, key K, state *S)
	load(d *codec.Decoder, key K, state *S)
	check() error
}

// codecForm leaves the states to the codec.
type codecForm[K comparable, S any] struct{ states *codec.States[K, S] }

func (f codecForm[K, S]) save(e *codec.Encoder, key K, state *S) { f.states.Put(e, key, state) }
func (f codecForm[K, S]) load(d *codec.Decoder, key K, state *S) { f.states.Get(d, key, state) }
func (f codecForm[K, S]) check() error                           { return f.states.Check() }

// LoadInto makes a checkpoint load each key's state into what fresh makes, where
// by default it is the zero value. It returns t.
func (t *Table[K, S]) LoadInto(fresh func(K) S) *Table[K, S] {
	t.form = codecForm[K, S]{codec.OwnStates(fresh)}
	return t
}

// OfUser is LoadInto for states of a user's, which may share memory. Fresh may be nil.
func (t *Table[K, S]) OfUser(fresh func(K) S) *Table[K, S] {
	t.form = codecForm[K, S]{codec.NewStates(fresh)}
	return t
}

// savedKey is a key with an index: that of its latest event, a timer or a held event.
type savedKey[K comparable] struct {
	key K
	at  event.Index
}

// SaveState saves the keys in the order of the list, each followed by its state.
func (t *Table[K, S]) SaveState(e *codec.Encoder) {
	e.Len(t.Len())
	// The size of the first sixteenth foretells the rest, give or take one.
	const parts, largeTable = 16, 4096
	var head savedKey[K]
	start, saved := e.Size(), 0
	for s := range t.All() {
		if saved == t.Len()/parts && t.Len() >= largeTable {
			e.Expect(parts * min(e.Size()-start, math.MaxInt/4/parts))
		}
		saved++
		head = savedKey[K]{s.Key, s.Last}
		codec.Put(e, &head)
		t.form.save(e, s.Key, &s.State)
	}
}

// LoadState fills an empty table.
func (t *Table[K, S]) LoadState(d *codec.Decoder) {
	head := new(savedKey[K])
	for range d.Len() {
		s, fresh := t.loadKey(d, head)
		if s == nil {
			return
		}
		if !fresh && t.canonical != nil {
			s, fresh = t.supersede(s, head), true
		}
		if !fresh {
			d.Fail(errors.New("it lists a key twice"))
			return
		}
		t.form.load(d, s.Key, &s.State)
	}
}

// supersede adds a slot for a key that has one already. The first release of checkpoints
// told the same time in two copies of a zone apart, and so saved it as two keys. The
// earlier slot gets no more events, as then, but keeps what it has yet to emit.
func (t *Table[K, S]) supersede(earlier *Slot[K, S], head *savedKey[K]) *Slot[K, S] {
	hash := earlier.hash
	t.index.remove(cell{hash, earlier.id})
	earlier.hash = ^hash
	t.index.add(cell{earlier.hash, earlier.id})
	s, _ := t.insert(head.key, hash, head.at) // only a key with a NaN fails, and it is never found
	return s
}

// loadKey loads a key into head and touches it. After an error it returns nil.
func (t *Table[K, S]) loadKey(d *codec.Decoder, head *savedKey[K]) (s *Slot[K, S], fresh bool) {
	*head = savedKey[K]{}
	codec.Get(d, head)
	if d.Err() != nil {
		return nil, false
	}
	s, fresh, err := t.Touch(head.key, head.at)
	d.Fail(err)
	return s, fresh
}

// CheckState reports why the keys or their states could not be saved.
func (t *Table[K, S]) CheckState() error { return errors.Join(codec.CheckKey[K](), t.form.check()) }

// SaveTimers saves the timers of t's keys, in the order in which they will fire.
func (t *Table[K, S]) SaveTimers(e *codec.Encoder, timers *Timers) {
	e.Len(timers.Len())
	var saved savedKey[K]
	for timer := range timers.agenda.all() {
		saved = savedKey[K]{t.At(timer.owner).Key, timer.at}
		codec.Put(e, &saved)
	}
}

// LoadTimers loads what SaveTimers saved, once t has been loaded.
func (t *Table[K, S]) LoadTimers(d *codec.Decoder, timers *Timers) {
	var saved savedKey[K]
	for range d.Len() {
		saved = savedKey[K]{}
		codec.Get(d, &saved)
		s := t.Find(saved.key)
		if s == nil {
			d.Fail(errors.New("it has a timer that belongs to no key"))
			return
		}
		timers.Set(s.id, saved.at)
	}
}

// SaveBacklog saves the events of a backlog with their keys, which t holds.
func SaveBacklog[K comparable, S, T any](e *codec.Encoder, t *Table[K, S], b *Backlog[T]) {
	e.Len(b.Len())
	var head savedKey[K]
	for i := range b.Len() {
		held := b.events.At(i)
		head = savedKey[K]{t.At(held.Owner).Key, held.At}
		codec.Put(e, &head)
		codec.Put(e, &held.Value)
	}
}

// LoadBacklog loads what SaveBacklog saved, and adds the keys to t. Chain finds
// the backlog's chain in a key's state.
func LoadBacklog[K comparable, S, T any](d *codec.Decoder, t *Table[K, S], b *Backlog[T], chain func(*S) *Chain) {
	head := new(savedKey[K])
	for range d.Len() {
		s, _ := t.loadKey(d, head)
		if s == nil {
			return
		}
		var v T
		codec.Get(d, &v)
		b.Push(chain(&s.State), s.id, head.at, v)
	}
}
