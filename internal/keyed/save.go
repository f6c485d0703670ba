package keyed

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/codec"
)

// form is how a table saves, loads and checks its states.
type form[K comparable, S any] interface {
	save(e *codec.Encoder, state *S)
	load(d *codec.Decoder, key K, state *S)
	check() error
}

// plainForm leaves a state to the codec. It loads into what the function makes
// or, if that is nil, into the zero value.
type plainForm[K comparable, S any] func(K) S

func (plainForm[K, S]) save(e *codec.Encoder, state *S) { codec.Put(e, state) }

func (fresh plainForm[K, S]) load(d *codec.Decoder, key K, state *S) {
	if fresh != nil {
		*state = fresh(key)
	}
	codec.Get(d, state)
}

func (fresh plainForm[K, S]) check() (err error) {
	if fresh == nil {
		return codec.Check[S]()
	}
	// There is no key yet, and a user's function need not accept the zero one. If
	// it panics, a state that cannot be saved is found by the first checkpoint.
	defer func() { _ = recover() }()
	var key K
	state := fresh(key)
	return codec.CheckFresh(&state)
}

// LoadInto makes a checkpoint load each key's state into what fresh makes, where
// by default it is the zero value. It returns t.
func (t *Table[K, S]) LoadInto(fresh func(K) S) *Table[K, S] {
	t.form = plainForm[K, S](fresh)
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
		t.form.save(e, &s.State)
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
		if !fresh {
			d.Fail(errors.New("it lists a key twice"))
			return
		}
		t.form.load(d, s.Key, &s.State)
	}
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
func (t *Table[K, S]) CheckState() error {
	if byAddress(reflect.TypeFor[K]()) {
		return fmt.Errorf("a key of type %v is compared by its address, which a restart changes: key by a name or a number", reflect.TypeFor[K]())
	}
	return errors.Join(codec.Check[K](), t.form.check())
}

// byAddress reports whether comparing two values of a type compares pointers. A
// time's zone is left out, since the times of indexes have none.
func byAddress(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer:
		return true
	case reflect.Array:
		return byAddress(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if t != reflect.TypeFor[time.Time]() && byAddress(f.Type) {
				return true
			}
		}
	}
	return false
}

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
