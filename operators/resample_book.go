package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// barBook holds the bar of each key, and emits them when a cutter tells it to. A
// stream without keys has one.
type barBook[T any, K comparable, In, Out, E any] struct {
	keys *keyed.Table[K, bar[In, Out]]
	open int // how many bars have events

	barShape[T, K, In, Out, E]
	*options
	f       window.Func[In, Out]
	empty   func(last Out) Out // nil if empty buckets are skipped
	out     *stage.Output[E]
	spare   []window.Reducer[In, Out]
	scratch [1]In
}

type bar[In, Out any] struct {
	reducer window.Reducer[In, Out] // nil while it has no events
	last    Out                     // the key's previous bar, for a fill
	total   total
}

type barSlot[K comparable, In, Out any] = keyed.Slot[K, bar[In, Out]]

func newBarBook[T any, K comparable, In, Out, E any](shape barShape[T, K, In, Out, E], f window.Func[In, Out], o *options,
	empty func(Out) Out, idle int64,
) *barBook[T, K, In, Out, E] {
	return &barBook[T, K, In, Out, E]{keys: keyed.NewTable[K, bar[In, Out]](o.maxKeys, idle), barShape: shape, options: o, f: f, empty: empty}
}

// newStage begins the stage that emits the book's bars.
func (b *barBook[T, K, In, Out, E]) newStage(spec stage.Spec) *stage.Stage {
	s := stage.New(spec)
	b.out = stage.Out[E](s)
	return s
}

// next opens the bar of the first event's key, and returns it with the samples
// of one or more leading events that belong to it.
func (b *barBook[T, K, In, Out, E]) next(events event.Batch[T]) (*barSlot[K, In, Out], []In, error) {
	key, samples := b.firstKey(events.Values, &b.scratch)
	if b.forming {
		samples = samples[:1]
	}
	s, _, err := b.keys.Touch(key, events.Index[0])
	if err != nil {
		return nil, nil, atIndex(b.out.Info().Kind, events.Index[0], err)
	}
	if s.State.reducer == nil {
		b.begin(s)
	}
	return s, samples, nil
}

// begin opens a key's bar.
func (b *barBook[T, K, In, Out, E]) begin(s *barSlot[K, In, Out]) {
	b.open++
	if n := len(b.spare); n > 0 {
		s.State.reducer, b.spare = b.spare[n-1], b.spare[:n-1]
		return
	}
	s.State.reducer, _ = b.f.NewReducer() // the wiring has reported the error
}

// add puts events of one bucket into their bars.
func (b *barBook[T, K, In, Out, E]) add(events event.Batch[T]) error {
	for events.Len() > 0 {
		s, samples, err := b.next(events)
		if err != nil {
			return err
		}
		n := len(samples)
		b.put(s, events.Index[:n], samples)
		b.showForming(s, events.Index[0])
		events.Index, events.Values = events.Index[n:], events.Values[n:]
	}
	return nil
}

// put adds samples to a key's open bar.
func (b *barBook[T, K, In, Out, E]) put(s *barSlot[K, In, Out], at []event.Index, samples []In) {
	s.State.reducer.Add(at, samples)
}

func (b *barBook[T, K, In, Out, E]) showForming(s *barSlot[K, In, Out], at event.Index) {
	if b.forming {
		b.out.Emit(at, b.pack(s.Key, s.State.reducer.Result(), true))
	}
}

// finish ends a key's open bar, and emits it unless it is to be dropped.
func (b *barBook[T, K, In, Out, E]) finish(s *barSlot[K, In, Out], stamp event.Index, drop bool) {
	r := s.State.reducer
	s.State = bar[In, Out]{last: r.Result()}
	r.Reset()
	b.spare = append(b.spare, r)
	b.open--
	if !drop {
		b.out.Emit(stamp, b.pack(s.Key, s.State.last, false))
	}
}

// retire forgets a key whose bar has ended, unless a fill needs it. The one key of
// a stream without keys stays, to save the work.
func (b *barBook[T, K, In, Out, E]) retire(s *barSlot[K, In, Out]) {
	if b.keyed && b.empty == nil {
		b.keys.Remove(s)
	}
}

// closeAll ends a bucket that all keys share, whose highest index is last. It
// visits no key for which it emits nothing, except to forget it.
func (b *barBook[T, K, In, Out, E]) closeAll(stamp, last event.Index) {
	for s := range b.keys.All() {
		switch {
		case s.State.reducer != nil:
			b.finish(s, stamp, false)
			b.retire(s)
		case b.keys.Expires() && b.keys.Deadline(s) < last:
			b.keys.Remove(s)
		case b.empty != nil:
			b.out.Emit(stamp, b.pack(s.Key, b.empty(s.State.last), false))
		}
	}
}

// idle reports whether closeAll would emit nothing.
func (b *barBook[T, K, In, Out, E]) idle() bool {
	return b.open == 0 && (b.empty == nil || b.keys.Len() == 0)
}

// flush ends the bucket that is open at the end of the input, if it has an event.
func (b *barBook[T, K, In, Out, E]) flush(stamp, last event.Index) {
	if b.open > 0 && !b.dropPartial {
		b.closeAll(stamp, last)
	}
}
